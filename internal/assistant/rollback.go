package assistant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// A failedUpdate is the failure of a run in a step that changed something which was working.
type failedUpdate struct{ error }

func (e failedUpdate) Unwrap() error { return e.error }

// rollBack ends a failed run and goes back to the last revision that was applied in full. It
// reports whether it ended the run. If not, it adds to the end's text any reason worth telling.
func (a *Assistant) rollBack(ctx context.Context, s *store.Store, r *Run, failed *store.Journal, p *Plan, options RunOptions, end *report.Event) (bool, error) {
	back, err := a.planRollback(ctx, s, failed, p)
	var journal *store.Journal
	if back != nil {
		var revision int
		if err = recordDeployment(ctx, s, back); err == nil {
			revision, err = recordRevision(ctx, s, back)
		}
		if err == nil {
			journal, err = s.BeginRollback(ctx, failed, *end, back.before.stored, revision, back.Report, a.actor(ctx))
		}
	}
	if err != nil {
		end.Text, back = end.Text+"; "+report.NotRolledBack+": "+err.Error(), nil
	}
	if back == nil {
		return false, nil
	}
	go obeyStopRequests(ctx, s, &Run{ID: journal.Run(), cancel: r.cancel, done: r.done})
	options.NoRollback = true
	if err := a.execute(ctx, s, r, journal, back, options); err != nil {
		return true, &RunFailed{report.RunFailed, fmt.Sprintf("%s; putting the previous values back failed too: %v", end.Text, err)}
	}
	return true, &RunFailed{report.RunFailed, end.Text + "; the previous values are back"}
}

// planRollback returns nil if the failed plan changed no value and no component.
func (a *Assistant) planRollback(ctx context.Context, s *store.Store, failed *store.Journal, p *Plan) (*Plan, error) {
	if err := failed.Flush(); err != nil {
		return nil, err
	}
	good, err := orNothing(s.AppliedRevision(ctx, p.before.stored.ID))
	if good == nil {
		return nil, err
	}
	now, err := a.load(ctx, p.design.Name)
	if err != nil {
		return nil, err
	}
	tried := now.revision
	if !differs(good, tried) {
		return nil, nil
	}
	now.lastRun.State = report.RunFailed // as it is about to be
	now.revision = good
	catalog, err := a.storedCatalog(ctx, now, nil)
	if err != nil {
		return nil, err
	}
	previous := now.design()
	// Going back lets nobody in again who was shut out, and lifts no protection.
	if len(colleagueChanges(previous.Colleagues, p.design.Colleagues)) > 0 || p.design.Protect && !previous.Protect {
		previous.Colleagues, previous.Protect, previous.Source = p.design.Colleagues, previous.Protect || p.design.Protect, nil
	}
	back, err := a.plan(ctx, Request{Design: previous, catalog: catalog, UpdateComponents: true}, now)
	if err != nil || !harmless(back) || back.renames() {
		// What the change added may hold data by now, and what it removed is gone. So only its values go.
		back, err = a.planOldValues(ctx, p, previous, now, tried)
	}
	if err != nil {
		return nil, err
	}
	if !harmless(back) {
		return nil, errors.New("that would take a new machine or lose data")
	}
	now.revision, back.origin = tried, good.Origin
	back.Report = describe(back)
	back.Report.RollbackOf, back.Report.Warnings = failed.Run(), nil
	return back, nil
}

// planOldValues plans the failed design with the settings, inputs and components of the previous one.
func (a *Assistant) planOldValues(ctx context.Context, p *Plan, previous *design.Design, now *deployment, tried *store.Revision) (*Plan, error) {
	d := *p.design
	d.Services, d.Source = slices.Clone(d.Services), nil
	for i := range d.Services {
		if old := previous.Service(d.Services[i].Name); old != nil {
			d.Services[i].Set = old.Set
		} else if slices.ContainsFunc(now.revision.Values.All(), func(v filler.Value) bool { return strings.HasPrefix(v.Name, d.Services[i].Name+".") }) {
			d.Services[i].Set = nil // it was only implied before
		}
	}
	for _, old := range previous.Services {
		if s := p.layout.Topology.Service(old.Name); s != nil && s.Listed == nil && len(old.Set) > 0 { // it is only implied now
			d.Services = append(d.Services, design.Service{Name: s.Name, Component: s.Component.Name, Set: old.Set})
		}
	}
	d.Inputs = slices.Concat(previous.Inputs, slices.DeleteFunc(slices.Clone(d.Inputs), func(v knowledgebase.Variable) bool {
		return slices.ContainsFunc(previous.Inputs, func(old knowledgebase.Variable) bool { return old.Name == v.Name })
	}))
	var components []*knowledgebase.Component
	for _, s := range p.layout.Topology.Services {
		components = append(components, s.Component)
	}
	catalog, err := a.storedCatalog(ctx, now, components)
	if err != nil {
		return nil, err
	}
	mixed := *now.revision
	mixed.Values = filler.NewValues(slices.Concat(tried.Values.All(), now.revision.Values.All()))
	now.revision = &mixed
	return a.plan(ctx, Request{Design: &d, catalog: catalog, UpdateComponents: true}, now)
}

// differs reports whether a value or a component that two revisions share has changed.
func differs(good, tried *store.Revision) bool {
	before, now := byComponent(good.Files), byComponent(tried.Files)
	for name, files := range now {
		if before[name] != nil && !maps.Equal(before[name], files) {
			return true
		}
	}
	return slices.ContainsFunc(tried.Values.All(), func(v filler.Value) bool {
		old, had := good.Values.Get(v.Name)
		had = had || strings.Contains(v.Name, "."+knowledgebase.SnippetPrefix) // a snippet that is not given is empty
		return had && old.Text.Reveal() != v.Text.Reveal()
	})
}

// harmless reports whether a plan needs no consent that the failed one did not have.
func harmless(p *Plan) bool {
	return len(p.Missing)+len(p.Report.DataLoss) == 0 && !slices.ContainsFunc(p.Report.Machines, func(m report.Machine) bool {
		return p.before.inventory.Machines[m.Name] == nil
	})
}
