package knowledgebase

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

var pairName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_-]{0,127}$`)

// IsPairName reports whether an entry of a map may have the name.
func IsPairName(name string) bool { return pairName().MatchString(name) }

// Pair writes one entry of a map as a line of the variable's text.
func Pair(name, value string) string {
	if quoted := strconv.Quote(value); quoted != `"`+value+`"` || value != strings.TrimSpace(value) || strings.ContainsAny(value, "#'") {
		value = quoted
	}
	return name + "=" + value
}

// readPairs reads NAME=VALUE lines as a .env file has them. Nothing is expanded, so "$" stays text.
func readPairs(text string) (map[string]string, error) {
	pairs, seen := map[string]string{}, map[string]bool{}
	for rest := text; rest != ""; {
		line, after, _ := strings.Cut(rest, "\n")
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			rest = after
			continue
		}
		start := len(text) - len(rest)
		fault := func(what string) error {
			return fmt.Errorf("must have lines of the form NAME=VALUE, and its line %d %s", 1+strings.Count(text[:start], "\n"), what)
		}
		name, _, found := strings.Cut(line, "=")
		if name = strings.TrimSpace(strings.TrimPrefix(name, "export ")); !found || !IsPairName(name) {
			return pairs, fault(`does not start with a name and "="`)
		}
		if seen[strings.ToLower(name)] {
			return pairs, fault("repeats a name, in the same case or another")
		}
		var ok bool
		if pairs[name], rest, ok = readPairValue(rest[strings.IndexByte(rest, '=')+1:]); !ok {
			return pairs, fault("has a quote that is not closed at the end of the value")
		}
		seen[strings.ToLower(name)] = true
	}
	return pairs, nil
}

// readPairValue returns the value at the start of the text, and the lines after it. One in quotes
// may span lines, and in double quotes may have backslash escapes.
func readPairValue(text string) (value, rest string, ok bool) {
	trimmed := strings.TrimLeft(text, " \t")
	if trimmed == "" || trimmed[0] != '"' && trimmed[0] != '\'' {
		value, rest, _ = strings.Cut(text, "\n")
		value, _, _ = strings.Cut(value, " #")
		return strings.TrimSpace(value), rest, true
	}
	var out strings.Builder
	quote, body := trimmed[0], trimmed[1:]
	for body != "" && body[0] != quote {
		if quote == '"' && body[0] == '\\' {
			if r, _, tail, err := strconv.UnquoteChar(body, quote); err == nil && r != 0 {
				out.WriteRune(r)
				body = tail
				continue
			}
		}
		out.WriteByte(body[0])
		body = body[1:]
	}
	if body == "" {
		return "", "", false
	}
	tail, rest, _ := strings.Cut(body[1:], "\n")
	tail = strings.TrimSpace(tail)
	return out.String(), rest, tail == "" || tail[0] == '#'
}

// parseMap is Parse for a map, whose pattern and choices apply to each value.
func (v *Variable) parseMap(text string) (string, error) {
	text, err := Lines.parse(text)
	if err != nil {
		return "", err
	}
	pairs, err := readPairs(text)
	if err != nil {
		return "", err
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		if err := v.checkForm([]string{pairs[name]}); err != nil {
			return "", fmt.Errorf("has an entry %s that %w", name, err)
		}
		lines = append(lines, Pair(name, pairs[name]))
	}
	text = strings.Join(lines, "\n")
	return text, v.checkBounds(text)
}
