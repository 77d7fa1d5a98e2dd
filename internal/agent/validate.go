package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// validate finds the faults of shape, and text that JSON would silently alter.
func (t Task) validate() error {
	if t.Key == "" {
		return errors.New("it has no key")
	}
	if t.Timeout < 0 {
		return errors.New("its timeout is negative")
	}
	for i, action := range t.Actions {
		if err := action.validate(); err != nil {
			return fmt.Errorf("action %d: %w", i+1, err)
		}
	}
	return errors.Join(t.validateStream(), validateChecks(t.Checks))
}

func (t Task) validateStream() error {
	var streams, wanted []Stream
	for _, action := range t.Actions {
		if action.Run != nil && action.Run.Stream != "" {
			streams = append(streams, action.Run.Stream)
		}
	}
	if t.Transfer != nil && t.Transfer.To != nil {
		wanted = append(wanted, StreamOut)
	} else if t.Transfer != nil && t.Transfer.From != nil {
		wanted = append(wanted, StreamIn)
	}
	if !slices.Equal(streams, wanted) || t.Transfer != nil && wanted == nil {
		return errors.New("a transfer needs exactly one script with a stream, in its own direction")
	}
	return nil
}

func (a Action) validate() error {
	if !exactlyOne(a.Packages != nil, a.File != nil, a.Directory != nil, a.Service != nil, a.Run != nil) {
		return errors.New("it must set exactly one of packages, file, directory, service and run")
	}
	return a.Run.validate()
}

func validateChecks(checks []Check) error {
	for i, check := range checks {
		if !exactlyOne(check.HTTP != "", check.TCP != "", check.Unit != "", check.Run != nil) {
			return fmt.Errorf("check %d: it must set exactly one of http, tcp, unit and run", i+1)
		}
		if err := check.Run.validate(); err != nil {
			return fmt.Errorf("check %d: %w", i+1, err)
		}
	}
	return nil
}

func (s *Script) validate() error {
	if s == nil {
		return nil
	}
	if !utf8.ValidString(s.Text) || !utf8.ValidString(s.Stdin) {
		return fmt.Errorf("the text or the input of script %s is not UTF-8", s.Name)
	}
	for name, value := range s.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return fmt.Errorf("script %s: %q cannot name an environment variable", s.Name, name)
		}
		if !utf8.ValidString(value) || strings.Contains(value, "\x00") {
			return fmt.Errorf("script %s: the value of %s is not UTF-8 text", s.Name, name)
		}
	}
	return nil
}

func exactlyOne(fields ...bool) bool {
	count := 0
	for _, set := range fields {
		if set {
			count++
		}
	}
	return count == 1
}
