package schedule

import (
	"reflect"
	"slices"

	"github.com/lipari-deploy/lipari/internal/firewall"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

// addFirewalls opens what the layout needs before anything else is done, and closes what only the
// old one needed after everything.
func (b *builder) addFirewalls(targets target.Set) {
	work := slices.Clone(b.graph.nodes)
	boots := slices.DeleteFunc(slices.Clone(work), func(n *node) bool { return n.Do != string(planner.Boot) && !readdresses(n) })
	for _, id := range targets.IDs() {
		if !targets[id].Cloud {
			continue
		}
		policy := firewall.Policy{Target: id, AdminFrom: targets[id].AdminFrom, Layout: b.Layout, Inventory: b.Inventory}
		wanted, complete := policy.Wanted()
		// A machine that is started again may come back under another public address.
		awaitsAddresses := !complete || len(targets) > 1 && len(boots) > 0
		current := b.Inventory.Firewalls[id]
		if current == nil && len(wanted) == 0 || current != nil && current.Settled && !awaitsAddresses && reflect.DeepEqual(current.Groups, wanted) {
			continue
		}
		last := b.graph.add(secureStep(id, "set the firewall of "+id))
		follow(work, last)
		if awaitsAddresses {
			opened := last
			last = b.graph.add(secureStep(id, "let the machines of other targets into "+id))
			last.after = append(slices.Clone(boots), opened)
			follow(slices.DeleteFunc(slices.Clone(work), func(n *node) bool { return n.Do != string(planner.Bind) }), last)
		}
		if current != nil && (awaitsAddresses || !reflect.DeepEqual(policy.Transitional(), wanted)) {
			final := b.graph.add(secureStep(id, "close what the firewall of "+id+" no longer needs open"))
			final.Leave, final.after = true, append(slices.Clone(work), last)
		}
	}
}

func secureStep(target, title string) *node {
	return &node{Step: Step{Key: target, Weight: taskWeight, Step: report.Step{Do: Secure, Title: title}}}
}
