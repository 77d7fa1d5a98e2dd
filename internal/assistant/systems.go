package assistant

import (
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/inventory"
)

// systemRisks names the data that a volume takes to another system. The software there may convert
// it for good, or be unable to read it.
func systemRisks(p *Plan, replicas []*inventory.Instance) []string {
	for _, i := range replicas {
		successors := p.layout.Replicas(i.Service)
		if len(i.Data) == 0 || len(i.Entered()) == 0 || len(successors) == 0 || p.layout.Instance(i.Name) != nil {
			continue
		}
		from, to := p.before.inventory.Machines[i.Machine].System, p.layout.Machine(successors[0].Machine).System
		if from != to && p.before.inventory.Instances[successors[0].Name] == nil {
			return []string{fmt.Sprintf("perhaps %s of %s: it moves from %s to %s, whose software may convert it for good or be unable to read it",
				strings.Join(i.Data, " and "), i.Service, from, to)}
		}
	}
	return nil
}
