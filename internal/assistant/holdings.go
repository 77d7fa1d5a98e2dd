package assistant

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/holding"
)

// holdings lists a deployment's data, unless an unfinished change hides some.
func (p *Plan) holdings() ([]*holding.Holding, error) {
	for _, i := range p.before.inventory.InstanceList() {
		if len(i.Data) > 0 && p.layout.Instance(i.Name) == nil {
			return nil, fmt.Errorf("%s still holds data, though the design has dropped it; finish that change with \"lipari up\", or undo it", i.Name)
		}
	}
	return p.boundHoldings(), nil
}

// boundHoldings leaves out the copies whose bindings were never made.
func (p *Plan) boundHoldings() []*holding.Holding {
	all := holding.List(p.layout)
	for _, h := range all {
		h.Copies = slices.DeleteFunc(h.Copies, func(c holding.Copy) bool {
			return c.Binding != nil && p.before.inventory.Bindings[c.Binding.Key()].Digest == ""
		})
	}
	return all
}

// savedHoldings is holdings for a backup, which needs some.
func (p *Plan) savedHoldings() ([]*holding.Holding, error) {
	holdings, err := p.holdings()
	if outside := p.outsideOmissions(); err == nil && len(holdings) == 0 && len(outside) > 0 {
		err = refuse("", "%s has nothing to back up, as %s", p.before.stored.Name, outside[0])
	} else if err == nil && len(holdings) == 0 {
		err = refuse(`if the catalog's components have gained one, run "lipari up" first`, "no component of %s declares a backup", p.before.stored.Name)
	}
	return holdings, err
}

// bestCopy is the oldest that is well, or else the oldest that can be reached.
func (p *Plan) bestCopy(h *holding.Holding) (holding.Copy, error) {
	if len(h.Copies) == 0 {
		return holding.Copy{}, fmt.Errorf("%s is not set up yet; \"lipari up\" carries on from there", h.Name())
	}
	usable := slices.DeleteFunc(slices.Clone(h.Copies), func(c holding.Copy) bool { return p.unavailable(c.Instance) != nil })
	if len(usable) == 0 {
		return holding.Copy{}, fmt.Errorf("cannot reach %s: %w", h.Name(), p.unavailable(h.Copies[0].Instance))
	}
	well := slices.IndexFunc(usable, func(c holding.Copy) bool { return p.seen.Fault(c.Instance) == "" })
	return usable[max(well, 0)], nil
}

// omissions warns of the data that a backup of these holdings would lack.
func (p *Plan) omissions(holdings []*holding.Holding) []string {
	warnings := p.outsideOmissions()
	for _, s := range p.layout.Topology.Services {
		if len(s.Component.Data) == 0 || len(s.Component.Backup) > 0 || onlyCopies(s) {
			continue
		}
		if len(s.Clients) == 0 {
			warnings = append(warnings, fmt.Sprintf("the data of %s is left out: %s declares no backup", s.Name, s.Component.Name))
		}
		for _, l := range s.Clients {
			if !l.Relay && !l.Port().KeepsNothing && !holding.Covers(p.layout, l) {
				warnings = append(warnings, fmt.Sprintf("what %s keeps in %s is left out: %s declares no backup", l.Requirer.Name, s.Name, s.Component.Name))
			}
		}
	}
	for _, h := range holdings {
		if len(h.Keeper.Component.Data) > 0 && h.Keeper.Component.Peers == nil && len(p.layout.Replicas(h.Keeper.Name)) > 1 {
			warnings = append(warnings, fmt.Sprintf("%s is taken from one replica of %s, though they are not peers and may differ", h.Name(), h.Keeper.Name))
		}
	}
	return warnings
}
