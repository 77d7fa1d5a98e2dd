package picture

import (
	"fmt"
	"slices"
	"strings"
)

// Groups stand one under another in a column. Arrows keep to lanes on either side of it, which is
// why none crosses a card.
const (
	columnWidth = 330
	// leastWidth keeps a picture with few arrows at the scale of one with more.
	leastWidth = 400
	margin     = 10
	groupGap   = 20
	pillHeight = 30
	publicGap  = 28
	lineHeight = 24
)

// SVG draws a deployment, to go inline in a page that has CSS. It has no style and no id of its own.
func SVG(in Input) []byte { return draw(in, "") }

// Standalone draws a deployment as an SVG file.
func Standalone(in Input) []byte { return draw(in, fileCSS) }

// A drawing is a model with a place for everything.
type drawing struct {
	canvas
	*model
	pill   box
	frames []frame
	// anchors are, by row, where arrows start and end.
	anchors []box
	// services are in the order in which they take their colours.
	services []string
}

func draw(in Input, style string) []byte {
	d := &drawing{model: gather(in)}
	height := d.place()
	trunks := d.route()
	left, right := reach(trunks, leftSide), reach(trunks, rightSide)
	spare := max(leastWidth-left-columnWidth-right, 0) / 2
	left, right = left+spare, right+spare
	lines := d.lines()
	d.begin(box{-left - margin, -margin, left + columnWidth + right + 2*margin, height + lineHeight + 2*margin},
		lines[0], strings.Join(each(lines[1:], func(s string) string { return strings.TrimLeft(s, " •") }), "; "), style)
	d.drawPublic()
	for i, g := range d.groups {
		d.drawGroup(g, d.frames[i])
	}
	for _, t := range trunks {
		d.drawTrunk(t)
	}
	caption := noteFont.with("lp-centred" + when(d.Simulated, " lp-caution"))
	d.text(caption, columnWidth/2, height+lineHeight/2, d.caption())
	return d.end()
}

// caption is the heading, whose title gives way if all of it does not fit.
func (d *drawing) caption() string {
	rest := strings.TrimPrefix(d.heading(), d.Title)
	return noteFont.fit(d.Title, leastWidth-noteFont.width(rest)) + rest
}

// place returns the height that it took.
func (d *drawing) place() int {
	y := 0
	if len(d.public) > 0 {
		width := min(nameFont.width(d.publicLabel())+48, columnWidth)
		d.pill = box{(columnWidth - width) / 2, 0, width, pillHeight}
		y = pillHeight + publicGap
	}
	for _, g := range d.groups {
		f := frameOf(g, y)
		for i, r := range g.rows {
			d.anchors = append(d.anchors, box{0, f.chip(f.cards[0], i).y, columnWidth, chipHeight})
			d.services = appendNew(d.services, r.service)
		}
		d.frames, y = append(d.frames, f), f.bottom()+groupGap
	}
	return max(y-groupGap/2, 0)
}

func (d *drawing) hue(service string) string {
	return fmt.Sprint("lp-hue", slices.Index(d.services, service)%hues)
}

// enteredFromTop reports whether one straight arrow says all that is public.
func (d *drawing) enteredFromTop() bool { return len(d.public) == 1 && d.public[0].index == 0 }

func (d *drawing) drawPublic() {
	if len(d.public) == 0 {
		return
	}
	d.group(d.hue(d.public[0].service), d.publicLabel(), func() {
		x, y := d.pill.x+18, d.pill.middle()
		d.rect("lp-card", d.pill, pillHeight/2)
		d.circle("lp-icon", x, y, 7)
		d.path("lp-icon", fmt.Sprintf("M%d %dh14m-7 -7q-6 7 0 14q6 -7 0 -14", x-7, y))
		d.text(nameFont.with("lp-centred"), d.pill.centre()+9, y, nameFont.fit(d.publicLabel(), d.pill.w-48))
		if d.enteredFromTop() {
			d.path("lp-wire", fmt.Sprintf("M%d %dV%d", d.pill.centre(), d.pill.bottom(), d.frames[0].y-6))
			d.arrowhead(d.pill.centre(), d.frames[0].y-1, 0, 1)
		}
	})
}
