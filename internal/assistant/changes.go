package assistant

import (
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/bundle"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// changes lists how a plan differs from the deployment: what is added, changed and removed.
func changes(p *Plan) []report.Change {
	if p.before.stored == nil {
		return nil
	}
	l, inv := p.layout, p.before.inventory
	var list []report.Change
	note := func(do, kind, name, detail string) {
		list = append(list, report.Change{Do: do, Kind: kind, Name: name, Detail: detail})
	}
	for _, m := range l.Machines {
		if known := inv.Machines[m.Name]; known == nil || !known.Booted() {
			note(report.Added, "machine", m.Name, priced(m))
		}
	}
	for _, i := range l.Instances {
		if known := inv.Instances[i.Name]; known == nil || len(known.Entered()) == 0 {
			note(report.Added, "instance", i.Name, "on "+i.Machine)
		}
	}
	for _, name := range updatedComponents(p) {
		note(report.Changed, "component", name, "its files differ from those deployed")
	}
	for _, v := range p.values.All() {
		before, had := p.before.revision.Values.Get(v.Name)
		if _, has := p.values.Get(v.Name); had && has && before.Text.Reveal() != v.Text.Reveal() {
			note(report.Changed, "value", v.Name, valueChange(before, v))
		}
	}
	list = append(list, settingChanges(p.before.design(), p.design)...)
	for _, i := range inv.InstanceList() {
		if l.Instance(i.Name) == nil {
			note(report.Removed, "instance", i.Name, "from "+i.Machine)
		}
	}
	for _, m := range inv.MachineList() {
		if l.Machine(m.Name) == nil {
			note(report.Removed, "machine", m.Name, priced(m))
		}
	}
	return list
}

func priced(m *inventory.Machine) string {
	if m.Managed {
		return report.ByUse
	}
	if m.Estimated {
		return fmt.Sprintf("%s, an estimated %s a month", m.Offer, units.FormatCents(m.Cents))
	}
	return fmt.Sprintf("%s, %s a month", m.Offer, units.FormatCents(m.Cents))
}

// longValue is the most bytes of a value that a change repeats.
const longValue = 80

func valueChange(before, now filler.Value) string {
	if before.Secret || now.Secret {
		return "a new secret"
	}
	before.Size = now.Size // that is not stored
	from, to := shown(before), shown(now)
	if old, isDigest := bundle.Hash(from); isDigest {
		if hash, isDigest := bundle.Hash(to); isDigest {
			return fmt.Sprintf("other files, from %.12s to %.12s", old, hash)
		}
	}
	if max(len(from), len(to)) > longValue || strings.Contains(from+to, "\n") {
		return "a new text"
	}
	return fmt.Sprintf("from %q to %q", from, to)
}
