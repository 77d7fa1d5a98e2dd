package dag

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// closure says which nodes each node leads to, itself included.
type closure [][]bool

func newClosure(n int) closure {
	c := make(closure, n)
	for i := range c {
		c[i] = make([]bool, n)
		c[i][i] = true
	}
	return c
}

func (c closure) add(from, to int) {
	for a := range c {
		for b := range c {
			c[a][b] = c[a][b] || c[a][from] && c[to][b]
		}
	}
}

func TestOnlyCyclesAreRefusedAndOnlyImpliedEdgesDropped(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		n := 2 + random.IntN(14)
		g, leads := New(random.Perm(n)), newClosure(n)
		for range random.IntN(4 * n) {
			from, to := random.IntN(n), random.IntN(n)
			if added := g.Add(from, to); added == leads[to][from] {
				t.Fatalf("adding %d to %d gave %v", from, to, added)
			} else if added {
				leads.add(from, to)
			}
		}
		order, before := g.Layout()
		kept := newClosure(n)
		for place, node := range order {
			for _, earlier := range before[node] {
				implied := slices.ContainsFunc(before[node], func(other int) bool { return other != earlier && leads[earlier][other] })
				if implied || slices.Index(order, earlier) > place {
					t.Fatalf("the edge from %d to %d is implied or out of order", earlier, node)
				}
				kept.add(earlier, node)
			}
		}
		if !slices.EqualFunc(kept, leads, slices.Equal) {
			t.Fatalf("the layout %v lost an order", before)
		}
	}
}
