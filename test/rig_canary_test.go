package test

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// A canary is a plain word within a password. No quoting changes it, so it shows a leak in any
// spelling.
type canary string

// password holds each character that shells, SQL, PHP or WordPress treat specially.
func (c canary) password() string {
	return `it's "$8" \n\;é ` + string(c) + `\`
}

// in tells whether a text holds the word, be it encoded in hexadecimal or base64.
func (c canary) in(text string) bool {
	forms := []string{string(c), hex.EncodeToString([]byte(c))}
	for shift := range 3 {
		rest := c[shift:]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
	}
	for _, form := range forms {
		if strings.Contains(text, form) {
			return true
		}
	}
	return false
}
