package repair

import (
	"context"
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
	"github.com/lipari-deploy/lipari/internal/policy/internal/search"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

// nevers returns those "never" properties whose conditions mean the same under any script.
func nevers(properties []scenario.Property) []scenario.Property {
	return slices.DeleteFunc(slices.Clone(properties), func(p scenario.Property) bool {
		return !p.Never || p.Condition.Has(scenario.Blocked)
	})
}

// contradiction returns a smallest set of properties that provably no script meets, or nil.
func (p problem) contradiction(ctx context.Context, properties []scenario.Property) []scenario.Property {
	idle := model.New(&app.Script{}, p.scenario, p.defaults)
	for _, property := range properties {
		switch c := &property.Condition; {
		case property.Never && c.Kind == scenario.Blocked: // enough requests fill any cluster
			return []scenario.Property{property}
		case c.Has(scenario.Blocked):
		case property.Never:
			if answer, _ := search.Decide(ctx, idle, idle.Formula(c), maxStates); answer.Witness != nil {
				return []scenario.Property{property}
			}
		case p.impossible(ctx, property, nevers(properties)):
			return append([]scenario.Property{property}, shrink(nevers(properties), func(rest []scenario.Property) bool {
				return p.impossible(ctx, property, rest)
			})...)
		}
	}
	return nil
}

// impossible tells whether every way to fill the workers that meets a "can" breaks a "never".
func (p problem) impossible(ctx context.Context, can scenario.Property, nevers []scenario.Property) bool {
	goal := scenario.Condition{Kind: scenario.All, Parts: []scenario.Condition{can.Condition}}
	for _, never := range nevers {
		goal.Parts = append(goal.Parts, scenario.Condition{Kind: scenario.Not, Parts: []scenario.Condition{never.Condition}})
	}
	anywhere := &app.Script{Tags: []app.Tag{{Name: app.Default, Blocks: []app.Block{{Items: []app.Item{{Set: true}}}}}}}
	m := model.New(anywhere, p.scenario, p.defaults)
	answer, err := search.Decide(ctx, m, m.Formula(&goal), maxStates)
	return err == nil && answer.Witness == nil
}

// narrow drops each property without which there is still no fix.
func (p problem) narrow(ctx context.Context) ([]scenario.Property, error) {
	p.shared = true
	conflict := shrink(p.properties, func(rest []scenario.Property) bool {
		p.properties = rest
		edits, err := p.search(ctx, greedy, greedyScripts)
		return edits == nil && err == nil
	})
	return conflict, ctx.Err()
}

func shrink(properties []scenario.Property, stillFails func([]scenario.Property) bool) []scenario.Property {
	for i := len(properties) - 1; i >= 0; i-- {
		if rest := slices.Concat(properties[:i], properties[i+1:]); stillFails(rest) {
			properties = rest
		}
	}
	return properties
}
