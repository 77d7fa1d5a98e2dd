package packing

import "slices"

// plain reports whether the kind's machines start empty and may all be left out.
func (k *Kind) plain() bool {
	return k.Min == 0 && !slices.ContainsFunc(k.Least, func(least int) bool { return least > 0 })
}

// Covers reports whether k can hold whatever other can, both starting empty.
func (k *Kind) Covers(other *Kind) bool {
	if k.Group != other.Group {
		return false
	}
	for r, room := range other.Room {
		if room > k.Room[r] {
			return false
		}
	}
	for item, most := range other.Most {
		if most > k.Most[item] {
			return false
		}
	}
	return true
}

// findRivals lists, for each kind, the kinds that never run out and are preferred to it:
// cheaper, or as cheap and earlier.
func (s *search) findRivals() {
	s.rivals = make([][]int, len(s.Kinds))
	endless := map[int][]int{}
	for _, kind := range s.byCost {
		if k := &s.Kinds[kind]; k.plain() {
			s.rivals[kind] = endless[k.Group]
			if k.Max >= s.Machines {
				endless[k.Group] = append(endless[k.Group], kind)
			}
		}
	}
}

// outbid reports whether a rival of the kind holds the same counts, which leave the given room.
func (s *search) outbid(kind int, counts []int, room []int64) bool {
next:
	for _, rival := range slices.Backward(s.rivals[kind]) {
		k := &s.Kinds[rival]
		for r, left := range room {
			if s.Kinds[kind].Room[r]-left > k.Room[r] {
				continue next
			}
		}
		for item, count := range counts {
			if count > k.Most[item] {
				continue next
			}
		}
		return true
	}
	return false
}
