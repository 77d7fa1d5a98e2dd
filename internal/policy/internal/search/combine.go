package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
)

// maxTallies bounds the tallies that are kept while workers are combined.
const maxTallies = 2_000_000

var errTallies = limitf("the workers can be combined in more than %d ways that matter", maxTallies)

// A tally counts, for each literal, the workers so far that pass its test, up to as many as matter.
type tally struct {
	counts []int32
	cost   int
	// parent is a tally of the layer before, and outcome what the last worker did.
	parent, outcome int
}

// A layer is the best tallies after one more worker of a class. If they are those of the layer
// before, it stands for all the workers that the class has left.
type layer struct {
	tallies []tally
	class   *class
	workers int
}

// combine chooses an outcome for every worker so that all literals hold, or returns nil.
func (q *question) combine(ctx context.Context, classes []*class) (*Witness, error) {
	front := []tally{{counts: make([]int32, len(q.literals))}}
	var layers []layer
	kept := 0
	for _, c := range classes {
		for left := c.size; left > 0; {
			next, err := q.extend(ctx, front, c)
			if kept += len(next); err == nil && kept > maxTallies {
				err = errTallies
			}
			if err != nil || len(next) == 0 {
				return nil, err
			}
			l := layer{next, c, 1}
			if slices.EqualFunc(front, next, func(a, b tally) bool { return slices.Equal(a.counts, b.counts) }) {
				l.workers = left
			}
			layers, front, left = append(layers, l), next, left-l.workers
		}
	}
	for i, t := range front {
		if q.met(t) {
			return q.witness(classes, layers, i), nil
		}
	}
	return nil, nil
}

func (q *question) met(t tally) bool {
	for i, l := range q.literals {
		if !l.Negated && int(t.counts[i]) < l.Atom.Min {
			return false
		}
	}
	return true
}

// extend adds a worker to each tally in every way, and keeps those that no other beats, in a fixed order.
func (q *question) extend(ctx context.Context, front []tally, c *class) ([]tally, error) {
	var all []tally
	for parent, t := range front {
		for i, o := range c.outcomes {
			if counts := q.add(t.counts, o.passes); counts != nil {
				all = append(all, tally{counts, t.cost + o.cost, parent, i})
			}
		}
		if len(all) > maxTallies {
			return nil, errTallies
		}
	}
	slices.SortStableFunc(all, func(a, b tally) int { return cmp.Or(slices.Compare(b.counts, a.counts), a.cost-b.cost) })
	var best []tally
	for i, t := range all {
		if i%256 == 255 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if !slices.ContainsFunc(best, func(other tally) bool { return covers(other.counts, t.counts) }) {
			best = append(best, t)
		}
	}
	return best, ctx.Err()
}

// add returns nil if a negated literal fails. Those count downwards, so that more is always better.
func (q *question) add(before []int32, passes uint64) []int32 {
	counts := slices.Clone(before)
	for i, l := range q.literals {
		switch {
		case passes>>i&1 == 0:
		case !l.Negated:
			counts[i] = min(counts[i]+1, int32(l.Atom.Min))
		case int(-counts[i])+1 >= l.Atom.Min:
			return nil
		default:
			counts[i]--
		}
	}
	return counts
}

func covers(a, b []int32) bool {
	for i := range a {
		if a[i] < b[i] {
			return false
		}
	}
	return true
}

func (q *question) witness(classes []*class, layers []layer, index int) *Witness {
	takers := map[*class][]int{}
	for _, c := range classes {
		takers[c] = make([]int, len(c.outcomes))
	}
	for _, l := range slices.Backward(layers) {
		for left := l.workers; left > 0; left-- {
			t := l.tallies[index]
			if t.parent == index {
				takers[l.class][t.outcome] += left
				break
			}
			takers[l.class][t.outcome]++
			index = t.parent
		}
	}
	w := &Witness{Down: q.down}
	for _, c := range classes {
		pools, used := c.pools, 0
		for i, o := range c.outcomes {
			for left := takers[c][i]; left > 0 && len(o.moves) > 0; {
				count := min(left, q.m.Pools[pools[0]].Count-used)
				w.Parts = append(w.Parts, Part{model.Worker{Pool: pools[0], Index: used}, count, o.moves})
				if left, used = left-count, used+count; used == q.m.Pools[pools[0]].Count {
					pools, used = pools[1:], 0
				}
			}
		}
	}
	return w
}
