// Package dag keeps a directed graph free of cycles while edges are added to it.
package dag

import "slices"

// A Graph has the nodes 0 to n-1, and always knows one topological order of them.
type Graph struct {
	before, after [][]int
	rank          []int
	// mark holds, for each node, the stamp of the last search that reached it.
	mark  []int
	stamp int
}

// New returns a graph with no edges, whose nodes are in the given order.
func New(order []int) *Graph {
	n := len(order)
	g := &Graph{before: make([][]int, n), after: make([][]int, n), rank: make([]int, n), mark: make([]int, n)}
	for rank, node := range order {
		g.rank[node] = rank
	}
	return g
}

// Rank is the node's place in the present order.
func (g *Graph) Rank(node int) int { return g.rank[node] }

// Add adds an edge unless it would close a cycle, and says whether it did. An edge that agrees with
// the present order takes constant time; any other searches the nodes ranked between its ends.
func (g *Graph) Add(from, to int) bool {
	if from == to || g.rank[from] > g.rank[to] && !g.reorder(from, to) {
		return false
	}
	g.after[from] = append(g.after[from], to)
	g.before[to] = append(g.before[to], from)
	return true
}

// reorder ranks from before to, unless a path leads from to to from. It searches from both ends in
// turn, an edge at a time, so that a short cycle is found quickly even through a crowded node.
func (g *Graph) reorder(from, to int) bool {
	ahead, behind := g.search(to, g.after), g.search(from, g.before)
	low, high := g.rank[to], g.rank[from]
	for !ahead.done() || !behind.done() {
		if g.advance(&ahead, behind.stamp, low, high) || g.advance(&behind, ahead.stamp, low, high) {
			return false
		}
	}
	byRank := func(a, b int) int { return g.rank[a] - g.rank[b] }
	slices.SortFunc(behind.nodes, byRank)
	slices.SortFunc(ahead.nodes, byRank)
	moved := slices.Concat(behind.nodes, ahead.nodes)
	ranks := make([]int, len(moved))
	for i, node := range moved {
		ranks[i] = g.rank[node]
	}
	slices.Sort(ranks)
	for i, node := range moved {
		g.rank[node] = ranks[i]
	}
	return true
}

// A search is a breadth-first walk that can pause after any edge.
type search struct {
	edges      [][]int
	nodes      []int
	node, edge int
	stamp      int
}

func (g *Graph) search(start int, edges [][]int) search {
	g.stamp++
	g.mark[start] = g.stamp
	return search{edges: edges, nodes: []int{start}, stamp: g.stamp}
}

func (s *search) done() bool { return s.node == len(s.nodes) }

// advance follows one edge among the ranks low to high, and says whether it met the other search.
func (g *Graph) advance(s *search, other, low, high int) bool {
	if s.done() {
		return false
	}
	edges := s.edges[s.nodes[s.node]]
	if s.edge == len(edges) {
		s.node, s.edge = s.node+1, 0
		return false
	}
	next := edges[s.edge]
	s.edge++
	if g.mark[next] == other {
		return true
	}
	if g.mark[next] != s.stamp && low < g.rank[next] && g.rank[next] < high {
		g.mark[next] = s.stamp
		s.nodes = append(s.nodes, next)
	}
	return false
}
