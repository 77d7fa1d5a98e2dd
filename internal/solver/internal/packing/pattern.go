package packing

// A Part is a number of one item.
type Part struct {
	Item, Count int
}

// A Pattern is what one machine of a kind holds.
type Pattern struct {
	Kind int
	// Parts are in order of item.
	Parts []Part
	// mask has a bit for each item held, modulo 64.
	mask     uint64
	readings []reading
}

func newPattern(kind int, counts []int) *Pattern {
	held := 0
	for _, count := range counts {
		held += min(count, 1)
	}
	p := &Pattern{Kind: kind, Parts: make([]Part, 0, held)}
	for item, count := range counts {
		if count > 0 {
			p.Parts = append(p.Parts, Part{item, count})
			p.mask |= 1 << (item % 64)
		}
	}
	return p
}

func (p *Pattern) covers(floor []Part) bool {
	for _, need := range floor {
		if p.mask&(1<<(need.Item%64)) == 0 {
			return false
		}
	}
	rest := p.Parts
	for _, need := range floor {
		for len(rest) > 0 && rest[0].Item < need.Item {
			rest = rest[1:]
		}
		if len(rest) == 0 || rest[0].Item != need.Item || rest[0].Count < need.Count {
			return false
		}
	}
	return true
}

// within reports whether the pattern holds no more of each item than most.
func (p *Pattern) within(most []int) bool {
	for _, part := range p.Parts {
		if part.Count > most[part.Item] {
			return false
		}
	}
	return true
}
