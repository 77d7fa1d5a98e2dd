// Package shebang finds the interpreter of a script.
package shebang

import "strings"

// Interpreter reads a first line as the kernel does: a program and at most one argument. Calling
// the interpreter ourselves works on a filesystem that forbids running programs.
func Interpreter(text string) []string {
	first, _, _ := strings.Cut(text, "\n")
	command, found := strings.CutPrefix(first, "#!")
	if command = strings.TrimSpace(command); !found || command == "" {
		return []string{"/bin/sh"}
	}
	if gap := strings.IndexAny(command, " \t"); gap >= 0 {
		return []string{command[:gap], strings.TrimSpace(command[gap:])}
	}
	return []string{command}
}
