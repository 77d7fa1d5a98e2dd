// Package export writes a script for other tools: planners that read PDDL, and Kubernetes.
package export

import (
	_ "embed" // for the domain
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

//go:embed domain.pddl
var domain string

// validity is written out wherever it is needed, as few numeric planners take derived predicates.
const validity = `(and (serves $3 $1) (part_of $4 $3) (lists $4 $2)
          (<= (+ (load $2) (size $1)) (max_load $4 $2))
          (< (instances $2) (max_instances $4))
          (forall (?u - tag) (and (imply (needs $3 ?u) (> (present ?u $2) 0))
                                  (imply (avoids $3 ?u) (= (present ?u $2) 0)))))`

var validMacro = lazy.Regexp(`VALID\((\S+) (\S+) (\S+) (\?\w+)\)`)

func expand(text string) string { return validMacro().ReplaceAllString(text, validity) }

// Domain returns the PDDL domain.
func Domain() string { return expand(domain) }

// maxFacts bounds a problem, in which every worker is written out.
const maxFacts = 2_000_000

// Problems writes a problem for each property. It has a plan if the condition can be reached.
func Problems(m *model.Model) ([]string, error) {
	if facts := m.Size() * (len(m.Functions) + len(m.Tags) + 2*len(m.Groups) + 4) * len(m.Scenario.Properties); facts > maxFacts {
		return nil, diag.Error(diag.Position{File: m.Script.File},
			fmt.Sprintf("with %d workers, the problems would have more facts than the limit of %d", m.Size(), maxFacts), "export a scenario with fewer workers")
	}
	p := newProblem(m)
	world := p.objects() + p.facts()
	var problems []string
	for _, property := range m.Scenario.Properties {
		meaning := "holds if there is a plan"
		if property.Never {
			meaning = "holds if there is no plan"
		}
		if len(m.Controllers) > 0 && property.Condition.Has(scenario.Blocked) {
			meaning += ", as long as every controller is up"
		}
		goal := m.Formula(&property.Condition)
		problems = append(problems, fmt.Sprintf("; %q %s.\n(define (problem %s)\n  (:domain app)\n%s  (:goal %s))\n",
			property.Name, meaning, Identifier("check_"+property.Name), world, p.goal(&goal)))
	}
	return problems, nil
}

type problem struct {
	*model.Model
	out                              strings.Builder
	members                          []model.Worker
	workers, functions, tags, blocks []string
	groups                           []string
}

var notInNames = lazy.Regexp(`[^a-z0-9_-]+`)

// Identifier turns any text into a name that PDDL and file systems take.
func Identifier(text string) string {
	name := notInNames().ReplaceAllString(strings.ToLower(text), "_")
	if name == "" || name[0] < 'a' {
		name = "x" + name
	}
	return name[:min(len(name), 64)]
}

func newProblem(m *model.Model) *problem {
	p := &problem{Model: m}
	taken := map[string]bool{}
	for _, word := range strings.FieldsFunc(Domain()+" object either number at over start end all", func(r rune) bool { return strings.ContainsRune(" \n()", r) }) {
		taken[strings.ToLower(word)] = true
	}
	name := func(text string) string {
		unique := Identifier(text)
		for n := 2; taken[unique]; n++ {
			unique = fmt.Sprintf("%s_%d", Identifier(text), n)
		}
		taken[unique] = true
		return unique
	}
	for _, f := range m.Functions {
		p.functions = append(p.functions, name(f.Name))
	}
	for pool := range m.Pools {
		for i := range m.Pools[pool].Count {
			w := model.Worker{Pool: pool, Index: i}
			p.members, p.workers = append(p.members, w), append(p.workers, name(m.Name(w)))
		}
	}
	for _, b := range m.Blocks {
		p.blocks = append(p.blocks, name(fmt.Sprintf("%s_b%d", b.Owner.Name, b.Index)))
	}
	for _, g := range m.Groups {
		p.groups = append(p.groups, name(fmt.Sprintf("%s_g%d", p.blocks[g.Block.ID], g.Index)))
	}
	for _, tag := range m.Tags {
		p.tags = append(p.tags, name("tag_"+tag))
	}
	return p
}

func (p *problem) objects() string {
	text := "  (:objects"
	for i, names := range [][]string{p.functions, p.tags, p.workers, p.blocks, p.groups} {
		if len(names) > 0 {
			text += "\n    " + strings.Join(names, " ") + " - " + []string{"func", "tag", "worker", "block", "group"}[i]
		}
	}
	return text + ")\n"
}

func (p *problem) fact(holds bool, words ...string) {
	if holds {
		fmt.Fprintf(&p.out, "\n    (%s)", strings.Join(words, " "))
	}
}

func (p *problem) set(value int, words ...string) {
	fmt.Fprintf(&p.out, "\n    (= (%s) %d)", strings.Join(words, " "), value)
}

func (p *problem) facts() string {
	for i := range p.Functions {
		f := &p.Functions[i]
		p.fact(true, "tagged", p.functions[i], p.tags[f.Tag])
		p.set(f.Size, "size", p.functions[i])
		for _, b := range f.Chain {
			p.fact(true, "serves", p.blocks[b.ID], p.functions[i])
		}
	}
	for _, b := range p.Blocks {
		p.blockFacts(b)
	}
	spread := make([]int, len(p.tags))
	for i, w := range p.members {
		name, row := p.workers[i], p.Start(w.Pool)
		p.set(i, "position", name)
		p.set(p.Load(row), "load", name)
		p.set(p.Instances(row), "instances", name)
		for f, function := range p.functions {
			p.set(row[f], "running", function, name)
		}
		for t, tag := range p.tags {
			p.set(p.Tagged(row, t), "present", tag, name)
			spread[t] += min(p.Tagged(row, t), 1)
		}
	}
	for t, tag := range p.tags {
		p.set(spread[t], "spread", tag)
	}
	return "  (:init" + p.out.String() + ")\n"
}

func (p *problem) blockFacts(b *model.Block) {
	name := p.blocks[b.ID]
	p.fact(b.Ordered, "ordered_groups", name)
	for _, later := range p.Blocks {
		p.fact(b.Precedes(later) && (later.Owner == b.Owner || later.Owner.Name == scenario.DefaultTag), "precedes", name, p.blocks[later.ID])
	}
	for t, tag := range p.tags {
		p.fact(slices.Contains(b.Needs, t), "needs", name, tag)
		p.fact(slices.Contains(b.Avoids, t), "avoids", name, tag)
	}
	for _, g := range b.Groups {
		group, most := p.groups[g.ID], 0
		p.fact(true, "part_of", group, name)
		p.fact(g.Ordered, "ordered_workers", group)
		p.set(g.Index, "rank", group)
		for i, w := range p.members {
			_, listed := slices.BinarySearch(g.Pools, w.Pool)
			load := p.Pools[w.Pool].Worker.Capacity
			if most = max(most, load); g.Limits.Percent.Given {
				load = load * min(g.Limits.Percent.Value, 100) / 100
			}
			p.fact(listed, "lists", group, p.workers[i])
			p.set(load, "max_load", group, p.workers[i])
		}
		if g.Limits.Instances.Given {
			most = g.Limits.Instances.Value
		}
		p.set(most, "max_instances", group)
	}
}

func (p *problem) goal(f *model.Formula) string {
	switch {
	case f.Atom != nil && f.Negated:
		return "(not " + p.atom(f.Atom) + ")"
	case f.Atom != nil:
		return p.atom(f.Atom)
	}
	text := "(and"
	if f.Any {
		text = "(or"
	}
	for i := range f.Parts {
		text += " " + p.goal(&f.Parts[i])
	}
	return text + ")"
}

func (p *problem) atom(a *model.Atom) string {
	switch {
	case a.Wants == nil:
		return expand("(exists (?w - worker ?b - block ?g - group) VALID(" + p.functions[a.Function] + " ?w ?b ?g))")
	case a.Min > 1:
		return fmt.Sprintf("(>= (spread %s) %d)", p.tags[a.Wants[0].Tag], a.Min)
	}
	holds := func(worker string) string {
		text := "(and"
		for _, want := range a.Wants {
			text += fmt.Sprintf(" (>= (present %s %s) %d)", p.tags[want.Tag], worker, want.Count)
		}
		return text + ")"
	}
	if a.Pools == nil {
		return "(exists (?w - worker) " + holds("?w") + ")"
	}
	options := []string{"(or"}
	for i, w := range p.members {
		if a.Pools[w.Pool] {
			options = append(options, holds(p.workers[i]))
		}
	}
	return strings.Join(options, " ") + ")"
}
