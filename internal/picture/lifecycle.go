package picture

import (
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

const (
	stateGap = 22
	// branchIndent sets a state off from its parent, unless it is the only child.
	branchIndent = 32
	noteHeight   = 20
)

// A stateCard is one state of a lifecycle, in its place.
type stateCard struct {
	box
	name  string
	notes []string
	// parent is nil for the root.
	parent *stateCard
}

// Lifecycle draws a component's tree of states, with what each needs and serves, to go inline as SVG does.
func Lifecycle(component *knowledgebase.Component) []byte {
	cards := placeStates(component, []*stateCard{{box: box{0, 0, columnWidth, headerHeight}, name: knowledgebase.Absent}})
	var c canvas
	c.begin(box{(columnWidth-leastWidth)/2 - margin, -margin, leastWidth + 2*margin, cards[len(cards)-1].bottom() + 2*margin},
		"The lifecycle of "+component.Title, strings.Join(each(cards[1:], (*stateCard).describe), "; "), "")
	for _, card := range cards {
		c.group(when(card.parent != nil, "lp-hue1"), card.describe(), func() { c.drawState(card, card.name == component.Goal) })
	}
	return c.end()
}

// placeStates adds, depth first, the states below the last card.
func placeStates(component *knowledgebase.Component, cards []*stateCard) []*stateCard {
	parent := cards[len(cards)-1]
	var children []knowledgebase.State
	for _, s := range component.States {
		if s.From == parent.name {
			children = append(children, s)
		}
	}
	x := min(parent.x+only(len(children) > 1, branchIndent), columnWidth/2)
	for _, s := range children {
		notes := append(each(s.Needs, func(name string) string { return "needs " + name }), each(s.Serves, func(name string) string { return "serves " + name })...)
		height := headerHeight + len(notes)*noteHeight + only(len(notes) > 0, padding)
		card := &stateCard{box{x, cards[len(cards)-1].bottom() + stateGap, columnWidth - x, height}, s.Name, notes, parent}
		cards = placeStates(component, append(cards, card))
	}
	return cards
}

func (s *stateCard) describe() string {
	if s.parent == nil {
		return s.name
	}
	return strings.Join(append([]string{s.name + ", after " + s.parent.name}, s.notes...), ", ")
}

func (c *canvas) drawState(s *stateCard, goal bool) {
	x, y := s.x+branchIndent, s.y+headerHeight/2
	c.rect("lp-card"+when(goal, " lp-goal")+when(s.parent == nil, " lp-new"), s.box, 10)
	c.mark("", s.x+branchIndent/2, y)
	c.text(strongFont, x, y, strongFont.fit(s.name, s.w-3*branchIndent))
	if goal {
		c.text(noteFont.with("lp-right"), s.right()-2*padding, y, "goal")
	}
	for i, note := range s.notes {
		verb, name, _ := strings.Cut(note, " ")
		line := s.y + headerHeight + i*noteHeight + padding
		c.text(noteFont, x, line, verb)
		c.text(nameFont, x+52, line, nameFont.fit(name, s.right()-x-60))
	}
	if s.parent == nil {
		return
	}
	stem := s.parent.x + branchIndent/2
	if s.x == s.parent.x {
		c.path("lp-wire", fmt.Sprintf("M%d %dV%d", stem, s.parent.bottom(), s.y-6))
		c.arrowhead(stem, s.y-1, 0, 1)
	} else {
		c.path("lp-wire", fmt.Sprintf("M%d %dV%dq0 7 7 7", stem, s.parent.bottom(), y-7))
		c.arrowhead(s.x-1, y, 1, 0)
	}
}
