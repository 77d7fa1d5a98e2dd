package packing

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lipari-deploy/lipari/internal/testseed"
)

func TestMain(m *testing.M) { testseed.MainWith(m, 300) }

func drawModel(t *rapid.T) *Model {
	m := &Model{}
	items := rapid.IntRange(3, 7).Draw(t, "items")
	for i := range items {
		count := rapid.IntRange(1, 3).Draw(t, "count")
		uses := rapid.SliceOfN(rapid.Int64Range(2, 9), 2, 2).Draw(t, "uses")
		m.Items, m.Machines = append(m.Items, Item{Min: count, Max: count, Weight: 1, Uses: uses}), m.Machines+count
		if other := rapid.IntRange(-items, i-1).Draw(t, "excluded"); other >= 0 {
			m.Items[i].Excludes, m.Items[other].Excludes = []int{other}, append(m.Items[other].Excludes, i)
		}
	}
	most := rapid.SliceOfN(rapid.IntRange(1, 3), items, items).Draw(t, "most")
	scale := rapid.SampledFrom([]int64{1, 0, 10_000_000_000}).Draw(t, "scale")
	for range rapid.IntRange(1, 4).Draw(t, "kinds") {
		room := rapid.SliceOfN(rapid.Int64Range(8, 24), 2, 2).Draw(t, "room")
		cost := (room[0]+room[1])*scale + rapid.Int64Range(0, 3).Draw(t, "surcharge")
		m.Kinds = append(m.Kinds, Kind{Cost: cost, Max: MaxWeight, Least: make([]int, items), Most: most, Room: room})
	}
	return m
}

type remaining [7]int

// An outcome is a cost and a number of machines.
type outcome [2]int64

// exhaust packs what remains in every way, one machine after another.
func exhaust(m *Model, left remaining, known map[remaining]outcome) outcome {
	if best, ok := known[left]; ok {
		return best
	}
	best := outcome{Unbounded / 2, 0}
	for _, kind := range m.Kinds {
		var fill func(item int, rest remaining, room [2]int64)
		fill = func(item int, rest remaining, room [2]int64) {
			if item == len(m.Items) {
				if rest != left {
					o := exhaust(m, rest, known)
					if o = (outcome{o[0] + kind.Cost, o[1] + 1}); slices.Compare(o[:], best[:]) < 0 {
						best = o
					}
				}
				return
			}
			excluded := slices.ContainsFunc(m.Items[item].Excludes, func(other int) bool { return rest[other] < left[other] })
			for count := 0; count <= min(left[item], kind.Most[item]) && min(room[0], room[1]) >= 0 && (count == 0 || !excluded); count++ {
				fill(item+1, rest, room)
				rest[item]--
				room = [2]int64{room[0] - m.Items[item].Uses[0], room[1] - m.Items[item].Uses[1]}
			}
		}
		fill(0, left, [2]int64(kind.Room))
	}
	known[left] = best
	return best
}

func TestListedAndGeneratedPatternsBothReachTheOptimum(t *testing.T) {
	efforts := map[string]effort{
		"usual":          usualEffort,
		"never listing":  {columns: 1, diveEvery: 1 << 30},
		"listing midway": {laterListing: 60, polish: 3, columns: 2, diveEvery: 3},
	}
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		var all remaining
		for i, item := range m.Items {
			all[i] = item.Min
		}
		want := exhaust(m, all, map[remaining]outcome{{}: {}})
		for name, e := range efforts {
			s := newSearch(t.Context(), m, e)
			solution, err := s.run()
			if errors.Is(err, ErrInfeasible) && want[0] == Unbounded/2 {
				continue
			}
			if err != nil {
				t.Fatalf("%s: %v for %+v", name, err, m)
			}
			if got := (outcome{solution.Cost, s.machines.total(solution.Uses)}); got != want || !solution.Optimal {
				t.Fatalf("%s: got %v, optimal %v, want %v for %+v", name, got, solution.Optimal, want, m)
			}
		}
	})
}
