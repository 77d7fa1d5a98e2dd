package packing

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
)

// A filler walks the patterns of one kind whose reduced cost is below a threshold. It decides
// one item after another, and turns back where even a fractional filling would not get below.
type filler struct {
	*Model
	ctx    context.Context
	prices *prices
	// order lists the items in the order of decision, and depth is its inverse.
	order, depth []int
	// checksAt lists, by depth, the checks whose last item is decided there.
	checksAt [][]int
	// byYield lists, for each resource, the items with a positive price, best per unit first.
	byYield [][]int

	kind     int
	most     []int
	counts   []int
	room     []int64
	excluded []int // by item, how many of the items held exclude it
	bonuses  []bonus
	extras   []pricedExtra

	// below is the threshold, which found may lower.
	below int64
	found func(reducedCost int64)
	// steps is the work left. The walk is incomplete if it falls below zero.
	steps int
	// walked counts the steps of all walks.
	walked int
}

func newFiller(ctx context.Context, m *Model) *filler {
	n := len(m.Items)
	f := &filler{
		Model: m, ctx: ctx, order: make([]int, n), depth: make([]int, n), checksAt: make([][]int, n),
		most: make([]int, n), counts: make([]int, n), excluded: make([]int, n),
	}
	if n > 0 {
		f.byYield = make([][]int, len(m.Items[0].Uses))
	}
	return f
}

// setPrices orders the items: dearest first, since they move the bound most.
func (f *filler) setPrices(p *prices) {
	f.prices = p
	for item := range f.order {
		f.order[item] = item
	}
	slices.SortStableFunc(f.order, func(a, b int) int { return cmp.Compare(p.perItem[b], p.perItem[a]) })
	gainful := 0
	for depth, item := range f.order {
		f.depth[item], f.checksAt[depth] = depth, f.checksAt[depth][:0]
		if p.perItem[item] > 0 {
			gainful++
		}
	}
	for c, check := range f.Checks {
		last := 0
		for _, item := range check.Items {
			last = max(last, f.depth[item])
		}
		f.checksAt[last] = append(f.checksAt[last], c)
	}
	for r := range f.byYield {
		f.byYield[r] = append(f.byYield[r][:0], f.order[:gainful]...)
		slices.SortStableFunc(f.byYield[r], func(a, b int) int {
			return compareProducts(p.perItem[b], f.Items[a].Uses[r], p.perItem[a], f.Items[b].Uses[r])
		})
	}
}

// walk calls found for each pattern of the kind, within most, that is below the threshold.
func (f *filler) walk(kind int, most []int) {
	k := &f.Kinds[kind]
	f.kind, f.room = kind, append(f.room[:0], k.Room...)
	copy(f.counts, k.Least)
	clear(f.excluded)
	cost := f.prices.perKind[kind]
	for item, least := range k.Least {
		f.most[item] = min(k.Most[item], most[item])
		if least > f.most[item] || least > 0 && f.excluded[item] > 0 {
			return
		}
		if least > 0 {
			f.exclude(item, 1)
			cost -= f.prices.perItem[item] * int64(least)
		}
	}
	f.bonuses = f.bonuses[:0]
	for _, b := range f.prices.bonuses {
		if c := b.form.PerKind[kind]; c != 0 {
			f.bonuses = append(f.bonuses, bonus{b.form, b.price * c})
		}
	}
	f.setExtras()
	if f.promising(0, cost) {
		f.decide(0, cost)
	}
}

// decide tries each count of the item at a depth. The cost leaves out the bonuses.
func (f *filler) decide(depth int, cost int64) {
	f.step()
	if depth == len(f.order) {
		if slices.Max(f.counts) > 0 {
			f.found(cost - f.bestBonus(depth))
		}
		return
	}
	item := f.order[depth]
	price, spare := f.prices.perItem[item], f.spare(item)
	for i := 0; i <= spare && f.steps >= 0; i++ {
		extra := i
		if price > 0 {
			extra = spare - i
		}
		f.add(item, extra)
		next := cost - price*int64(extra)
		promising := f.allowed(depth) && f.promising(depth+1, next)
		if promising {
			f.decide(depth+1, next)
		}
		f.add(item, -extra)
		if !promising && spare-i > 1 && !f.restPromising(depth, cost, extra) {
			return
		}
	}
}

// restPromising bounds at once all the counts that decide would try after extra.
func (f *filler) restPromising(depth int, cost int64, extra int) bool {
	f.step()
	item := f.order[depth]
	if price := f.prices.perItem[item]; price <= 0 {
		f.add(item, extra+1)
		defer f.add(item, -extra-1)
		return f.promising(depth, cost-price*int64(extra+1))
	}
	most := f.most[item]
	defer func() { f.most[item] = most }()
	f.most[item] = f.counts[item] + extra - 1
	return f.promising(depth, cost)
}

func (f *filler) step() {
	f.walked++
	if f.steps--; f.walked%1024 == 0 && f.ctx.Err() != nil {
		f.steps = -1
	}
}

// spare is how many more of an item the machine can take.
func (f *filler) spare(item int) int {
	if f.excluded[item] > 0 {
		return 0
	}
	spare := int64(f.most[item] - f.counts[item])
	for r, use := range f.Items[item].Uses {
		if use > f.room[r] {
			return 0
		}
		if use*spare > f.room[r] {
			spare = f.room[r] / use
		}
	}
	return int(spare)
}

func (f *filler) add(item, count int) {
	if count == 0 {
		return
	}
	before := f.counts[item]
	f.counts[item] += count
	for r, use := range f.Items[item].Uses {
		f.room[r] -= use * int64(count)
	}
	if change := min(f.counts[item], 1) - min(before, 1); change != 0 {
		f.exclude(item, change)
	}
}

func (f *filler) exclude(item, change int) {
	for _, other := range f.Items[item].Excludes {
		f.excluded[other] += change
	}
}

func (f *filler) allowed(depth int) bool {
	for _, c := range f.checksAt[depth] {
		check := &f.Checks[c]
		if (check.PerKind == nil || check.PerKind[f.kind] != 0) && !check.Allows(f.counts, f.Kinds[f.kind].Least) {
			return false
		}
	}
	return true
}

// promising reports whether the items from a depth on might bring the cost below the threshold.
func (f *filler) promising(depth int, cost int64) bool {
	cost -= f.bestBonus(depth)
	if cost < f.below {
		return true
	}
	for r := range f.byYield {
		if cost-f.bestGain(depth, r) >= f.below {
			return false
		}
	}
	return true
}

// bestGain bounds the worth of the undecided items that fit in what is left of one resource.
func (f *filler) bestGain(depth, r int) int64 {
	var gain int64
	room := f.room[r]
	for _, item := range f.byYield[r] {
		if f.depth[item] < depth {
			continue
		}
		spare, use, price := int64(f.spare(item)), f.Items[item].Uses[r], f.prices.perItem[item]
		if use*spare > room {
			high, low := bits.Mul64(uint64(price), uint64(room))
			share, _ := bits.Div64(high, low, uint64(use))
			return gain + int64(share)
		}
		gain, room = gain+price*spare, room-use*spare
	}
	return gain
}

// bestBonus adds up the bonuses that are earned, and the positive ones that still may be.
func (f *filler) bestBonus(depth int) int64 {
	sum := f.bestExtras(depth)
next:
	for _, b := range f.bonuses {
		for _, need := range b.form.Floor {
			missing := need.Count - f.counts[need.Item]
			if missing > 0 && (b.price < 0 || f.depth[need.Item] < depth || missing > f.spare(need.Item)) {
				continue next
			}
		}
		sum += b.price
	}
	return sum
}

// compareProducts compares a*b with c*d, none negative, without overflow.
func compareProducts(a, b, c, d int64) int {
	leftHigh, leftLow := bits.Mul64(uint64(a), uint64(b))
	rightHigh, rightLow := bits.Mul64(uint64(c), uint64(d))
	return cmp.Or(cmp.Compare(leftHigh, rightHigh), cmp.Compare(leftLow, rightLow))
}
