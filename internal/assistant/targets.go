package assistant

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/firewall"
	"github.com/lipari-deploy/lipari/internal/fleet"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/simulated"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

// The kinds of target.
const (
	localKind     = "local"
	hostsKind     = "hosts"
	awsKind       = "aws"
	openstackKind = "openstack"
	simulatedKind = "simulated"
)

// targetLifetime is how long a target is kept, with what it has learnt of offers and prices.
const targetLifetime = 5 * time.Minute

type cachedTarget struct {
	*target.Target
	made time.Time
}

// target returns the target with these settings. prices is the user's table for it, or nil.
func (a *Assistant) target(settings design.Target, prices map[string]int64) (*target.Target, error) {
	for _, t := range a.options.Targets {
		if t.Kind == settings.Kind && t.Custom == nil {
			return t, nil
		}
	}
	if !isCloud(settings.Kind) && settings.Kind != hostsKind {
		return a.newTarget(settings, prices)
	}
	settings.At = diag.Position{}
	key := fmt.Sprint(settings, prices)
	a.mu.Lock()
	cached, found := a.targets[key]
	a.mu.Unlock()
	if found && time.Since(cached.made) < targetLifetime {
		return cached.Target, nil
	}
	t, err := a.newTarget(settings, prices)
	if err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		maps.DeleteFunc(a.targets, func(_ string, old cachedTarget) bool { return time.Since(old.made) > targetLifetime })
		a.targets[key] = cachedTarget{t, time.Now()}
	}
	return t, err
}

func isCloud(kind string) bool {
	return kind == awsKind || kind == openstackKind || design.IsCustomKind(kind)
}

func (a *Assistant) newTarget(settings design.Target, prices map[string]int64) (*target.Target, error) {
	switch kind := settings.Kind; kind {
	case localKind:
		provider := local.New(local.Options{
			Home: filepath.Join(a.options.Home, kind), Cache: filepath.Join(a.options.Cache, kind), Mirror: settings.Mirror,
		})
		return &target.Target{
			Kind: kind, Summary: "Containers on this host, in a private network, at nominal prices.",
			Provider: provider, Agents: a.agents(settings, provider), Cache: provider, Volumes: provider, Addresses: provider,
		}, nil
	case hostsKind:
		return a.hostsTarget(settings), nil
	case awsKind, openstackKind:
		return a.cloudTarget(settings, prices), nil
	case simulatedKind:
		pace, err := strconv.ParseFloat(os.Getenv("LIPARI_SIMULATED_PACE"), 64)
		if err != nil {
			pace = 1
		}
		simulation := simulated.New(simulated.Options{
			Folder: filepath.Join(a.options.Home, kind, settings.Name), Offers: local.Offers(),
			Pace: pace, Fail: os.Getenv("LIPARI_SIMULATED_FAIL"),
		})
		return &target.Target{
			Kind: kind, Summary: "A rehearsal: the real plan runs on no machines, and nothing is deployed.",
			Simulated: true, Provider: simulation, Agents: simulation, Volumes: simulation,
		}, nil
	}
	if design.IsCustomKind(settings.Kind) {
		return a.customTarget(settings)
	}
	return nil, refuse(diag.Suggest(settings.Kind, design.TargetKinds()), "there is no target %q", settings.Kind)
}

// Doctor says what each target needs, and whether this host has it.
func (a *Assistant) Doctor(ctx context.Context) []report.Diagnosis {
	var list []report.Diagnosis
	for _, kind := range design.TargetKinds() {
		if t, err := a.target(design.Target{Kind: kind}, nil); err == nil {
			list = append(list, diagnose(ctx, t))
		}
	}
	return list
}

// diagnoses is what Doctor found, and when.
type diagnoses struct {
	list []report.Diagnosis
	at   time.Time
}

// recentDiagnoses spares a dialogue a look at the host for every answer.
func (a *Assistant) recentDiagnoses(ctx context.Context) []report.Diagnosis {
	last := a.diagnosed.Load()
	if last == nil || time.Since(last.at) > time.Minute {
		last = &diagnoses{a.Doctor(ctx), time.Now()}
		a.diagnosed.Store(last)
	}
	return last.list
}

// CheckTarget returns an *UnusableTarget if the plan cannot run from this host, or says which quota
// it would exceed.
func (a *Assistant) CheckTarget(ctx context.Context, p *Plan) error {
	if err := p.obstacles(); err != nil {
		return err
	}
	// A removal is always tried: a full disk must not stand in the way of freeing it.
	if len(p.steps) == 0 || p.Report.Removal {
		return nil
	}
	if slices.ContainsFunc(p.wanted, func(t design.Target) bool { return t.Transport != "" }) {
		if err := fleet.Ready(a.options.Home); err != nil {
			return fmt.Errorf("cannot reach agents over XMPP: %w", err)
		}
	}
	for _, id := range p.targets.IDs() {
		t := p.targets[id]
		// A cloud has answered already, perhaps to credentials that a diagnosis cannot see.
		if diagnosis := diagnose(ctx, t); !t.Cloud && !diagnosis.Usable {
			others := slices.DeleteFunc(a.Doctor(ctx), func(d report.Diagnosis) bool { return !d.Usable || d.Target == diagnosis.Target })
			return &UnusableTarget{Diagnosis: diagnosis, Others: others}
		}
		if err := p.checkAgents(id); err != nil {
			return err
		}
		orders := p.newOrders(id)
		if len(orders) > 0 {
			if err := t.Provider.Admit(ctx, orders); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkAgents finds a missing agent before a machine is paid for.
func (p *Plan) checkAgents(id string) error {
	for _, m := range p.layout.Machines {
		if m.Target == id && m.Architecture != "" {
			if _, err := p.targets[id].Agents.ProgramHash(programs.Agent, m.Architecture); err != nil {
				return err
			}
		}
	}
	return nil
}

// newOrders lists the machines that a plan adds on one target. One that was ordered before may
// exist, and count against the quota already.
func (p *Plan) newOrders(id string) []launcher.Order {
	var deployment string
	if p.before.stored != nil {
		deployment = p.before.stored.ID
	}
	groups, _ := firewall.Policy{Target: id, Layout: p.layout, Inventory: p.before.inventory}.Wanted()
	var orders []launcher.Order
	for _, group := range groups {
		for _, name := range group.Machines {
			if p.before.inventory.Machines[name] == nil {
				order := p.layout.Machine(name).Order(deployment)
				order.Group = group.Name
				orders = append(orders, order)
			}
		}
	}
	return orders
}

func diagnose(ctx context.Context, t *target.Target) report.Diagnosis {
	d := report.Diagnosis{Target: t.Kind, Summary: t.Summary, Usable: true}
	for _, f := range t.Provider.Diagnose(ctx) {
		d.Findings = append(d.Findings, report.Finding(f))
		d.Usable = d.Usable && f.OK
	}
	return d
}

// obstacle says what a target lacks.
func obstacle(d report.Diagnosis) string {
	var lacks []string
	for _, f := range d.Findings {
		if !f.OK {
			lacks = append(lacks, f.Detail)
		}
	}
	return strings.Join(lacks, "; ")
}
