package assistant

import (
	"context"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// A past is the history of a deployment, or of one of its services.
type past struct {
	now     *deployment
	applied []store.Applied
	// service is empty for the whole deployment.
	service string
}

func (a *Assistant) past(ctx context.Context, name, service string) (*past, error) {
	d, _, err := a.find(ctx, name)
	if err != nil {
		return nil, err
	}
	var services []string
	for _, i := range d.inventory.InstanceList() {
		services = append(services, i.Service)
	}
	if service = normal(service); service != "" && !slices.Contains(services, service) {
		return nil, refuse(diag.Suggest(service, slices.Compact(services)), "%s has no service %q", d.stored.Name, service)
	}
	applied, err := read(ctx, a, func(s *store.Store) ([]store.Applied, error) { return s.History(ctx, d.stored.ID) })
	return &past{d, applied, service}, err
}

// values lists those of an old revision that going back restores. A generated secret is not among
// them: it was rotated for a reason.
func (p *past) values(old *store.Revision) []filler.Value {
	return slices.DeleteFunc(slices.Clone(old.Values.All()), func(v filler.Value) bool {
		return v.Origin == filler.FromGenerator || p.service != "" && !strings.HasPrefix(v.Name, p.service+".")
	})
}

func (p *past) changes(old *store.Revision) []report.Change {
	list := []report.Change{}
	for _, v := range p.values(old) {
		now, has := p.now.revision.Values.Get(v.Name)
		// Other defaults or suggestions come from other components, which do not go back.
		given := func(v filler.Value) bool { return v.Origin == filler.FromDesign || v.Origin == filler.FromAnswer }
		if has && (given(now) || given(v)) && now.Text.Reveal() != v.Text.Reveal() {
			list = append(list, report.Change{Do: report.Changed, Kind: "value", Name: v.Name, Detail: valueChange(now, v)})
		}
	}
	return list
}

// Revisions lists those that a deployment, or only the named service, can go back to, the newest first.
func (a *Assistant) Revisions(ctx context.Context, name, service string) ([]report.Revision, error) {
	p, err := a.past(ctx, name, service)
	if err != nil {
		return nil, err
	}
	list := []report.Revision{}
	for _, old := range p.applied {
		list = append(list, report.Revision{Number: old.Number, Applied: old.At, Changes: p.changes(old.Revision)})
	}
	return list, nil
}

// PlanReturn plans a deployment as it is, with the values of one of its Revisions. Number 0 means the
// newest whose values differ from the present ones. It reads no file and no environment variable.
func (a *Assistant) PlanReturn(ctx context.Context, name, service string, number int) (*Plan, int, error) {
	p, err := a.past(ctx, name, service)
	if err != nil {
		return nil, 0, err
	}
	at := slices.IndexFunc(p.applied, func(old store.Applied) bool {
		return old.Number == number || number == 0 && len(p.changes(old.Revision)) > 0
	})
	switch d := p.now; {
	case at < 0 && number == 0:
		return nil, 0, refuse("", "%s has no earlier values to go back to", d.stored.Name)
	case at < 0:
		return nil, 0, refuse(`"lipari rollback `+d.stored.Name+` --list" shows those that it can`, "%s cannot go back to revision %d", d.stored.Name, number)
	}
	plan, err := a.planValuesOf(ctx, p, p.applied[at].Revision)
	return plan, p.applied[at].Number, err
}

func (a *Assistant) planValuesOf(ctx context.Context, p *past, old *store.Revision) (*Plan, error) {
	now, present := p.now, p.now.revision
	wanted, earlier := now.design(), (&deployment{stored: now.stored, revision: old}).design()
	if wanted == nil || earlier == nil {
		return nil, refuse("", "%s has no stored design", now.stored.Name)
	}
	var err error
	if wanted.Bundle, err = a.storedBundle(ctx, now); err != nil {
		return nil, err
	}
	catalog, err := a.storedCatalog(ctx, now, nil)
	if err != nil {
		return nil, err
	}
	restored := p.values(old)
	p.restoreSettings(wanted, earlier, restored)
	mixed := *present
	mixed.Values = filler.NewValues(slices.Concat(present.Values.All(), restored))
	now.revision = &mixed
	plan, err := a.plan(ctx, Request{Design: wanted, catalog: catalog}, now)
	if err != nil {
		return nil, err
	}
	now.revision, plan.origin = present, present.Origin
	plan.Report = describe(plan)
	return a.guard(ctx, plan, nil)
}

// restoreSettings gives each service that has restored values what the earlier design set for it.
func (p *past) restoreSettings(wanted, earlier *design.Design, restored []filler.Value) {
	known := map[string]bool{}
	for _, v := range restored {
		service, _, _ := strings.Cut(v.Name, ".")
		known[service] = true
	}
	wanted.Source = nil
	for i := range wanted.Services {
		s := &wanted.Services[i]
		if old := earlier.Service(s.Name); known[s.Name] && old == nil {
			s.Set = nil // it was only implied
		} else if known[s.Name] && old.Component == s.Component {
			s.Set = old.Set
		}
	}
	for _, old := range earlier.Services {
		if known[old.Name] && len(old.Set) > 0 && wanted.Service(old.Name) == nil && p.runs(old.Name) { // it is only implied now
			wanted.Services = append(wanted.Services, design.Service{Name: old.Name, Component: old.Component, Set: old.Set})
		}
	}
}

func (p *past) runs(service string) bool {
	for _, i := range p.now.inventory.Instances {
		if i.Service == service {
			return true
		}
	}
	return false
}
