package knowledgebase

import (
	"errors"
	"fmt"
	"net/mail"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/units"
)

const maxValueSize = 1 << 20

var (
	nameValue = lazy.Regexp(`^[A-Za-z0-9_][A-Za-z0-9_-]*$`)
	hostLabel = lazy.Regexp(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`)
)

// Parse checks a value and returns the one spelling in which it is kept; text and secrets stay as
// typed. The error reads "must be ...", to follow the variable's name, and never quotes the value.
func (v *Variable) Parse(text string) (canonical string, err error) {
	if v.Type == Map {
		return v.parseMap(text)
	}
	if v.PEM != "" {
		return v.PEM.parse(text)
	}
	if canonical, err = v.Type.parse(text); err != nil {
		return "", err
	}
	parts := []string{canonical}
	if v.Type == List {
		parts = splitList(canonical)
	}
	if err := v.checkForm(parts); err != nil {
		return "", err
	}
	if err := v.checkBounds(canonical); err != nil {
		return "", err
	}
	return canonical, nil
}

// Typed turns a value that Parse returned into the int64, float64, bool, []string, map or string that
// a template sees. Text that is not of the type, such as a placeholder, stays text.
func (v *Variable) Typed(canonical string) any {
	switch v.Type {
	case Int, Size:
		if number, err := strconv.ParseInt(canonical, 10, 64); err == nil {
			return number
		}
	case Float:
		if number, err := units.ParseNumber(canonical); err == nil {
			return number
		}
	case Bool:
		if truth, err := strconv.ParseBool(canonical); err == nil {
			return truth
		}
	case List:
		return splitList(canonical)
	case Map:
		pairs, _ := readPairs(canonical)
		return pairs
	}
	return canonical
}

func splitList(text string) []string {
	items := []string{}
	for line := range strings.Lines(text) {
		if item := strings.TrimSpace(line); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (t VariableType) parse(text string) (string, error) {
	switch {
	case t == Files:
		return text, must(strings.TrimSpace(text) != "", "name a folder or an archive, or be the text of one file")
	case len(text) > maxValueSize:
		return "", errors.New("must be at most " + units.FormatSize(maxValueSize))
	case !utf8.ValidString(text):
		return "", errors.New("must be UTF-8 text")
	case t == Lines || t == List:
		text = strings.ReplaceAll(text, "\r\n", "\n")
	case t != Text && t != Secret && t != "":
		text = strings.TrimSpace(text)
	}
	if t != Lines && t != List && strings.ContainsAny(text, "\r\n") {
		return "", errors.New("must be one line")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		return "", errors.New("must hold no control character")
	}
	return t.canonical(text)
}

func (t VariableType) canonical(text string) (string, error) {
	switch t {
	case Secret:
		return text, must(text != "", "not be empty")
	case Name:
		return text, must(nameValue().MatchString(text), `be made of letters, digits, "_" and "-", and not start with "-"`)
	case Int:
		number, err := units.ParseInt(text)
		return strconv.FormatInt(number, 10), err
	case Float:
		number, err := units.ParseNumber(text)
		return formatNumber(number), err
	case Bool:
		truth, err := units.ParseBool(text)
		return strconv.FormatBool(truth), err
	case Size:
		bytes, err := units.ParseSize(text)
		return strconv.FormatInt(bytes, 10), err
	case Host:
		return parseHost(text)
	case Email:
		address, err := mail.ParseAddress(text)
		return text, must(err == nil && address.Address == text, "be an email address such as name@example.org")
	case Path:
		return path.Clean(text), must(path.IsAbs(text), `be a path that starts with "/"`)
	case List:
		return strings.Join(splitList(text), "\n"), nil
	}
	return text, nil
}

func must(holds bool, rule string) error {
	if holds {
		return nil
	}
	return errors.New("must " + rule)
}

func formatNumber(number float64) string {
	return strconv.FormatFloat(number, 'f', -1, 64)
}

func parseHost(text string) (string, error) {
	if address, err := netip.ParseAddr(text); err == nil && address.Zone() == "" {
		return address.String(), nil
	}
	host := strings.TrimSuffix(strings.ToLower(text), ".")
	labels := strings.Split(host, ".")
	malformed := slices.ContainsFunc(labels, func(label string) bool { return len(label) > 63 || !hostLabel().MatchString(label) })
	numeric := strings.Trim(labels[len(labels)-1], "0123456789") == ""
	return host, must(!malformed && !numeric && len(host) <= 253, "be a host name or an IP address, with no scheme or port")
}

// checkForm applies the choices and the pattern to a value, or to each item of a list.
func (v *Variable) checkForm(parts []string) error {
	if len(v.Choices) > 0 && slices.ContainsFunc(parts, func(part string) bool { return !slices.Contains(v.Choices, part) }) {
		if v.Type == Secret {
			return errors.New("must be one of the allowed values")
		}
		return errors.New("must be one of " + strings.Join(v.Choices, ", "))
	}
	if v.Pattern == "" {
		return nil
	}
	pattern, err := wholePattern(v.Pattern)
	if err != nil {
		return fmt.Errorf("cannot be checked: %w", err)
	}
	rule := "match the pattern " + v.Pattern
	if v.Form != "" {
		rule = "be " + v.Form
	}
	return must(!slices.ContainsFunc(parts, func(part string) bool { return !pattern.MatchString(part) }), rule)
}

// patterns spares a design of many services from compiling the same few for each.
var patterns sync.Map

func wholePattern(text string) (*regexp.Regexp, error) {
	if known, found := patterns.Load(text); found {
		return known.(*regexp.Regexp), nil
	}
	pattern, err := regexp.Compile(`\A(?:` + text + `)\z`)
	if err == nil {
		patterns.Store(text, pattern)
	}
	return pattern, err
}

func (v *Variable) checkBounds(canonical string) error {
	measure, wording, format := float64(utf8.RuneCountInString(canonical)), "must have %s %s characters", formatNumber
	switch v.Type {
	case Size:
		format = func(bytes float64) string { return units.FormatSize(int64(bytes)) }
		fallthrough
	case Int, Float:
		measure, _ = strconv.ParseFloat(canonical, 64)
		wording = "must be %s %s"
	case List, Map:
		measure, wording = float64(len(splitList(canonical))), "must have %s %s items"
	}
	switch {
	case v.Min != nil && measure < *v.Min:
		return fmt.Errorf(wording, "at least", format(*v.Min))
	case v.Max != nil && measure > *v.Max:
		return fmt.Errorf(wording, "at most", format(*v.Max))
	}
	return nil
}
