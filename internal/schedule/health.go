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
// is down is mended before a healthy one is touched, so that no majority is lost.
func (b *builder) unwellFirst() []*inventory.Instance {
	var first, rest []*inventory.Instance
	for _, i := range b.Layout.Instances {
		if b.unwell(i) {
			first = append(first, i)
		} else {
			rest = append(rest, i)
		}
	}
	return append(first, rest...)
}
