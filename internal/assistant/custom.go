package assistant

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/provider/custom"
	"github.com/lipari-deploy/lipari/internal/target"
	"github.com/lipari-deploy/lipari/provider"
)

// CustomTargets checks the kinds that a program adds, and returns them for Options.Targets.
func CustomTargets(kinds []provider.Kind) ([]*target.Target, error) {
	var targets []*target.Target
	for _, kind := range kinds {
		switch {
		case !design.IsCustomKind(kind.Name):
			return nil, fmt.Errorf(`cannot add the provider %q: name it %q and then lower-case letters, digits and "-", with at most %d characters in all`,
				kind.Name, design.CustomPrefix, design.MaxNameLength)
		case kind.Open == nil:
			return nil, fmt.Errorf("cannot add the provider %q: give it an Open function", kind.Name)
		case slices.ContainsFunc(targets, func(t *target.Target) bool { return t.Kind == kind.Name }):
			return nil, fmt.Errorf("cannot add the provider %q twice", kind.Name)
		}
		targets = append(targets, &target.Target{Kind: kind.Name, Custom: &kind})
	}
	return targets, nil
}

// customTarget returns a cloud whose provider the program has added.
func (a *Assistant) customTarget(settings design.Target) (*target.Target, error) {
	at := slices.IndexFunc(a.options.Targets, func(t *target.Target) bool { return t.Kind == settings.Kind })
	if at < 0 {
		return nil, refuse("use the program that adds it", "this program has no provider for the target %q", settings.Kind)
	}
	fitted, err := custom.Open(*a.options.Targets[at].Custom, settings)
	if err != nil {
		return nil, err
	}
	return &target.Target{
		Kind: settings.Kind, Cloud: true, AdminFrom: adminFrom(settings), Provider: fitted, Agents: a.agents(settings, fitted),
	}, nil
}
