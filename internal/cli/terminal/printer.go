package terminal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/lazy"
)

// A Printer writes to one stream. It remembers a write that fails instead of returning it, since
// a run must go on when its audience has left.
type Printer struct {
	File     *os.File
	terminal bool
	profile  colorprofile.Profile
	failure  error
}

func newPrinter(f *os.File) *Printer {
	p := &Printer{File: f, terminal: isTerminal(f), profile: colorprofile.ANSI}
	switch {
	case !p.terminal || isDumb():
		p.profile = colorprofile.NoTTY
	case os.Getenv("NO_COLOR") != "":
		p.profile = colorprofile.ASCII
	}
	return p
}

// IsTerminal reports whether the stream is a terminal.
func (p *Printer) IsTerminal() bool { return p.terminal }

// Failure returns the error of the first write that failed, or nil.
func (p *Printer) Failure() error { return p.failure }

// Size is that of the terminal, or the customary one if it does not say.
func (p *Printer) Size() (width, height int) {
	width, height, err := term.GetSize(int(p.File.Fd()))
	if err != nil || width <= 0 || height <= 0 {
		return 80, 24
	}
	return width, height
}

// Width is where lines should wrap.
func (p *Printer) Width() int {
	if !p.terminal {
		return text.Unbounded
	}
	width, _ := p.Size()
	return width
}

// Print writes lines as they are.
func (p *Printer) Print(lines ...text.Line) {
	if len(lines) > 0 {
		p.write(text.Render(lines...) + "\n")
	}
}

// Say writes paragraphs, wrapped.
func (p *Printer) Say(paragraphs ...text.Line) {
	p.Print(text.Indent(p.Width(), 0, paragraphs...)...)
}

// Value writes a value for another program to read, exactly, or cleaned if it goes to a terminal.
func (p *Printer) Value(value string) {
	if p.terminal {
		value = text.Clean(value)
	}
	_, err := fmt.Fprintln(p.File, value)
	p.failure = cmp.Or(p.failure, err)
}

// JSON leaves these control characters as they are, and some terminals obey them.
var rawControl = lazy.Regexp(`[\x{7f}-\x{9f}]`)

// PrintJSON writes a value as one line of JSON.
func PrintJSON[T any](p *Printer, value T) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	if err == nil {
		_, err = p.File.Write(rawControl().ReplaceAllFunc(line.Bytes(), func(control []byte) []byte {
			return fmt.Appendf(nil, `\u%04x`, bytes.Runes(control)[0])
		}))
	}
	p.failure = cmp.Or(p.failure, err)
}

func (p *Printer) write(styled string) {
	writer := colorprofile.Writer{Forward: p.File, Profile: p.profile}
	_, err := writer.WriteString(styled)
	p.failure = cmp.Or(p.failure, err)
}
