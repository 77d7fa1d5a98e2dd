package assistant

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// rollBack ends a failed run and begins one that goes back to the last revision that was applied in
// full. If there is none to begin, the run is not ended.
func (j *job) rollBack(ctx context.Context, end report.Event) (*job, error) {
	back, err := j.planRollback(ctx)
	if back == nil {
		return nil, err
	}
	next := &job{Assistant: j.Assistant, store: j.store, plan: back, options: j.options, actor: j.actor, ticket: j.ticket, nonce: j.nonce}
	next.options.NoRollback = true
	fenced := j.journal.Fenced()
	if err := next.recordDeployment(ctx, fenced); err != nil {
		return nil, err
	}
	beginning, err := next.beginning(ctx, fenced)
	if err == nil {
		next.journal, err = j.store.BeginRollback(ctx, j.journal, end, beginning)
	}
	if err != nil {
		return nil, err
	}
	return next, nil
}

// planRollback returns nil if the failed plan changed no value and no component.
func (j *job) planRollback(ctx context.Context) (*Plan, error) {
	a, s, failed, p := j.Assistant, j.store, j.journal, j.plan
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
	tried, err := s.NumberedRevision(ctx, now.stored.ID, j.revision)
	if err != nil || !differs(good, tried) {
		return nil, err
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
