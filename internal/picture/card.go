package picture

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/report"
)

const (
	headerHeight = 36
	chipHeight   = 26
	chipGap      = 4
	padding      = 6
	// labelIndent leaves room for a mark before a chip's label.
	labelIndent = 24
	sheetOffset = 5
	maxAbreast  = 3
)

// A frame is the place of a group: a card for each machine, side by side on a tray, or else one card
// for all of them, on a pile.
type frame struct {
	box
	cards []box
}

func frameOf(g *group, y int) frame {
	n, height := len(g.machines), headerHeight+len(g.rows)*(chipHeight+chipGap)+only(len(g.rows) > 0, padding-chipGap)
	if width := (columnWidth-padding)/n - padding; n > 1 && n <= maxAbreast && g.fits(width) {
		f := frame{box: box{0, y, columnWidth, height + 2*padding}}
		for i := range n {
			f.cards = append(f.cards, box{padding + i*(width+padding), y + padding, width, height})
		}
		return f
	}
	return frame{box{0, y, columnWidth, height + only(n > 1, 2*sheetOffset)}, []box{{0, y, columnWidth, height}}}
}

func only(condition bool, n int) int {
	if condition {
		return n
	}
	return 0
}

// fits reports whether cards of a width can name all their instances in full.
func (g *group) fits(width int) bool {
	return !slices.ContainsFunc(g.rows, func(r *row) bool {
		return slices.ContainsFunc(r.instances, func(i report.Instance) bool {
			return nameFont.width(i.Name) > width-2*padding-labelIndent
		})
	})
}

func (frame) chip(card box, row int) box {
	return box{card.x + padding, card.y + headerHeight + row*(chipHeight+chipGap), card.w - 2*padding, chipHeight}
}

func (d *drawing) drawGroup(g *group, f frame) {
	share := len(g.machines) / len(f.cards)
	if len(f.cards) > 1 {
		d.rect("lp-tray", f.box, 14)
	}
	for i, card := range f.cards {
		machines := g.machines[i*share : (i+1)*share]
		d.group("lp-machine", d.describeMachines(machines), func() { d.drawCard(machines, card) })
		for at, r := range g.rows {
			d.drawChip(&row{service: r.service, instances: r.instances[i*share : (i+1)*share]}, f.chip(card, at))
		}
	}
}

func (d *drawing) drawCard(machines []report.Machine, card box) {
	for sheet := min(len(machines)-1, 2); sheet > 0; sheet-- {
		d.rect("lp-card", box{card.x + 7*sheet, card.y + sheetOffset*sheet, card.w - 14*sheet, card.h}, 10)
	}
	isNew := d.MarkNew && !slices.ContainsFunc(machines, func(m report.Machine) bool { return !m.New })
	d.rect("lp-card"+when(isNew, " lp-new"), card, 10)

	x, y, end := card.x+padding+labelIndent, card.y+headerHeight/2+1, card.right()-2*padding
	var worst Live
	for _, m := range machines {
		worst = worst.after(d.MachineLive[m.Name].Phase, "")
	}
	if worst.Phase == "" || worst.Phase == Done {
		d.path("lp-icon", fmt.Sprintf("M%d %dh12v5h-12zm0 7h12v5h-12zm3 -4.5h.1m0 7h.1", x-18, y-6))
	} else {
		d.mark(worst.Phase, x-12, y)
	}
	if len(machines) > 1 {
		count := fmt.Sprint("× ", len(machines))
		width := strongFont.width(count) + 18
		badge := box{card.right() - padding - width, y - 12, width, 22}
		d.rect("lp-badge", badge, 11)
		d.text(strongFont.with("lp-inverse lp-centred"), badge.centre(), badge.middle()+1, count)
		end = badge.x - 8
	}
	name := strongFont.fit(machineNames(machines), (end-x)*2/3)
	d.text(strongFont, x, y, name)
	note, offer := d.machineNote(machines), offerLabel(machines)
	d.drawNote(end, y, end-x-strongFont.width(name)-8, dotted(note, offer), dotted(note, machines[0].Offer), note)
}

// drawNote writes, up to x, the first wording that there is room for.
func (d *drawing) drawNote(x, y, room int, wordings ...string) {
	if at := slices.IndexFunc(wordings, func(s string) bool { return noteFont.width(s) <= room }); at >= 0 {
		d.text(noteFont.with("lp-right"), x, y, wordings[at])
	}
}

func (d *drawing) drawChip(r *row, chip box) {
	var worst Live
	counts, isNew := map[Phase]int{}, false
	for _, i := range r.instances {
		phase := d.Live[i.Name].Phase
		worst, isNew = worst.after(phase, ""), isNew || d.MarkNew && i.New
		counts[phase]++
	}
	if worst.Phase == Waiting && counts[Done] > 0 {
		worst.Phase = Working
	}
	words := d.describeLive(r.instances)
	d.group(d.hue(r.service), dotted(r.label(), words), func() {
		d.rect("lp-chip"+when(worst.Phase != "", " lp-chip-"+string(worst.Phase))+when(isNew, " lp-new"), chip, 6)
		d.mark(worst.Phase, chip.x+labelIndent/2, chip.middle())
		end := chip.right() - padding
		if len(counts) > 1 {
			end, words = d.drawCounts(counts, end, chip.middle()), ""
		}
		label := nameFont.fit(r.label(), end+padding-chip.x-labelIndent)
		d.text(nameFont, chip.x+labelIndent, chip.middle(), label)
		brief := when(len(counts) == 1, string(worst.Phase))
		d.drawNote(end, chip.middle(), end-chip.x-labelIndent-nameFont.width(label)-4, words, brief)
	})
}

// drawCounts says how many instances are in each phase, leftwards from x, and returns where it ended.
func (d *drawing) drawCounts(counts map[Phase]int, x, y int) int {
	for _, phase := range []Phase{Failed, Waiting, Working, Done} {
		if counts[phase] > 0 {
			count := fmt.Sprint(counts[phase])
			d.text(noteFont.with("lp-right"), x, y, count)
			x -= noteFont.width(count) + 11
			d.mark(phase, x, y)
			x -= 16
		}
	}
	return x
}
