package assistant

import (
	"context"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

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
