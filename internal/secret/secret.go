// Package secret holds text that must not be shown, and encrypts it for storage.
package secret

import (
	"crypto/rand"
	"fmt"
	"io"
	"strings"
)

// Text cannot be printed, logged or marshalled by accident: only Reveal gives it up.
type Text struct {
	// A pointer, because fmt prints the unexported fields of an enclosing struct without asking.
	text *string
}

const mask = "[secret]"

// New wraps text.
func New(text string) Text { return Text{text: &text} }

// Generate returns random letters and digits, with five bits of entropy each.
func Generate(length int) Text {
	var b strings.Builder
	for b.Len() < length {
		b.WriteString(strings.ToLower(rand.Text()))
	}
	return New(b.String()[:length])
}

// Reveal returns the text itself.
func (t Text) Reveal() string {
	if t.text == nil {
		return ""
	}
	return *t.text
}

// Format implements fmt.Formatter, for every verb.
func (Text) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, mask) }

// MarshalText implements encoding.TextMarshaler, which JSON and log encoders use.
func (Text) MarshalText() ([]byte, error) { return []byte(mask), nil }
