package search

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
)

const (
	// smallCluster is the most workers that all take part in the search for a shortest trace. Of a
	// larger cluster, only sampled workers of each sort do.
	smallCluster, sampled = 16, 4
	// The allowances count the steps that are tried or replayed.
	smallAllowance, largeAllowance = 3_000_000, 100_000
)

// A node is a state of the cluster, kept as the step from its parent.
type node struct {
	parent, depth int
	step          model.Step
	// hash is a sum over the workers, so that states that differ by a swap of twins share it. A
	// collision could cost a shorter trace, and nothing else.
	hash uint64
}

type breadthFirst struct {
	*watched
	sorts     []int
	workers   []model.Worker
	nodes     []node
	seen      map[uint64]bool
	allowance int
	seed      maphash.Seed
	key       []byte
}

// shortest searches the cluster itself for a shortest trace, of up to most steps.
func shortest(ctx context.Context, c *watched, most int) ([]model.Step, bool) {
	s := &breadthFirst{watched: c, nodes: []node{{}}, seen: map[uint64]bool{0: true}, seed: maphash.MakeSeed()}
	s.chooseWorkers()
	for next := 0; next < len(s.nodes) && s.nodes[next].depth < most && s.allowance > 0; next++ {
		if next%256 == 0 && ctx.Err() != nil {
			break
		}
		path := s.path(next)
		for _, step := range path {
			s.add(step.Worker, step.Function, step.Change())
		}
		for _, step := range s.options() {
			if s.try(next, step) {
				return append(path, step), true
			}
		}
		for _, step := range path {
			s.add(step.Worker, step.Function, -step.Change())
		}
		s.allowance -= len(path) + len(s.workers)*len(s.m.Functions)
	}
	return nil, false
}

// chooseWorkers gives twins the same sort: workers of one kind that neither the goal nor any order
// of preference tells apart.
func (s *breadthFirst) chooseWorkers() {
	each := smallCluster
	if s.allowance = smallAllowance; s.m.Size() > smallCluster {
		each, s.allowance = sampled, largeAllowance
	}
	sorts, taken := map[string]int{}, map[int]int{}
	for pool, p := range s.m.Pools {
		key := model.AppendInts(nil, s.m.Kinds[pool])
		for i, a := range s.atoms {
			if a.Covers(pool) {
				key = model.AppendInts(key, i)
			}
		}
		if sorts[string(key)] == 0 {
			sorts[string(key)] = len(sorts) + 1
		}
		sort := sorts[string(key)]
		for i := 0; i < p.Count && taken[sort] < each; i++ {
			s.workers, taken[sort] = append(s.workers, model.Worker{Pool: pool, Index: i}), taken[sort]+1
		}
		if slices.ContainsFunc(s.m.Offers(pool), func(g *model.Group) bool { return g.Ordered || g.Block.Ordered }) {
			sort = 0
		}
		s.sorts = append(s.sorts, sort)
	}
}

func (s *breadthFirst) path(index int) []model.Step {
	path := make([]model.Step, s.nodes[index].depth)
	for n := s.nodes[index]; n.depth > 0; n = s.nodes[n.parent] {
		path[n.depth-1] = n.step
	}
	return path
}

func (s *breadthFirst) options() (steps []model.Step) {
	for f := range s.m.Functions {
		for _, w := range s.workers {
			if step, found := s.Choice(f, w); found {
				steps = append(steps, step)
			}
		}
	}
	for _, w := range s.workers {
		for f, count := range s.Row(w)[:len(s.m.Functions)] {
			if count > 0 {
				steps = append(steps, model.Step{Function: f, Worker: w})
			}
		}
	}
	return steps
}

// try tells whether a step reaches the goal, and otherwise records where it leads.
func (s *breadthFirst) try(parent int, step model.Step) bool {
	hash := s.nodes[parent].hash - s.hash(step.Worker)
	s.add(step.Worker, step.Function, step.Change())
	if s.reached() {
		return true
	}
	if hash += s.hash(step.Worker); !s.seen[hash] {
		s.seen[hash], s.nodes = true, append(s.nodes, node{parent, s.nodes[parent].depth + 1, step, hash})
	}
	s.add(step.Worker, step.Function, -step.Change())
	s.allowance--
	return false
}

func (s *breadthFirst) hash(w model.Worker) uint64 {
	sort := s.sorts[w.Pool]
	if s.key = model.AppendInts(s.key[:0], sort); sort == 0 {
		s.key = model.AppendInts(s.key, w.Pool, w.Index)
	}
	s.key = model.AppendInts(s.key, s.Row(w)[:len(s.m.Functions)]...)
	return maphash.Bytes(s.seed, s.key)
}
