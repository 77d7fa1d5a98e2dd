package assistant

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/holding"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A load is a part of a backup, and the data that it replaces.
type load struct {
	part report.BackupPart
	into *holding.Holding
}

func serviceOfPart(part report.BackupPart) (service, label string) {
	service, label, _ = strings.Cut(part.Name, ".")
	return service, label
}

// match finds a place for every part of a backup that is wanted, and warns of what stays as it is.
func (p *Plan) match(backup *report.Backup, chosen map[string]string) (loads []load, warnings []string, err error) {
	name, contents := p.before.stored.Name, backup.Contents
	switch {
	case contents.Deployment == "":
		return nil, nil, refuse(`use "lipari restore --state"`, "%s holds Lipari's own state, and no deployment's data", backup.File)
	case contents.Simulated && !p.targets.Any().Simulated:
		return nil, nil, refuse("", "%s is of a simulated deployment, so it holds no data", backup.File)
	}
	holdings, err := p.holdings()
	if err != nil {
		return nil, nil, err
	}
	into, err := p.counterparts(contents.Parts, chosen)
	if err != nil {
		return nil, nil, err
	}
	for _, part := range contents.Parts {
		service, label := serviceOfPart(part)
		s := into[service]
		if s == nil {
			continue
		}
		at := slices.IndexFunc(holdings, func(h *holding.Holding) bool { return h.Owner == s && h.Label == label })
		switch {
		case at < 0 && keptOutside(s, label):
			warnings = append(warnings, part.Name+" is not restored: the data of an outside service is not Lipari's to replace")
			continue
		case at < 0:
			return nil, nil, refuse(`if the catalog's components have gained one, run "lipari up" first`, "%s of %s has no place for %s", s.Name, name, part.Name)
		case holdings[at].Part.Format != part.Format:
			return nil, nil, refuse("", "%s was saved as %q, and %s loads %q", part.Name, part.Format, holdings[at].Keeper.Name, holdings[at].Part.Format)
		}
		loads = append(loads, load{part, holdings[at]})
		holdings = slices.Delete(holdings, at, at+1)
	}
	for _, h := range holdings {
		warnings = append(warnings, h.Name()+" stays as it is")
	}
	return loads, warnings, nil
}

// counterparts maps services of a backup to those that take their data: the ones chosen, or else the
// one of the same name, or else the only one of the same component.
func (p *Plan) counterparts(parts []report.BackupPart, chosen map[string]string) (map[string]*topology.Service, error) {
	components := map[string]string{}
	for _, part := range parts {
		service, _ := serviceOfPart(part)
		components[service] = part.Component
	}
	saved := slices.Sorted(maps.Keys(components))
	wanted := saved
	if len(chosen) > 0 {
		wanted = slices.Sorted(maps.Keys(chosen))
	}
	into, taken := map[string]*topology.Service{}, map[*topology.Service]string{}
	for _, given := range wanted {
		from := normal(given)
		if !slices.Contains(saved, from) {
			return nil, refuse(diag.Suggest(given, saved), "the backup has no service %q", given)
		}
		s, err := p.counterpart(from, components[from], chosen[given])
		if err != nil {
			return nil, err
		}
		if other := taken[s]; other != "" {
			return nil, refuse(fmt.Sprintf("choose one, as in --service %s=%s", from, s.Name), "both %s and %s would go into %s", other, from, s.Name)
		}
		into[from], taken[s] = s, from
	}
	return into, nil
}

func (p *Plan) counterpart(service, component, chosen string) (*topology.Service, error) {
	if chosen != "" {
		return p.service(chosen)
	}
	alike := slices.DeleteFunc(slices.Clone(p.layout.Topology.Services), func(s *topology.Service) bool { return s.Component.Name != component })
	if same := p.layout.Topology.Service(service); slices.Contains(alike, same) {
		return same, nil
	}
	if len(alike) == 1 {
		return alike[0], nil
	}
	return nil, refuse(fmt.Sprintf("say which services to restore and where, as in --service %s=SERVICE", service),
		"%s has %d services of the component %s, and the backup's %s needs one", p.before.stored.Name, len(alike), component, service)
}
