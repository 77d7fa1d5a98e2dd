// Package matching gives each client distinct servers, within the servers' capacities.
package matching

import (
	"container/heap"
	"slices"
)

// A Client wants a number of distinct servers, at its own place if possible.
type Client struct {
	Place, Wants int
}

// A Server takes up to Capacity clients.
type Server struct {
	Place, Capacity int
}

// Match returns the servers of each client. Clients take those at their own place first, then the
// least loaded. A client is left short only if no matching serves them all.
func Match(clients []Client, servers []Server) [][]int {
	if len(clients) == 0 {
		return nil
	}
	m := &matcher{
		clients: clients, servers: servers,
		chosen: make([][]int, len(clients)), served: make([][]int, len(servers)), taken: make([]bool, len(servers)),
	}
	everywhere := &queue{matcher: m}
	near := map[int]*queue{}
	for s, server := range servers {
		if near[server.Place] == nil {
			near[server.Place] = &queue{matcher: m}
		}
		near[server.Place].offer(s)
	}
	for c, client := range clients {
		if q := near[client.Place]; q != nil {
			q.serve(c)
		}
	}
	for s := range servers {
		everywhere.offer(s)
	}
	for c := range clients {
		everywhere.serve(c)
	}
	for c, client := range clients {
		for range client.Wants - len(m.chosen[c]) {
			m.augment(c)
		}
	}
	return m.chosen
}

type matcher struct {
	clients []Client
	servers []Server
	// chosen lists the servers of each client, and served the clients of each server.
	chosen, served [][]int
	// taken marks the servers of the client at hand.
	taken []bool
}

func (m *matcher) hasRoom(s int) bool { return len(m.served[s]) < m.servers[s].Capacity }

func (m *matcher) link(c, s int) {
	m.chosen[c], m.served[s] = append(m.chosen[c], s), append(m.served[s], c)
}

func (m *matcher) unlink(c, s int) {
	m.chosen[c] = slices.DeleteFunc(m.chosen[c], func(other int) bool { return other == s })
	m.served[s] = slices.DeleteFunc(m.served[s], func(other int) bool { return other == c })
}

func (m *matcher) mark(c int, taken bool) {
	for _, s := range m.chosen[c] {
		m.taken[s] = taken
	}
}

// augment gives a client one more server by the shortest chain of other clients that each move
// over to another.
func (m *matcher) augment(client int) {
	unseen := make([]int, len(m.servers))
	for s := range unseen {
		unseen[s] = s
	}
	takenBy, leaves := make([]int, len(m.servers)), map[int]int{client: -1}
	for waiting := []int{client}; len(waiting) > 0; waiting = waiting[1:] {
		c := waiting[0]
		m.mark(c, true)
		var reached []int
		unseen = slices.DeleteFunc(unseen, func(s int) bool {
			if !m.taken[s] {
				reached, takenBy[s] = append(reached, s), c
			}
			return !m.taken[s]
		})
		m.mark(c, false)
		if i := slices.IndexFunc(reached, m.hasRoom); i >= 0 {
			m.shift(reached[i], takenBy, leaves)
			return
		}
		// Clients that are away from their server come first, so that near ones stay if they can.
		for _, near := range []bool{false, true} {
			for _, s := range reached {
				for _, other := range m.served[s] {
					if _, seen := leaves[other]; !seen && near == (m.clients[other].Place == m.servers[s].Place) {
						leaves[other], waiting = s, append(waiting, other)
					}
				}
			}
		}
	}
}

// shift moves each client of a chain to its new server, starting with the server that has room.
func (m *matcher) shift(s int, takenBy []int, leaves map[int]int) {
	for s >= 0 {
		c := takenBy[s]
		m.link(c, s)
		if s = leaves[c]; s >= 0 {
			m.unlink(c, s)
		}
	}
}

// A queue is a heap of servers that have room, least loaded first.
type queue struct {
	*matcher
	open []int
}

func (q *queue) Len() int      { return len(q.open) }
func (q *queue) Swap(i, j int) { q.open[i], q.open[j] = q.open[j], q.open[i] }
func (q *queue) Push(s any)    { q.open = append(q.open, s.(int)) }

func (q *queue) Less(i, j int) bool {
	a, b := q.open[i], q.open[j]
	if len(q.served[a]) != len(q.served[b]) {
		return len(q.served[a]) < len(q.served[b])
	}
	return a < b
}

func (q *queue) Pop() any {
	s := q.open[len(q.open)-1]
	q.open = q.open[:len(q.open)-1]
	return s
}

func (q *queue) offer(s int) {
	if q.hasRoom(s) {
		heap.Push(q, s)
	}
}

// serve gives a client as many of the queue's servers as it still wants.
func (q *queue) serve(c int) {
	q.mark(c, true)
	var drawn []int
	for len(q.chosen[c]) < q.clients[c].Wants && q.Len() > 0 {
		s := heap.Pop(q).(int)
		if drawn = append(drawn, s); !q.taken[s] {
			q.link(c, s)
		}
	}
	q.mark(c, false)
	for _, s := range drawn {
		q.offer(s)
	}
}
