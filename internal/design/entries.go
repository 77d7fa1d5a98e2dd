package design

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// holdsEntries tells the value of a map variable from {env: NAME} and its like, and from a password
// in braces. ENV and FILE in capitals are common names for entries.
func holdsEntries(n yamlfile.Node) bool {
	if n.Kind() != yamlfile.Map {
		return false
	}
	if len(n.Keys()) != 1 {
		return true
	}
	entries := n.Entries()
	if len(entries) != 1 {
		return len(entries) > 1
	}
	only := entries[0]
	source := slices.Contains([]string{"env", "file", "template"}, only.Name) && only.Key.Text() != strings.ToUpper(only.Name)
	return !source && only.Value.Given()
}

// readEntries keeps the case of each name. The result is not nil.
func readEntries(n yamlfile.Node) []Setting {
	settings := []Setting{}
	for _, entry := range n.Entries() {
		name := strings.TrimSpace(entry.Key.Text())
		switch {
		case !knowledgebase.IsPairName(name):
			entry.Key.Fail("this is not the name of an entry", `use letters, digits, "_" and "-"; if it is part of a value, put the value in single quotes`)
		case entry.Value.Kind() == yamlfile.List || holdsEntries(entry.Value):
			entry.Value.Fail("an entry takes one value, {env: NAME} or {file: PATH}", "if this is the value itself, put it in single quotes")
		default:
			entry.Name = "entry"
			for _, s := range readSettings([]yamlfile.Entry{entry}) {
				s.Name = name
				settings = append(settings, s)
			}
		}
	}
	return settings
}

func formatEntries(entries []Setting) string {
	return "{" + join(entries, func(s Setting) string { return yamlfile.Quote(s.Name) + ": " + formatValue(s) }) + "}"
}

// Settings lists all that the service sets, and the entries of those that are maps.
func (s *Service) Settings() []Setting {
	all := slices.Clone(s.Set)
	for _, setting := range s.Set {
		all = append(all, setting.Entries...)
	}
	return all
}
