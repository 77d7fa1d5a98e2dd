package schedule

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
)

// established reports whether an instance of the layout has reached its goal before.
func (b *builder) established(wanted *inventory.Instance) bool {
	running := b.Inventory.Instances[wanted.Name]
	return running != nil && running.State == b.Layout.Service(wanted).Goal().Name
}

// unwell reports whether an established instance cannot be counted on to serve.
func (b *builder) unwell(wanted *inventory.Instance) bool {
	if !b.established(wanted) {
		return false
	}
	if b.drained == nil {
		b.drained = map[string]bool{}
		for _, binding := range b.Inventory.Bindings {
			b.drained[binding.Provider] = b.drained[binding.Provider] || binding.Drained
		}
	}
	return !b.usable(wanted.Machine) || b.drained[wanted.Name] ||
		slices.ContainsFunc(b.Inventory.Instances[wanted.Name].Stages, func(s *inventory.Stage) bool {
			return s.Digest == "" || b.seen.Failing[&s.Applied]
		})
}

// unwellFirst lists the layout's instances in the order in which a group takes them. A replica that
// is down is mended, and a lost one replaced, before a healthy one is touched, so that no majority is lost.
func (b *builder) unwellFirst() []*inventory.Instance {
	shortHanded, lost := map[string]bool{}, b.seen.Lost()
	for _, i := range b.Inventory.Instances {
		if s := b.Layout.Service(i); s != nil && s.Component.Replicas.Quorum && lost[i.Machine] {
			shortHanded[i.Service] = true
		}
	}
	var unwell, replacements, rest []*inventory.Instance
	for _, i := range b.Layout.Instances {
		switch {
		case b.unwell(i):
			unwell = append(unwell, i)
		case shortHanded[i.Service] && !b.established(i):
			replacements = append(replacements, i)
		default:
			rest = append(rest, i)
		}
	}
	return slices.Concat(unwell, replacements, rest)
}
