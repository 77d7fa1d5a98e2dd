package assistant

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/units"
)

// maxRemedies bounds the wishes that are tried, each of which takes a solve.
const maxRemedies = 24

// remedies says which single change to a design with no placement would give it one.
func (a *Assistant) remedies(ctx context.Context, r Request, t *topology.Topology) []string {
	var remedies []string
	budget := t.Design.Budget.Cents
	if p, err := a.afresh(ctx, r, func(*design.Design) {}); err == nil && budget == 0 {
		return nil // what runs is in the way, and no wish
	} else if err == nil && p.layout.Cents > budget {
		remedies = append(remedies, fmt.Sprintf("Raise the budget to %s.", units.FormatCents(p.layout.Cents)))
	}
	changes := wishes(t)
	for i := range changes {
		changes[i].words = "Give up " + changes[i].words
	}
	changes = append(a.substitutions(t), changes...)
	for _, w := range changes[:min(len(changes), maxRemedies)] {
		p, err := a.afresh(ctx, r, w.drop)
		if err != nil || budget > 0 && p.layout.Cents > budget {
			continue
		}
		remedies = append(remedies, fmt.Sprintf("%s: then it costs %s a month.", w.cited(), units.FormatCents(p.layout.Cents)))
	}
	if len(remedies) == 0 && budget == 0 {
		return a.jointRemedy(ctx, r, wishes(t))
	}
	return remedies
}

// jointRemedy finds wishes that must all go, for a design with more than one collision.
func (a *Assistant) jointRemedy(ctx context.Context, r Request, all []wish) []string {
	without := func(dropped []wish) (*Plan, error) {
		return a.afresh(ctx, r, func(d *design.Design) {
			for _, w := range slices.Backward(dropped) {
				w.drop(d)
			}
		})
	}
	p, err := without(all)
	if err != nil || len(all) == 0 || len(all) > maxRemedies {
		return nil
	}
	for i := 0; i < len(all); {
		fewer := slices.Delete(slices.Clone(all), i, i+1)
		if kept, err := without(fewer); err == nil {
			all, p = fewer, kept
		} else {
			i++
		}
	}
	words := make([]string, len(all))
	for i, w := range all {
		words[i] = w.cited()
	}
	return []string{fmt.Sprintf("Give up %s: then it costs %s a month.", strings.Join(words, ", and "), units.FormatCents(p.layout.Cents))}
}

func (w wish) cited() string {
	if w.at.Line == 0 {
		return w.words
	}
	return w.words + " (" + w.at.String() + ")"
}

// substitutions offers, for a design that must survive a loss, the providers that can in place of
// those that cannot.
func (a *Assistant) substitutions(t *topology.Topology) []wish {
	swaps := map[string]string{}
	var words []string
	for _, s := range t.Services {
		if t.Design.Survive.Loss == "" || s.Follows() || len(s.Clients) == 0 || topology.Redundant(s.Component) {
			continue
		}
		client := s.Clients[0]
		candidates := topology.Candidates(a.catalog, client.Requirer.Component, client.Requirement)
		if at := slices.IndexFunc(candidates, topology.Redundant); at >= 0 {
			swaps[s.Name], words = candidates[at].Name, append(words, candidates[at].Name+" in place of "+s.Name)
		}
	}
	if len(swaps) == 0 {
		return nil
	}
	return []wish{{words: "Use " + strings.Join(words, ", and "), drop: func(d *design.Design) {
		d.Services = slices.DeleteFunc(d.Services, func(s design.Service) bool { return swaps[s.Name] != "" })
		for _, old := range slices.Sorted(maps.Keys(swaps)) {
			d.Services = append(d.Services, design.Service{Name: old, Component: swaps[old]})
		}
	}}}
}
