package toscaimport

import (
	"maps"
	"reflect"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// Reshape returns a design with what some inputs change in the translation of its template. Its
// other parts stay as they are, since they may have been edited.
func Reshape(d, without, with *design.Design) *design.Design {
	shaped, bundle := *d, *with.Bundle
	bundle.Original = d.Bundle.Original
	shaped.Bundle, shaped.Source = &bundle, nil
	shaped.Inputs = merged(d.Inputs, without.Inputs, with.Inputs, func(v knowledgebase.Variable) string { return v.Name })
	shaped.Outputs = merged(d.Outputs, without.Outputs, with.Outputs, func(o design.Output) string { return o.Name })
	shaped.Workflows = merged(d.Workflows, without.Workflows, with.Workflows, func(w design.Workflow) string { return w.Name })
	shaped.Services = merged(d.Services, without.Services, with.Services, func(s design.Service) string { return s.Name })
	if !sameTargets(d, without) {
		// The user chose other targets, as with --target.
		for i := range shaped.Services {
			if own := d.Service(shaped.Services[i].Name); own != nil {
				shaped.Services[i].Target = own.Target
			}
		}
	} else {
		shaped.Target, shaped.Targets = with.Target, with.Targets
	}
	if without.Budget != with.Budget || without.Survive != with.Survive || !slices.Equal(without.Rules, with.Rules) {
		shaped.Budget, shaped.Survive, shaped.Rules = with.Budget, with.Survive, with.Rules
	}
	return &shaped
}

func sameTargets(a, b *design.Design) bool {
	return slices.EqualFunc(a.AllTargets(), b.AllTargets(), func(x, y design.Target) bool {
		return x.ID() == y.ID() && x.Kind == y.Kind && maps.Equal(x.Settings, y.Settings)
	})
}

// merged returns the user's own items, with those that differ between two translations as in the second.
func merged[T any](own, without, with []T, name func(T) string) []T {
	before := map[string]T{}
	for _, item := range without {
		before[name(item)] = item
	}
	items := slices.Clone(own)
	for _, item := range with {
		if old, found := before[name(item)]; found && reflect.DeepEqual(old, item) {
			continue
		}
		if at := slices.IndexFunc(items, func(other T) bool { return name(other) == name(item) }); at >= 0 {
			items[at] = item
		} else {
			items = append(items, item)
		}
	}
	return items
}
