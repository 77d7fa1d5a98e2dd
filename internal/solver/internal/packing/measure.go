package packing

// A Measure is any function of the counts on one machine.
type Measure struct {
	// Value reads only the counts of Items, out of Width.
	Items []int
	Width int
	Value func(counts []int) int64
	// Low and High bound the value.
	Low, High int64
	// Rising means that one more item never lowers it.
	Rising bool
}

// An Extra adds a multiple of a measure for each machine.
type Extra struct {
	Measure *Measure
	PerKind []int64
}

// A reading is a measure's value for one pattern.
type reading struct {
	measure *Measure
	value   int64
}

func (p *Pattern) read(m *Measure) int64 {
	for _, r := range p.readings {
		if r.measure == m {
			return r.value
		}
	}
	counts := make([]int, m.Width)
	for _, part := range p.Parts {
		counts[part.Item] = part.Count
	}
	value := m.Value(counts)
	p.readings = append(p.readings, reading{m, value})
	return value
}

// A pricedExtra is an extra in a row that has a price.
type pricedExtra struct {
	Extra
	price int64
	// known is the depth from which a filler has decided all the items of the measure.
	known int
}

// bestExtras adds up the worth of the measures that are known, and the most that the others may be worth.
func (f *filler) bestExtras(depth int) int64 {
	var sum int64
	for i := range f.extras {
		switch e := &f.extras[i]; {
		case depth >= e.known || e.price < 0 && e.Measure.Rising:
			sum += e.price * e.Measure.Value(f.counts)
		case e.price < 0:
			sum += e.price * e.Measure.Low
		default:
			sum += e.price * e.Measure.High
		}
	}
	return sum
}

func (f *filler) setExtras() {
	f.extras = f.extras[:0]
	for _, e := range f.prices.extras {
		if e.price *= e.PerKind[f.kind]; e.price == 0 {
			continue
		}
		for _, item := range e.Measure.Items {
			e.known = max(e.known, f.depth[item]+1)
		}
		f.extras = append(f.extras, e)
	}
}
