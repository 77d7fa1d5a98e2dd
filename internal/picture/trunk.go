package picture

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	firstLane = 20
	laneWidth = 19
	bend      = 9
)

// A side is the direction from the column to a lane.
type side int

const (
	leftSide  side = -1
	rightSide side = 1
)

// A trunk draws a bundle as one line along a lane, with a tap for each row that it joins.
type trunk struct {
	service, port string
	// taps go from top to bottom.
	taps []*tap
	side side
	lane int
}

// A tap joins a row to a trunk.
type tap struct {
	anchor   int
	provides bool
	// up and down say which ways its bindings run along the trunk.
	up, down bool
	y        int
}

func (t *trunk) first() int { return t.taps[0].anchor }
func (t *trunk) last() int  { return t.taps[len(t.taps)-1].anchor }

// publicAnchor stands for the pill, which is above every row.
const publicAnchor = -1

func (d *drawing) anchor(i int) box {
	if i == publicAnchor {
		return d.pill
	}
	return d.anchors[i]
}

func (t *trunk) join(from, to int) {
	for _, end := range []tap{{anchor: from, up: to < from, down: to > from}, {anchor: to, provides: true, up: from < to, down: from > to}} {
		at := slices.IndexFunc(t.taps, func(known *tap) bool { return known.anchor == end.anchor && known.provides == end.provides })
		if at < 0 {
			t.taps = append(t.taps, &end)
		} else {
			t.taps[at].up, t.taps[at].down = t.taps[at].up || end.up, t.taps[at].down || end.down
		}
	}
}

// route gives each bundle a lane. Short trunks choose first, so that long ones go round them.
func (d *drawing) route() []*trunk {
	var trunks []*trunk
	if len(d.public) > 0 && !d.enteredFromTop() {
		trunks = append(trunks, &trunk{service: d.public[0].service})
		for _, r := range d.public {
			trunks[0].join(publicAnchor, r.index)
		}
	}
	for _, b := range d.bundles {
		t := &trunk{service: b.service, port: b.port}
		for _, l := range b.links {
			t.join(l.from.index, l.to.index)
		}
		trunks = append(trunks, t)
	}
	for _, t := range trunks {
		slices.SortStableFunc(t.taps, func(a, b *tap) int { return a.anchor - b.anchor })
	}
	slices.SortStableFunc(trunks, func(a, b *trunk) int { return a.last() - a.first() - b.last() + b.first() })
	for i, t := range trunks {
		leftLane, leftCrossings := t.try(leftSide, trunks[:i])
		rightLane, rightCrossings := t.try(rightSide, trunks[:i])
		t.side, t.lane = leftSide, leftLane
		if cmp.Or(rightCrossings-leftCrossings, rightLane-leftLane) < 0 {
			t.side, t.lane = rightSide, rightLane
		}
	}
	d.spread(trunks)
	return trunks
}

// try returns the innermost lane that is free on a side, and how many lines would cross there.
func (t *trunk) try(s side, placed []*trunk) (lane, crossings int) {
	beside := slices.DeleteFunc(slices.Clone(placed), func(other *trunk) bool {
		return other.side != s || other.last() < t.first() || other.first() > t.last()
	})
	for slices.ContainsFunc(beside, func(other *trunk) bool { return other.lane == lane }) {
		lane++
	}
	for _, other := range beside {
		inner, outer := other, t
		if other.lane > lane {
			inner, outer = t, other
		}
		for _, p := range outer.taps {
			if inner.first() < p.anchor && p.anchor < inner.last() {
				crossings++
			}
		}
	}
	return lane, crossings
}

// spread sets apart the taps that meet one side of one row.
func (d *drawing) spread(trunks []*trunk) {
	type edge struct {
		anchor int
		side   side
	}
	meeting := map[edge][]*tap{}
	for _, t := range trunks {
		for _, p := range t.taps {
			e := edge{p.anchor, t.side}
			if p.up {
				meeting[e] = append(meeting[e], p)
			} else {
				meeting[e] = slices.Insert(meeting[e], 0, p)
			}
		}
	}
	for e, taps := range meeting {
		row := d.anchor(e.anchor)
		for i, p := range taps {
			p.y = row.y + row.h*(2*i+1)/(2*len(taps))
		}
	}
}

// reach is the width that the lanes of one side take, with their labels.
func reach(trunks []*trunk, s side) int {
	width := 0
	for _, t := range trunks {
		if t.side == s {
			width = max(width, firstLane+t.lane*laneWidth+portFont.size)
		}
	}
	return width
}

func (s side) edgeOf(b box) int {
	if s == leftSide {
		return b.x
	}
	return b.right()
}

func (d *drawing) drawTrunk(t *trunk) {
	out := int(t.side)
	x := t.side.edgeOf(box{w: columnWidth}) + out*(firstLane+t.lane*laneWidth)
	top, bottom := t.taps[0].y, t.taps[len(t.taps)-1].y
	d.group(d.hue(t.service), dotted(t.service, t.port), func() {
		wire := fmt.Sprintf("M%d %dV%d", x, top+bend, bottom-bend)
		for _, p := range t.taps {
			edge := t.side.edgeOf(d.anchor(p.anchor))
			start := edge + only(p.provides, 6*out)
			branch := fmt.Sprintf("M%d %dH%dq%d 0 %[4]d ", start, p.y, x-out*bend, out*bend)
			wire += when(p.up, fmt.Sprint(branch, -bend)) + when(p.down, fmt.Sprint(branch, bend))
			if p.provides {
				d.arrowhead(edge+out, p.y, -out, 0)
			} else {
				d.circle("lp-solid", edge, p.y, 3)
			}
		}
		d.path("lp-wire", wire)
		d.drawPort(t, x+out*9)
	})
}

// drawPort names a trunk beside its longest stretch between taps.
func (d *drawing) drawPort(t *trunk, x int) {
	var top, length int
	for i, p := range t.taps[1:] {
		if stretch := p.y - t.taps[i].y; stretch > length {
			top, length = t.taps[i].y, stretch
		}
	}
	d.uprightText(portFont, x, top+length/2, portFont.fit(t.port, length+lineHeight))
}
