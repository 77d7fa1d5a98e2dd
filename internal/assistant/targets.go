package assistant

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/simulated"
	"github.com/lipari-deploy/lipari/internal/target"
	"github.com/lipari-deploy/lipari/launcher/local"
)

// The kinds of target.
const (
	localKind     = "local"
	simulatedKind = "simulated"
)

// targetKinds has the preferred one first.
var targetKinds = []string{localKind, simulatedKind}

func (a *Assistant) target(settings design.Target) (*target.Target, error) {
	kind := settings.Kind
	for _, t := range a.options.Targets {
		if t.Kind == kind {
			return t, nil
		}
	}
	switch kind {
	case localKind:
		provider := local.New(local.Options{
			Home: filepath.Join(a.options.Home, kind), Cache: filepath.Join(a.options.Cache, kind), Mirror: settings.Mirror,
		})
		return &target.Target{
			Kind: kind, Summary: "Containers on this host, in a private network, at nominal prices.",
			Provider: provider, Agents: a.agents(settings, provider),
		}, nil
	case simulatedKind:
		pace, err := strconv.ParseFloat(os.Getenv("LIPARI_SIMULATED_PACE"), 64)
		if err != nil {
			pace = 1
		}
		simulation := simulated.New(simulated.Options{
			Folder: filepath.Join(a.options.Home, kind), Offers: local.Offers(),
			Pace: pace, Fail: os.Getenv("LIPARI_SIMULATED_FAIL"),
		})
		return &target.Target{
			Kind: kind, Summary: "A rehearsal: the real plan runs on no machines, and nothing is deployed.",
			Simulated: true, Provider: simulation, Agents: simulation,
		}, nil
	}
	return nil, refuse(diag.Suggest(kind, targetKinds), "there is no target %q", kind)
}

// Doctor says what each target needs, and whether this host has it.
func (a *Assistant) Doctor(ctx context.Context) []report.Diagnosis {
	var list []report.Diagnosis
	for _, kind := range targetKinds {
		if t, err := a.target(design.Target{Kind: kind}); err == nil {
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

// CheckTarget returns an *UnusableTarget if the plan cannot run from this host.
func (a *Assistant) CheckTarget(ctx context.Context, p *Plan) error {
	// A removal is always tried: a full disk must not stand in the way of freeing it.
	if len(p.steps) == 0 || p.Report.Removal {
		return nil
	}
	diagnosis := diagnose(ctx, p.target)
	if diagnosis.Usable {
		return nil
	}
	others := slices.DeleteFunc(a.Doctor(ctx), func(d report.Diagnosis) bool { return !d.Usable || d.Target == diagnosis.Target })
	return &UnusableTarget{Diagnosis: diagnosis, Others: others}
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
