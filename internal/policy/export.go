package policy

import (
	"fmt"

	"github.com/lipari-deploy/lipari/internal/policy/internal/export"
	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
)

// A File is one file of an export.
type File struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// Explicit writes the script as plain YAML with every default spelt out.
func (s *Script) Explicit(semantics Semantics) string {
	return s.parsed.Explicit(semantics.defaults()).String()
}

// PDDL writes a domain, and for each property a problem that has a plan if its condition can be reached.
func (s *Script) PDDL(scenario *Scenario, semantics Semantics) ([]File, error) {
	problems, err := export.Problems(model.New(s.parsed, scenario, semantics.defaults()))
	if err != nil {
		return nil, err
	}
	files := []File{{"domain.pddl", export.Domain()}}
	for i, problem := range problems {
		name := export.Identifier(fmt.Sprintf("problem-%d-%s", i+1, scenario.Properties[i].Name))
		files = append(files, File{name + ".pddl", problem})
	}
	return files, nil
}

// Kubernetes writes each tag's policy as the affinity of a pod template, or refuses every construct
// that would not allow exactly the same nodes. The scenario may be nil.
func (s *Script) Kubernetes(scenario *Scenario, semantics Semantics) (string, error) {
	if scenario == nil {
		scenario = &Scenario{}
	}
	patches, err := export.Kubernetes(s.parsed, scenario, semantics.defaults())
	if err != nil {
		return "", err
	}
	return patches, nil
}
