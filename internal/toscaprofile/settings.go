package toscaprofile

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// CopySettings gives a design the keys of another that TOSCA has no word for, and that travel as the
// text of the policy Settings. It passes over a service that only one of the two has.
func CopySettings(to, from *design.Design) {
	to.Domains, to.DNS, to.System, to.Protect = from.Domains, from.DNS, from.System, from.Protect
	to.Colleagues, to.Alerts, to.Backups = from.Colleagues, slices.Clone(from.Alerts), from.Backups
	for _, given := range from.Services {
		s := to.Service(given.Name)
		if s == nil {
			continue
		}
		s.Domains, s.System, s.Volume, s.Resources = given.Domains, given.System, given.Volume, given.Resources
		for _, setting := range given.Set {
			if strings.HasPrefix(setting.Name, knowledgebase.SnippetPrefix) {
				s.Set = append(s.Set, setting)
			}
		}
	}
}

// SettingsOf returns a design that has only those keys, with an entry for each service.
func SettingsOf(d *design.Design) *design.Design {
	only := &design.Design{}
	for _, s := range d.Services {
		only.Services = append(only.Services, design.Service{Name: s.Name})
	}
	CopySettings(only, d)
	return only
}
