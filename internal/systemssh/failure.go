package systemssh

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Cause is why ssh itself failed.
type Cause int

// Only Unreachable can pass by itself, so only it is worth another try.
const (
	Unreachable Cause = iota
	UnknownHostKey
	ChangedHostKey
	RefusedLogin
	BadConfiguration
)

// A Failure says that ssh did not get in, or lost its connection.
type Failure struct {
	Destination string
	Cause       Cause
	// Said is the gist of what ssh printed.
	Said string
}

func (f *Failure) Error() string {
	try := fmt.Sprintf("%q", "ssh "+f.Destination)
	switch f.Cause {
	case UnknownHostKey:
		return fmt.Sprintf("cannot trust %s: its host key, or its jump host's, is not in known_hosts; run %s once, and check the fingerprint that it shows", f.Destination, try)
	case ChangedHostKey:
		return fmt.Sprintf("cannot trust %s: the host key is not the one in known_hosts (%s); find out whether it was reinstalled or another machine answers at its address", f.Destination, f.Said)
	case RefusedLogin:
		return fmt.Sprintf("cannot log in to %s: the login was refused (%s); make %s work without a question, with ssh-add if the key has a passphrase", f.Destination, f.Said, try)
	case BadConfiguration:
		return fmt.Sprintf("cannot use ssh for %s: %s; make %s work", f.Destination, f.Said, try)
	default:
		return fmt.Sprintf("cannot reach %s: %s; check that %s works", f.Destination, f.Said, try)
	}
}

// signs are what OpenSSH prints for each cause, the most telling first. It has no other way to say.
var signs = []struct {
	text  string
	cause Cause
}{
	{"has changed and you have requested strict checking", ChangedHostKey},
	{"REMOTE HOST IDENTIFICATION HAS CHANGED", ChangedHostKey},
	{"REVOKED HOST KEY", ChangedHostKey},
	{"Host key verification failed", UnknownHostKey},
	{"System is booting up", Unreachable},
	{"Permission denied (", RefusedLogin},
	{"Too many authentication failures", RefusedLogin},
	{"Bad configuration option", BadConfiguration},
	{"bad configuration options", BadConfiguration},
	{"Bad owner or permissions", BadConfiguration},
	{"Unable to negotiate", BadConfiguration},
	{"administratively prohibited", BadConfiguration},
	{"open failed", Unreachable},
	{"ssh: ", Unreachable},
}

func failureOf(destination, stderr string) *Failure {
	lines := strings.Split(strings.TrimSpace(stderr), "\n")
	for _, sign := range signs {
		if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, sign.text) }); i >= 0 {
			return &Failure{destination, sign.cause, strings.TrimPrefix(strings.Trim(OneLine(lines[i]), "@. "), "ssh: ")}
		}
	}
	return &Failure{destination, Unreachable, cmp.Or(OneLine(lines[len(lines)-1]), "the connection ended")}
}

// OneLine makes what a host said safe to print.
func OneLine(text string) string {
	blank := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), blank), " ")
}

// An ExitError says that the command on the host failed.
type ExitError struct {
	Status int
	// Said is the end of its standard error, on one line.
	Said string
}

func (e *ExitError) Error() string {
	return cmp.Or(e.Said, fmt.Sprintf("the command ended with status %d", e.Status))
}
