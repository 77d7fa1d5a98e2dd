package filler

import (
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// Identity lists, as NAME=VALUE, the fixed variables of a service. Secrets cannot be fixed.
func (v *Values) Identity(s *topology.Service) []string {
	var identity []string
	for _, variable := range s.Component.Variables {
		if variable.Fixed {
			value, _ := v.Get(s.Name + "." + variable.Name)
			identity = append(identity, variable.Name+"="+value.Text.Reveal())
		}
	}
	return identity
}

// checkDistinct refuses two links that send a provider the same values where these must differ.
func (f *filling) checkDistinct(provider *topology.Service) {
	holders := map[string]string{}
	for _, l := range provider.Clients {
		port := l.Port()
		name, claim, complete := linkName(l), port.Name, l.Provider == provider && len(port.Distinct) > 0
		if l.Provider == provider && l.Requirement.Event && len(port.Distinct) == 0 {
			// Nothing tells the two apart, so removing one would remove the other.
			if claim = l.Requirer.Name + " " + claim; holders[claim] != "" {
				f.problems.Add(position(l), fmt.Sprintf("%s is called by %s already, through %s", l.Requirer.Name, provider.Name, holders[claim]), "remove one of them")
			}
			holders[claim] = name
		}
		for _, variable := range port.Distinct {
			value, known := f.values.Get(name + "." + variable)
			claim, complete = claim+"\n"+value.Text.Reveal(), complete && known
		}
		if first := holders[claim]; complete && first != "" {
			f.problems.Add(position(l), fmt.Sprintf("%s has the same %s as %s, which %s takes only once",
				name, strings.Join(port.Distinct, ", "), first, provider.Name), "change one of them")
		} else if complete {
			holders[claim] = name
		}
	}
}

// position is where the design asks for a link.
func position(l *topology.Link) diag.Position {
	entry := l.Requirer.Listed
	if entry == nil {
		return diag.Position{}
	}
	for _, u := range entry.Use {
		if u.Requirement == l.Requirement.Name {
			return u.At
		}
	}
	return entry.At
}
