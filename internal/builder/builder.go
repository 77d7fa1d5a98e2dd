// Package builder turns answers into a design. It is a pure function, so a front end only has to
// keep the answers, and going back is dropping one.
package builder

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// Facts is a snapshot of the world outside the design.
type Facts struct {
	// Targets lists where machines can come from, the preferred first.
	Targets []Target
	// Taken lists the names of the deployments that exist.
	Taken []string
	// Unclear, if set, returns the next question about a target's settings, or nil. The question's
	// id is the setting's key.
	Unclear func(design.Target) *design.Question
}

// A Target is one place to deploy.
type Target struct {
	Kind, Summary string
	// Obstacle says why it cannot be used from here, or is empty.
	Obstacle string
	// Fallback marks a target that is always possible, and so is no reason to ask.
	Fallback bool
}

// Input is all that a dialogue depends on.
type Input struct {
	Catalog *knowledgebase.Catalog
	Facts   Facts
	// Start is a partial design, or nil. What it settles is not asked.
	Start *design.Design
	// Revisit asks what Start settles too, with its values as the defaults.
	Revisit bool
	// Answers are keyed by question id. One that no longer fits its question counts as not given.
	Answers map[string]string
}

// Output is where a dialogue stands.
type Output struct {
	// Answered lists the questions that have their answer, in order.
	Answered []design.Question
	// Next is the first question without an answer, or nil if the design is finished.
	Next *design.Question
	// Design takes the default for each question that has no answer yet.
	Design *design.Design
}

// Build runs the dialogue as far as the answers go.
func Build(in Input) Output {
	d := &dialogue{Input: in, asked: map[string]bool{}}
	d.Design = clone(in.Start)
	d.askFront()
	d.askServices()
	d.askPlacement()
	d.askTarget()
	d.askProduction()
	d.askName()
	return d.Output
}

type dialogue struct {
	Input
	Output
	asked map[string]bool
}

// ask returns the question's answer, or its default if the dialogue has not come that far.
func (d *dialogue) ask(q design.Question) string {
	if given, found := d.Answers[q.ID]; found {
		if answer, err := q.Accept(given); err == nil {
			if d.Next == nil {
				d.Answered = append(d.Answered, q)
			}
			return answer
		}
	}
	if d.Next == nil {
		d.Next = &q
	}
	return q.Default
}

// once reports whether this is the first time that the subject comes up.
func (d *dialogue) once(subject string) bool {
	first := !d.asked[subject]
	d.asked[subject] = true
	return first
}

// resolve returns the topology so far. What it cannot resolve is what remains to be asked, and
// other faults of a starting design are reported when it is planned.
func (d *dialogue) resolve() *topology.Topology {
	t, _ := topology.Resolve(d.Catalog, d.Design)
	return t
}

func clone(d *design.Design) *design.Design {
	if d == nil {
		return &design.Design{}
	}
	c := *d
	c.Source = nil
	c.Services = slices.Clone(d.Services)
	for i := range c.Services {
		c.Services[i].Use = slices.Clone(c.Services[i].Use)
		c.Services[i].Set = slices.Clone(c.Services[i].Set)
	}
	c.Apart, c.Together = slices.Clone(d.Apart), slices.Clone(d.Together)
	return &c
}
