package filler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// snippets gives a value to each snippet that the design has for a service, and returns their keys.
func (f *filling) snippets(s *topology.Service) (keys []string) {
	if s.Listed == nil {
		return nil
	}
	var kinds []string
	for _, snippet := range s.Component.Snippets {
		kinds = append(kinds, snippet.Name)
	}
	for i, setting := range s.Listed.Set {
		kind, isSnippet := strings.CutPrefix(setting.Name, knowledgebase.SnippetPrefix)
		if !isSnippet {
			continue
		}
		keys = append(keys, setting.Name)
		switch at := slices.Index(kinds, kind); {
		case len(kinds) == 0:
			f.problems.Add(setting.At, s.Component.Name+" takes no snippets", `remove "snippets"`)
		case at < 0:
			f.problems.Add(setting.At, fmt.Sprintf("%s takes no snippet %q", s.Component.Name, kind), diag.Suggest(kind, kinds))
		case s.Depth(s.Component.Snippets[at].State) < 0:
			f.problems.Add(setting.At, fmt.Sprintf("%s does not pass the state %q, which places this snippet", s.Name, s.Component.Snippets[at].State), "remove the snippet")
		default:
			sl := slot{service: s, key: setting.Name, variable: &knowledgebase.Variable{
				Type: knowledgebase.Lines, Help: s.Component.Snippets[at].Help,
			}}
			value := f.fromDesign(sl, &s.Listed.Set[i])
			value.Name, value.Question, value.Secret = sl.name(), question(sl), value.Secret || setting.Env != ""
			f.values.add(value)
		}
	}
	return keys
}
