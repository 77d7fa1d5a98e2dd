package policy_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A world is a random script and scenario, in a form that shares nothing with the checker.
type world struct {
	workers    []worker
	functions  []function
	policies   map[string]*tagPolicy
	start      state
	conditions []condition
	// platform is the name of the semantics.
	platform string
	// fragile says that a block depends on a controller.
	fragile bool
	entries []string
}

type worker struct {
	name, entry string
	capacity    int
	label       string
}

type function struct {
	name, tag string
	size      int
}

type tagPolicy struct {
	blocks             []block
	strategy, followup string
}

type block struct {
	items                           []item
	strategy, controller, tolerance string
	limits                          limits
	rules                           []string
}

type item struct {
	// name is a worker or an entry, or with set a label or nothing.
	name     string
	set      bool
	strategy string
	limits   limits
}

// limits are absent when 0.
type limits struct{ percent, instances int }

type condition struct {
	kind      string
	subjects  []string
	on, notOn []string
	least     int
	parts     []condition
}

var tagNames = []string{"a", "b", "c", "default"}

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool            { return d.IntN(n) == 0 }
func (d dice) pick(among ...string) string { return among[d.IntN(len(among))] }
func (d dice) strategy() string {
	return d.pick("", "", "best_first", "best-first", "random", "platform")
}

func (d dice) limits() (l limits) {
	if d.oneIn(5) {
		l.percent = 25 * (1 + d.IntN(4))
	}
	if d.oneIn(6) {
		l.instances = 1 + d.IntN(3)
	}
	return l
}

func newWorld(seed uint64) *world {
	d := dice{rand.New(rand.NewPCG(seed, 9))}
	w := &world{policies: map[string]*tagPolicy{}, platform: d.pick("formal", "formal", "funless", "openwhisk")}
	for size := 1 + d.IntN(4); len(w.workers) < size; {
		w.addWorkers(d, size)
	}
	for i := range 1 + d.IntN(maxFunctions) {
		w.functions = append(w.functions, function{fmt.Sprint("f", i), d.pick("a", "a", "b", "b", "c", "default"), 1 + d.IntN(3)/2})
	}
	if last := len(w.workers) - 1; d.oneIn(6) && w.workers[last].capacity >= w.functions[0].size {
		w.start[last][0] = 1
	}
	for _, tag := range tagNames {
		if d.oneIn(5) && (tag != "default" || len(w.policies) > 0) {
			continue
		}
		p := &tagPolicy{strategy: d.pick("", "", "best_first", "random"), followup: d.pick("", "default", "fail")}
		for range 1 + d.IntN(2) {
			p.blocks = append(p.blocks, w.newBlock(d))
		}
		w.policies[tag] = p
	}
	for range 5 {
		w.conditions = append(w.conditions, w.newCondition(d, 2))
	}
	return w
}

func (w *world) addWorkers(d dice, size int) {
	one := worker{name: fmt.Sprint("w", len(w.entries)), capacity: 1 + d.IntN(6-size), label: d.pick("x", "y")}
	if one.entry = one.name; d.oneIn(20) {
		one.capacity = 0
	}
	entry := fmt.Sprintf("name: %s, capacity: %d, labels: [%s]", one.name, one.capacity, one.label)
	if d.oneIn(3) {
		count := 1 + d.IntN(size-len(w.workers))
		entry += fmt.Sprint(", count: ", count)
		for i := range count {
			one.name = fmt.Sprint(one.entry, "-", i+1)
			w.workers = append(w.workers, one)
		}
	} else {
		w.workers = append(w.workers, one)
	}
	w.entries = append(w.entries, entry)
}

func (w *world) someWorker(d dice) string {
	one := w.workers[d.IntN(len(w.workers))]
	return d.pick(one.name, one.entry)
}

func (w *world) someTag(d dice) string { return w.functions[d.IntN(len(w.functions))].tag }

func (w *world) newBlock(d dice) block {
	b := block{strategy: d.strategy(), limits: d.limits()}
	for range 1 + d.IntN(3) {
		i := item{name: w.someWorker(d)}
		switch d.IntN(8) {
		case 0, 1:
			i = item{name: d.pick("", "x", "y"), set: true}
		case 2:
			i = item{name: d.pick("", "x", "y"), set: true, strategy: d.strategy(), limits: d.limits()}
		case 3:
			i.name, i.limits = d.pick(i.name, i.name, "missing"), d.limits()
		}
		b.items = append(b.items, i)
	}
	for range d.IntN(3) {
		b.rules = append(b.rules, d.pick("", "!", "!")+d.pick(w.someTag(d), w.someTag(d), "c"))
	}
	if d.oneIn(20) {
		b.controller, b.tolerance, w.fragile = d.pick(controllers...), d.pick("all", "same", "none"), true
	}
	return b
}

func (w *world) newCondition(d dice, depth int) condition {
	c := condition{kind: d.pick([]string{"runs", "together", "spread", "blocked", "runs", "not", "not", "all", "all", "all", "any"}[:min(5+6*depth, 11)]...)}
	switch c.kind {
	case "runs":
		c.subjects, c.least = []string{w.someTag(d)}, 1+d.IntN(5)/3
		if d.oneIn(2) {
			c.on = []string{w.someWorker(d), w.someWorker(d)}
		}
		if d.oneIn(4) {
			c.notOn = []string{w.someWorker(d)}
		}
	case "together":
		c.subjects = []string{w.someTag(d), w.someTag(d)}
	case "spread":
		c.subjects, c.least = []string{w.someTag(d)}, 2+d.IntN(4)/3
	case "blocked":
		c.subjects = []string{w.functions[d.IntN(len(w.functions))].name}
	case "not":
		c.parts = []condition{w.newCondition(d, depth-1)}
	default:
		for range 2 + d.IntN(2) {
			c.parts = append(c.parts, w.newCondition(d, depth-1))
		}
	}
	return c
}

func (c condition) String() string {
	list := func(names []string) string { return "[" + strings.Join(names, ", ") + "]" }
	var parts []string
	for _, part := range c.parts {
		parts = append(parts, part.String())
	}
	text := list(append(parts, c.subjects...))
	if c.kind != "together" && c.kind != "all" && c.kind != "any" {
		text = text[1 : len(text)-1]
	}
	if c.on != nil {
		text += ", on: " + list(c.on)
	}
	if c.notOn != nil {
		text += ", not_on: " + list(c.notOn)
	}
	if c.least > 0 {
		text += fmt.Sprint(", min: ", c.least)
	}
	return "{" + c.kind + ": " + text + "}"
}

// scenario writes the conditions as properties, each with the claim that it is given.
func (w *world) scenario(claim func(int) string) string {
	text := "controllers: [{name: east, zone: x}]\nworkers:\n"
	for _, entry := range w.entries {
		text += "  - {" + entry + "}\n"
	}
	if last := len(w.workers) - 1; w.start[last][0] > 0 {
		text += "initial: {" + w.workers[last].name + ": {f0: 1}}\n"
	}
	text += "functions:\n"
	for _, f := range w.functions {
		text += fmt.Sprintf("  - {name: %s, tag: %s, size: %d}\n", f.name, f.tag, f.size)
	}
	text += "properties:\n"
	for i, c := range w.conditions {
		text += fmt.Sprintf("  - {name: p%d, %s: %s}\n", i, claim(i), c)
	}
	return text
}

// script writes the policies in a layout and in spellings that the seed picks, with numbered comments.
func (w *world) script(seed uint64) string {
	d := dice{rand.New(rand.NewPCG(seed, 10))}
	var lines []string
	style := [][4]string{ // before the tag, between it and the blocks, before a block, before an option
		{"- ", "", "  ", "  "}, {"- ", "", "    ", "  "}, {"- ", "", "    ", "    "},
		{"", "", "  ", "  - "}, {"", "", "  ", "  "}, {"", "\n  blocks:", "    ", "  "},
	}[d.IntN(6)]
	for _, tag := range tagNames {
		p := w.policies[tag]
		if p == nil {
			continue
		}
		lines = append(lines, style[0]+tag+":"+style[1])
		for _, b := range p.blocks {
			for i, line := range b.lines(d) {
				lines = append(lines, style[2]+map[bool]string{true: "- ", false: "  "}[i == 0]+line)
			}
		}
		lines = append(lines, field(style[3]+"strategy", p.strategy)...)
		lines = append(lines, field(style[3]+"followup", p.followup)...)
	}
	for i := range lines {
		if d.oneIn(3) {
			lines[i] += fmt.Sprintf("  # note %d.", i)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func field(key, value string) []string {
	if value == "" {
		return nil
	}
	return []string{key + ": " + value}
}

func (b block) lines(d dice) []string {
	list := func(key string, items []string) []string {
		if len(items) == 0 {
			return nil
		}
		if d.oneIn(2) {
			return []string{key + ": [" + strings.Join(items, ", ") + "]"}
		}
		lines, dash := []string{key + ":"}, d.pick("- ", "  - ")
		for _, item := range items {
			lines = append(lines, dash+item)
		}
		return lines
	}
	var items, rules []string
	for _, i := range b.items {
		items = append(items, i.text(d))
	}
	for _, rule := range b.rules {
		rules = append(rules, d.pick(rule, `"`+rule+`"`, strings.Replace(rule, "!", "! ", 1)))
	}
	var thresholds []string
	for _, pair := range b.limits.pairs() {
		thresholds = append(thresholds, d.pick(pair, strings.Replace(pair, ":", "", 1)))
	}
	lines := append(list("workers", items), list("affinity", rules)...)
	lines = append(append(lines, list("invalidate", thresholds)...), field("strategy", b.strategy)...)
	return append(append(lines, field("controller", b.controller)...), field("topology_tolerance", b.tolerance)...)
}

func (l limits) pairs() (pairs []string) {
	if l.percent > 0 {
		pairs = append(pairs, fmt.Sprintf("capacity_used: %d%%", l.percent))
	}
	if l.instances > 0 {
		pairs = append(pairs, fmt.Sprint("max_concurrent_invocations: ", l.instances))
	}
	return pairs
}

func (i item) text(d dice) string {
	fields := field("strategy", i.strategy)
	if pairs := i.limits.pairs(); pairs != nil {
		fields = append(fields, "invalidate: {"+strings.Join(pairs, ", ")+"}")
	}
	short, long := i.name, "wrk: "+i.name
	if i.set {
		short, long = "*"+i.name, d.pick("set: "+i.name, `label: "*`+i.name+`"`)
	}
	if fields == nil && d.oneIn(2) {
		return short
	}
	return "{" + strings.Join(append([]string{long}, fields...), ", ") + "}"
}
