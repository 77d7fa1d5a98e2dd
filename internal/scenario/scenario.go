// Package scenario holds what a scheduling policy is checked against: workers, functions and
// properties. A scenario file gives all three; a design leaves the workers to its machines.
package scenario

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// DefaultTag is the tag of a function that has none.
const DefaultTag = "default"

// A Scenario is a cluster, and what must be true of it.
type Scenario struct {
	Workers     []Worker
	Functions   []Function
	Controllers []Controller
	Initial     []Running
	Properties  []Property
	// Vacant are labels that a condition may name though no worker has them.
	Vacant []string
}

// A Worker is one worker, or with a Count those called NAME-1 to NAME-COUNT.
type Worker struct {
	Name            string
	Count, Capacity int
	Labels          []string
}

// Size is the number of workers that the entry stands for.
func (w *Worker) Size() int { return max(w.Count, 1) }

// Member returns the name of one of them, counting from 0.
func (w *Worker) Member(i int) string {
	if w.Count == 0 {
		return w.Name
	}
	return w.Name + "-" + strconv.Itoa(i+1)
}

// A Function is something that can be scheduled any number of times.
type Function struct {
	Name, Tag string
	Size      int
}

// A Controller is in the zone of the workers that have Zone as a label.
type Controller struct{ Name, Zone string }

// Running is instances that a worker holds at the start.
type Running struct {
	Worker, Function Name
	Count            int
}

// A Name is a reference, with the place where it was written.
type Name struct {
	Text string
	At   diag.Position
}

// A Property says that a condition can be reached, or that it never is.
type Property struct {
	Name      string
	Never     bool
	Condition Condition
	At        diag.Position
}

// Claim is the key that introduces the condition.
func (p *Property) Claim() string {
	if p.Never {
		return "never"
	}
	return "can"
}

// A Kind is the key that a condition is written with.
type Kind string

// The kinds of condition.
const (
	Runs     Kind = "runs"
	Together Kind = "together"
	Spread   Kind = "spread"
	Blocked  Kind = "blocked"
	All      Kind = "all"
	Any      Kind = "any"
	Not      Kind = "not"
)

// A Condition is true or false of the cluster at one moment.
type Condition struct {
	Kind Kind
	// Subjects are tags, or for Blocked a function.
	Subjects []Name
	// On and NotOn narrow the workers of Runs. A nil On is all of them.
	On, NotOn []Name
	// Min counts the instances of Runs, or the workers of Spread.
	Min   int
	Parts []Condition
}

// Walk visits the condition and all that it is made of.
func (c *Condition) Walk(visit func(*Condition)) {
	visit(c)
	for i := range c.Parts {
		c.Parts[i].Walk(visit)
	}
}

// Has tells whether the condition or a part of it is of a kind.
func (c *Condition) Has(kind Kind) bool {
	found := false
	c.Walk(func(part *Condition) { found = found || part.Kind == kind })
	return found
}

// Tags lists the functions' tags, each once.
func (s *Scenario) Tags() []string {
	var tags []string
	for _, f := range s.Functions {
		if !slices.Contains(tags, f.Tag) {
			tags = append(tags, f.Tag)
		}
	}
	return tags
}

// Unmatched lists the Vacant labels that the properties name, and that no worker has.
func (s *Scenario) Unmatched() (names []Name) {
	if len(s.Vacant) == 0 {
		return nil
	}
	d := s.Directory()
	for _, p := range s.Properties {
		p.Condition.Walk(func(c *Condition) {
			for _, name := range slices.Concat(c.On, c.NotOn) {
				if d.Find(name.Text) == nil {
					names = append(names, name)
				}
			}
		})
	}
	return names
}

// Texts returns names without their places.
func Texts(names []Name) []string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = name.Text
	}
	return texts
}

// A Selection is all the workers of one entry of Scenario.Workers, or only its Member.
type Selection struct{ Entry, Member int }

// Whole is the Member of a Selection that takes them all.
const Whole = -1

// A Directory finds workers by name and by label. Its answers are in the scenario's order.
type Directory struct {
	workers         []Worker
	named, labelled map[string][]Selection
}

// Directory indexes the workers.
func (s *Scenario) Directory() *Directory {
	d := &Directory{workers: s.Workers, named: map[string][]Selection{}, labelled: map[string][]Selection{}}
	for i, w := range s.Workers {
		add := func(index map[string][]Selection, keys ...string) {
			for _, key := range keys {
				if known := index[key]; len(known) == 0 || known[len(known)-1].Entry != i {
					index[key] = append(known, Selection{i, Whole})
				}
			}
		}
		add(d.named, w.Name)
		add(d.labelled, w.Labels...)
	}
	return d
}

// Named returns the workers that go by a name.
func (d *Directory) Named(name string) []Selection {
	if found := d.named[name]; found != nil {
		return found
	}
	return d.member(name)
}

func (d *Directory) member(name string) []Selection {
	dash := strings.LastIndexByte(name, '-')
	number, err := strconv.Atoi(name[dash+1:])
	if dash < 0 || err != nil || number < 1 {
		return nil
	}
	for _, s := range d.named[name[:dash]] {
		if w := &d.workers[s.Entry]; number <= w.Count && w.Member(number-1) == name {
			return []Selection{{s.Entry, number - 1}}
		}
	}
	return nil
}

// Labelled returns the workers that have a label.
func (d *Directory) Labelled(label string) []Selection { return d.labelled[label] }

// Find returns the workers of that name, or failing that of that label.
func (d *Directory) Find(name string) []Selection {
	if found := d.Named(name); found != nil {
		return found
	}
	return d.Labelled(name)
}

// Names lists the names, but not those of each member of a counted entry.
func (d *Directory) Names() []string { return slices.Sorted(maps.Keys(d.named)) }

// Labels lists the labels.
func (d *Directory) Labels() []string { return slices.Sorted(maps.Keys(d.labelled)) }
