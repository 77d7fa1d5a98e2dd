// Package repair searches for the fewest edits to a script after which all properties hold.
//
// Each failing property says where to look: a "never" is mended only by an edit that stops a step of
// its counterexample, and a "can" only by one that loosens a block on the way to its condition.
package repair

import (
	"context"
	"errors"
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
	"github.com/lipari-deploy/lipari/internal/policy/internal/search"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

// How many scripts each kind of search may try, and how many states a worker may have in one.
const (
	greedyScripts = 2_000
	exactScripts  = 30_000
	maxStates     = 100_000
)

// A Result is edits that mend the script, or a Conflict.
type Result struct {
	Edits []Edit
	// Fewest says that no shorter list of edits does as well.
	Fewest bool
	// Stranded are tags that could run before the edits, and cannot after them.
	Stranded []string
	// Conflict names properties for which there is no fix together, though there is without any one
	// of them. Proved says that no script at all meets them.
	Conflict []string
	Proved   bool
}

type problem struct {
	script   *app.Script
	scenario *scenario.Scenario
	defaults app.Defaults
	// properties are those of the scenario, or some of them, and perhaps guards.
	properties []scenario.Property
	// shared allows edits to default, which every tag may fall back on.
	shared bool
}

// Find mends a script. It keeps every tag able to run, and leaves default alone unless a property is
// about a function of that tag; it gives up the second, and then the first, only if it must.
func Find(ctx context.Context, script *app.Script, s *scenario.Scenario, d app.Defaults) (*Result, error) {
	p := problem{script: script, scenario: s, defaults: d, properties: s.Properties}
	m := model.New(script, s, d)
	sound := true
	for _, property := range s.Properties {
		answer, err := search.Decide(ctx, m, m.Formula(&property.Condition), search.MaxStates)
		if err != nil {
			return nil, err
		}
		sound = sound && answer.Upholds(&property)
	}
	if sound {
		return &Result{Fewest: true}, nil
	}
	if conflict := p.contradiction(ctx, s.Properties); conflict != nil {
		return &Result{Conflict: names(conflict), Proved: true}, nil
	}
	running := p.running(ctx, script)
	for _, attempt := range p.attempts(ctx, running) {
		result, err := attempt.solve(ctx)
		if err != nil {
			return nil, err
		}
		if result != nil {
			result.Stranded = p.stranded(ctx, running, result.Edits)
			return result, nil
		}
	}
	conflict, err := p.narrow(ctx)
	return &Result{Conflict: names(conflict)}, err
}

func (p problem) attempts(ctx context.Context, running []string) []problem {
	guarded := p
	for _, tag := range running {
		if guard := runs(tag); !p.impossible(ctx, guard, nevers(p.properties)) {
			guarded.properties = append(slices.Clip(guarded.properties), guard)
		}
	}
	shared, bare := guarded, p
	shared.shared, bare.shared = true, true
	if p.concernsDefault() {
		return []problem{shared, bare}
	}
	return []problem{guarded, shared, bare}
}

func (p problem) concernsDefault() (found bool) {
	for _, property := range p.properties {
		property.Condition.Walk(func(c *scenario.Condition) {
			found = found || slices.Contains(scenario.Texts(c.Subjects), app.Default)
		})
	}
	return found
}

// solve finds some fix quickly, so that there is one to give if the search for the best is cut short.
func (p problem) solve(ctx context.Context) (*Result, error) {
	quick, err := p.search(ctx, greedy, greedyScripts)
	if err != nil || quick == nil {
		return nil, err
	}
	best, err := p.search(ctx, exact, exactScripts)
	switch {
	case best != nil && len(best) <= len(quick):
		return &Result{Edits: best, Fewest: true}, nil
	case errors.Is(err, context.Canceled):
		return nil, err
	}
	return &Result{Edits: quick}, nil
}

func runs(tag string) scenario.Property {
	return scenario.Property{Condition: scenario.Condition{Kind: scenario.Runs, Subjects: []scenario.Name{{Text: tag}}, Min: 1}}
}

// running lists the tags that a script can schedule.
func (p problem) running(ctx context.Context, script *app.Script) []string {
	m := model.New(script, p.scenario, p.defaults)
	return slices.DeleteFunc(p.scenario.Tags(), func(tag string) bool {
		property := runs(tag)
		answer, err := search.Decide(ctx, m, m.Formula(&property.Condition), maxStates)
		return err == nil && answer.Witness == nil
	})
}

func (p problem) stranded(ctx context.Context, before []string, edits []Edit) []string {
	script := p.script
	for _, e := range edits {
		script = script.With(e.Edit)
	}
	after := p.running(context.WithoutCancel(ctx), script)
	return slices.DeleteFunc(slices.Clone(before), func(tag string) bool { return slices.Contains(after, tag) })
}

func names(properties []scenario.Property) []string {
	var list []string
	for _, p := range properties {
		list = append(list, p.Name)
	}
	return list
}
