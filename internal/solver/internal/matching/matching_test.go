package matching_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lipari-deploy/lipari/internal/solver/internal/matching"
)

// planted draws a matching, and returns clients and servers that it uses up exactly.
func planted(random *rand.Rand) ([]matching.Client, []matching.Server) {
	clients, servers := make([]matching.Client, 1+random.IntN(12)), make([]matching.Server, 1+random.IntN(8))
	for s := range servers {
		servers[s].Place = random.IntN(4)
	}
	for c := range clients {
		clients[c] = matching.Client{Place: random.IntN(4), Wants: random.IntN(len(servers) + 1)}
		for _, s := range random.Perm(len(servers))[:clients[c].Wants] {
			servers[s].Capacity++
		}
	}
	return clients, servers
}

func TestEveryClientIsServedEvenWithoutSpareCapacity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		clients, servers := planted(random)
		load := make([]int, len(servers))
		for c, chosen := range matching.Match(clients, servers) {
			slices.Sort(chosen)
			if len(chosen) != clients[c].Wants || len(slices.Compact(chosen)) != clients[c].Wants {
				t.Fatalf("client %d of %v got %v of %v", c, clients, chosen, servers)
			}
			for _, s := range chosen {
				if load[s]++; load[s] > servers[s].Capacity {
					t.Fatalf("server %d of %v is overloaded by %v", s, servers, clients)
				}
			}
		}
	}
}
