package repair

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"sort"

	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
	"github.com/lipari-deploy/lipari/internal/policy/internal/search"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

// A candidate is the script after some edits.
type candidate struct {
	script *app.Script
	edits  []Edit
	harm   int
	// failing counts the properties that fail, and needed is a lower bound on the edits still to make.
	failing, needed int
	// next holds edits of which every fix from here has one.
	next []Edit
}

// An order ranks candidates. The lowest is tried first.
type order func(*candidate) int

func exact(c *candidate) int  { return len(c.edits) + c.needed }
func greedy(c *candidate) int { return len(c.edits) + 2*c.failing }

// search returns the first list of edits, in an order, after which nothing fails. That may be empty,
// but is nil only if there is none among the scripts that it may try.
func (p problem) search(ctx context.Context, rank order, scripts int) ([]Edit, error) {
	var queue []*candidate // the best is last
	seen := map[[sha256.Size]byte]bool{}
	offer := func(c *candidate) {
		if key := sha256.Sum256([]byte(c.script.String())); !seen[key] {
			seen[key] = true
			p.judge(ctx, c)
			i := sort.Search(len(queue), func(i int) bool {
				return cmp.Or(rank(queue[i])-rank(c), queue[i].harm+queue[i].needed-c.harm-c.needed, queue[i].needed-c.needed) <= 0
			})
			queue = slices.Insert(queue, i, c)
		}
	}
	offer(&candidate{script: p.script, edits: []Edit{}})
	for len(queue) > 0 && len(seen) < scripts && ctx.Err() == nil {
		c := queue[len(queue)-1]
		if queue = queue[:len(queue)-1]; c.failing == 0 {
			return c.edits, nil
		}
		for _, e := range c.next {
			offer(&candidate{script: c.script.With(e.Edit), edits: append(slices.Clip(c.edits), e), harm: c.harm + e.harm})
		}
	}
	return nil, ctx.Err()
}

// judge checks a candidate. Failing properties that share no tag to edit need an edit each.
func (p problem) judge(ctx context.Context, c *candidate) {
	m := model.New(c.script, p.scenario, p.defaults)
	var choices [][]Edit
	for i := range p.properties {
		property := &p.properties[i]
		goal := m.Formula(&property.Condition)
		answer, err := search.Decide(ctx, m, goal, maxStates)
		if err == nil && answer.Upholds(property) {
			continue
		}
		e := &editor{m: m, atoms: goal.Atoms(), shared: p.shared, seen: map[string]bool{}}
		switch {
		case err != nil:
		case property.Condition.Has(scenario.Blocked): // there, less room for one is more for another
			e.loosen()
			e.tighten(answer.Witness)
			e.tightenIdle()
		case property.Never:
			e.tighten(answer.Witness)
		default:
			e.loosen()
		}
		choices = append(choices, e.edits)
	}
	slices.SortStableFunc(choices, func(a, b []Edit) int { return len(a) - len(b) })
	if c.failing = len(choices); c.failing > 0 {
		c.next = choices[0]
	}
	taken := map[string]bool{}
	for _, edits := range choices {
		if !slices.ContainsFunc(edits, func(e Edit) bool { return taken[e.Tag] }) {
			c.needed++
			for _, e := range edits {
				taken[e.Tag] = true
			}
		}
	}
}
