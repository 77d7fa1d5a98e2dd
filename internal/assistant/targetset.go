package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/pricetable"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/target"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// chooseTargets gives a plan the design's targets, and those that only its running machines are on.
func (a *Assistant) chooseTargets(p *Plan, local bool) error {
	recorded := p.before.targets()
	p.wanted, p.settings, p.targets = slices.Clone(p.design.AllTargets()), slices.Clone(recorded), target.Set{}
	if len(p.wanted) == 0 {
		for _, t := range recorded {
			p.wanted = append(p.wanted, t.Target)
		}
	}
	if len(p.wanted) == 0 {
		p.wanted = []design.Target{{Kind: localKind}}
	}
	shared := len(recorded) == 0
	for _, wanted := range p.wanted {
		at := slices.IndexFunc(p.settings, func(t store.Target) bool { return t.ID() == wanted.ID() })
		if at < 0 {
			at, p.settings = len(p.settings), append(p.settings, store.Target{})
		} else if shared = true; p.settings[at].Kind != wanted.Kind || p.settings[at].Transport != wanted.Transport {
			return moved(p, wanted, p.settings[at].Kind+" target, with the transport "+cmp.Or(p.settings[at].Transport, "ssh"))
		}
		prices, err := readPrices(p.design, &wanted, p.settings[at].Target, local)
		if err != nil {
			return err
		}
		p.settings[at].Target = wanted
		if p.targets[wanted.ID()], err = a.target(wanted, prices); err != nil {
			return err
		}
	}
	// A design that shares no target with its deployment is more likely a slip than a migration.
	if !shared {
		return moved(p, p.wanted[0], recorded[0].ID()+" target")
	}
	return a.openTargets(p.targets, p.settings)
}

func moved(p *Plan, wanted design.Target, where string) error {
	return diag.Error(wanted.At, fmt.Sprintf("%s already exists on the %s", p.design.Name, where),
		fmt.Sprintf("remove it first with \"lipari down %s\", or give this design another name", p.design.Name))
}

// openTargets adds to a set the targets that it lacks.
func (a *Assistant) openTargets(set target.Set, settings []store.Target) (err error) {
	for _, t := range settings {
		if set[t.ID()] == nil && err == nil {
			set[t.ID()], err = a.target(t.Target, nil)
		}
	}
	return err
}

// readPrices reads a target's price table, and makes its path absolute. A design from elsewhere can
// only name the table that the deployment has already.
func readPrices(d *design.Design, t *design.Target, recorded design.Target, local bool) (map[string]int64, error) {
	path := t.Settings["prices"]
	switch known := recorded.Settings["prices"]; {
	case path == "" || design.IsCustomKind(t.Kind):
		return nil, nil
	case !local && known != "" && filepath.Base(known) == filepath.Base(path):
		path = known
	case !local:
		return nil, diag.Error(t.At, "a design that is not a file on this host cannot read its price tables", `leave "prices" out`)
	case !filepath.IsAbs(path):
		path = filepath.Join(filepath.Dir(d.File), path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	t.Set("prices", path)
	return pricetable.Read(path)
}

// checkScopes makes sure that each target's credentials lead to where the deployment is, and notes
// where they lead for a target that is new.
func checkScopes(ctx context.Context, set target.Set, settings []store.Target) error {
	for i, t := range settings {
		if t.Elsewhere {
			return refuse("ask a controller that has that home", "the machines on %s can be reached only from the home %s", t.ID(), t.Home)
		}
		scope, err := set[t.ID()].Provider.Scope(ctx)
		if err != nil {
			return unclear(t.Target, err)
		}
		if t.Scope != "" && scope != t.Scope {
			return fmt.Errorf("the deployment is in %s, but the settings and credentials of %s now lead to %s", t.Scope, t.ID(), scope)
		}
		settings[i].Scope = scope
	}
	return nil
}

// dropped lists the targets that the deployment has used and its design no longer names.
func (p *Plan) dropped() []string {
	return slices.DeleteFunc(p.targets.IDs(), func(id string) bool {
		return slices.ContainsFunc(p.wanted, func(t design.Target) bool { return t.ID() == id })
	})
}

// offers gathers those of the design's own targets.
func (p *Plan) offers(ctx context.Context, services *topology.Topology) ([]placement.Offer, error) {
	var all []placement.Offer
	for _, t := range p.wanted {
		if p.hostsOnly(services, t.ID()) {
			continue
		}
		offers, err := p.targets[t.ID()].Provider.Offers(ctx)
		if err != nil {
			return nil, unclear(t, err)
		}
		for _, o := range offers {
			// A machine for which there is no agent would be paid for, and of no use.
			if o.Architecture != runtime.GOARCH && !o.Owned {
				if _, err := p.targets[t.ID()].Agents.ProgramHash(programs.Agent, o.Architecture); err != nil {
					continue
				}
			}
			if t.Kind == simulatedKind && p.design.Survive.Loss == "zone" {
				o.Zones = []string{"a", "b", "c"}
			}
			all = append(all, placement.Offer{Offer: o, Target: t.ID()})
		}
	}
	return all, nil
}

// unclear turns a provider's question into a fault of the design.
func unclear(t design.Target, err error) error {
	question, asked := errors.AsType[*launcher.Unclear](err)
	if !asked {
		return err
	}
	suggestion := fmt.Sprintf("add %q under %s", question.Setting, t.Kind)
	if len(question.Choices) > 0 {
		suggestion += ", as one of " + strings.Join(question.Choices, ", ")
	}
	return diag.Error(t.At, fmt.Sprintf("the target %s needs a setting: %s", t.ID(), strings.TrimSuffix(question.Question, "?")), suggestion)
}
