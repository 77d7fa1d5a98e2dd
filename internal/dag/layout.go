package dag

import "slices"

// Looking for the edges into a node that other edges imply may follow this many edges, and this
// many more for each edge into it. The bound keeps the work linear; a small graph never meets it.
const (
	effortPerNode = 256
	effortPerEdge = 8
)

// Layout returns the nodes sorted by the longest path that leads to each, then by number, and for
// each node its predecessors, less those found to be implied by others. It uses the graph up.
func (g *Graph) Layout() (order []int, before [][]int) {
	order = make([]int, len(g.rank))
	for node, rank := range g.rank {
		order[rank] = node
	}
	depth := make([]int, len(order))
	var queue []int
	for _, node := range order {
		for _, earlier := range g.before[node] {
			depth[node] = max(depth[node], depth[earlier]+1)
		}
		queue = g.dropImplied(node, depth, queue[:0])
	}
	slices.SortFunc(order, func(a, b int) int {
		if depth[a] != depth[b] {
			return depth[a] - depth[b]
		}
		return a - b
	})
	return order, g.before
}

// dropImplied removes the predecessors of node that lead to another. It returns queue for reuse.
func (g *Graph) dropImplied(node int, depth, queue []int) []int {
	slices.Sort(g.before[node])
	direct := slices.Compact(g.before[node])
	floor := depth[node]
	for _, earlier := range direct {
		floor = min(floor, depth[earlier])
	}
	g.stamp++
	queue = append(queue, direct...)
	effort := effortPerNode + effortPerEdge*len(direct)
	for i := 0; i < len(queue) && effort > 0; i++ {
		if depth[queue[i]] == floor {
			continue
		}
		edges := g.before[queue[i]]
		edges = edges[:min(len(edges), effort)]
		effort -= len(edges)
		for _, earlier := range edges {
			if g.mark[earlier] != g.stamp && depth[earlier] >= floor {
				g.mark[earlier] = g.stamp
				queue = append(queue, earlier)
			}
		}
	}
	g.before[node] = slices.DeleteFunc(direct, func(earlier int) bool { return g.mark[earlier] == g.stamp })
	return queue
}
