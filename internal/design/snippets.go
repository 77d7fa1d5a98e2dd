package design

import (
	"strings"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// readSnippets adds each snippet to the service's settings, so that it is read, stored and taken
// back as any other value is.
func readSnippets(s *Service, n yamlfile.Node) {
	if n.Kind() == yamlfile.Scalar {
		n.Fail("a snippet needs its kind", `write KIND: TEXT under "snippets"`)
		return
	}
	for _, entry := range namedEntries(n) {
		if !entry.Value.Written() || entry.Name == "file" || entry.Name == "env" {
			entry.Key.Fail("a snippet needs its kind and its text", "write KIND: TEXT, or KIND: {file: PATH}")
			continue
		}
		entry.Name = knowledgebase.SnippetPrefix + entry.Name
		for _, earlier := range s.Set {
			if earlier.Name == entry.Name {
				entry.Key.Fail("this kind of snippet is given twice", "join the two texts")
			}
		}
		s.Set = append(s.Set, readSettings([]yamlfile.Entry{entry})...)
	}
}

// splitSnippets returns a service's other settings, and the lines of its key "snippets".
func splitSnippets(all []Setting) (settings []Setting, lines []string) {
	for _, setting := range all {
		kind, isSnippet := strings.CutPrefix(setting.Name, knowledgebase.SnippetPrefix)
		if !isSnippet {
			settings = append(settings, setting)
			continue
		}
		if lines == nil {
			lines = []string{"snippets:"}
		}
		lines = append(lines, "  "+yamlfile.Quote(kind)+": "+formatValue(setting))
	}
	return settings, lines
}
