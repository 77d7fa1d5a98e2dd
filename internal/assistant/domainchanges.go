package assistant

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
)

// domainChanges compares the names of the design, and of each service that stays.
func domainChanges(before, now *design.Design) (list []report.Change) {
	compare := func(name string, before, now []design.Reference) {
		if from, to := domainsText(before), domainsText(now); from != to {
			list = append(list, report.Change{Do: report.Changed, Kind: "setting", Name: name, Detail: fmt.Sprintf("from %s to %s", from, to)})
		}
	}
	compare("domain", before.Domains, now.Domains)
	had := map[string][]design.Reference{}
	for _, s := range before.Services {
		had[s.Name] = s.Domains
	}
	for _, s := range now.Services {
		if domains, stays := had[s.Name]; stays {
			compare("domain of "+s.Name, domains, s.Domains)
		}
	}
	return list
}

func domainsText(domains []design.Reference) string {
	names := make([]string, len(domains))
	for i, domain := range domains {
		names[i] = domain.Name
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
