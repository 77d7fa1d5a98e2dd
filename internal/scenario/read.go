package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// The limits of a scenario.
const (
	MaxFileSize   = 4 << 20
	MaxWorkers    = 10_000_000
	MaxCapacity   = 1_000_000_000
	maxFunctions  = 1000
	maxProperties = 1000
)

// Parse reads a scenario file. Its error is a diag.List.
func Parse(file string, data []byte) (*Scenario, error) {
	f, err := yamlfile.Parse(file, data, yamlfile.Limits{Bytes: MaxFileSize, Depth: 32, Values: 500_000})
	if err != nil {
		return nil, err
	}
	top := f.Root().Fields("workers", "functions", "controllers", "initial", "vacant", "properties")
	if f.Root().Kind() != yamlfile.Map {
		return nil, f.Problems.Err()
	}
	before := len(f.Problems)
	s := &Scenario{Workers: readWorkers(top.Get("workers")), Initial: readInitial(top.Get("initial"))}
	for _, label := range top.Get("vacant").Items() {
		s.Vacant = append(s.Vacant, word(label))
	}
	s.checkMembers(top.Get("workers"))
	soundWorkers := len(f.Problems) == before
	s.Read(top)
	if soundWorkers {
		f.Problems = append(f.Problems, s.CheckWorkers()...)
	}
	if err := f.Problems.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Read takes the keys that a scenario file and a design share: functions, controllers and properties.
func (s *Scenario) Read(fields yamlfile.Fields) {
	s.Functions = readFunctions(fields.Get("functions"))
	controllers := unique{}
	for _, item := range fields.Get("controllers").Items() {
		c := item.Fields("name", "zone")
		c.Get("zone").Require("give the label that the workers of its zone have")
		s.Controllers = append(s.Controllers, Controller{controllers.name(c.Get("name")), c.Get("zone").Token()})
	}
	r := conditionReader{tags: s.Tags()}
	for _, f := range s.Functions {
		r.functions = append(r.functions, f.Name)
	}
	for _, item := range required(fields.Get("properties"), maxProperties, "{name: it runs, can: {runs: TAG}}") {
		p := r.property(item)
		if slices.ContainsFunc(s.Properties, func(other Property) bool { return other.Name == p.Name }) && p.Name != "" {
			item.Fail("there is already a property called "+diag.Quote(p.Name), "give each a name of its own")
		}
		p.Name = cmp.Or(p.Name, fmt.Sprintf("property %d", len(s.Properties)+1))
		s.Properties = append(s.Properties, p)
	}
}

// required returns the items of a list that may not be empty.
func required(n yamlfile.Node, most int, example string) []yamlfile.Node {
	items := n.Items()
	switch {
	case len(items) == 0:
		n.Fail(n.Label+" is missing or empty", "list at least one, such as "+example)
	case len(items) > most:
		items[most].Fail(fmt.Sprintf("%s has more items than the limit of %d", n.Label, most), "split the scenario")
		return items[:most]
	}
	return items
}

// unique holds the line of each name that was read.
type unique map[string]int

func (u unique) name(n yamlfile.Node) string {
	n.Require("give it a name")
	name := word(n)
	if line, repeated := u[name]; repeated && name != "" {
		n.Fail(fmt.Sprintf("the name %s is already used on line %d", diag.Quote(name), line), "rename one of them")
	}
	u[name] = n.At.Line
	return name
}

// word reads a name that a script could refer to.
func word(n yamlfile.Node) string {
	text := n.Token()
	if strings.ContainsAny(text, "*!,") || strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
		n.Fail(diag.Quote(text)+` cannot be a name, as it holds a space, a comma, "*" or "!"`, "write a list as [a, b]")
	}
	return text
}

func readWorkers(n yamlfile.Node) []Worker {
	var workers []Worker
	names, total := unique{}, 0
	for _, item := range required(n, MaxWorkers, "{name: w1, capacity: 4}") {
		fields := item.Fields("name", "count", "capacity", "labels")
		if item.Kind() == yamlfile.Scalar || item.Kind() == yamlfile.List {
			continue
		}
		fields.Get("capacity").Require("say how much it holds, in the unit of the functions' sizes")
		w := Worker{
			Name:  names.name(fields.Get("name")),
			Count: fields.Get("count").Int(1, MaxWorkers), Capacity: fields.Get("capacity").Int(0, MaxCapacity),
		}
		for _, label := range fields.Get("labels").Items() {
			w.Labels = append(w.Labels, word(label))
		}
		if total += w.Size(); total > MaxWorkers {
			item.Fail(fmt.Sprintf("there are more workers than the limit of %d", MaxWorkers), "lower a count")
			break
		}
		workers = append(workers, w)
	}
	return workers
}

// checkMembers refuses a name that a counted entry also produces.
func (s *Scenario) checkMembers(n yamlfile.Node) {
	d := s.Directory()
	for _, w := range s.Workers {
		if clash := d.member(w.Name); clash != nil {
			n.Fail(fmt.Sprintf("the worker %q is also one of %q, by its count", w.Name, s.Workers[clash[0].Entry].Name), "rename one of them")
		}
	}
}

func readFunctions(n yamlfile.Node) []Function {
	var functions []Function
	names := unique{}
	for _, item := range required(n, maxFunctions, "{name: report, tag: internal, size: 1}") {
		fields := item.Fields("name", "tag", "size")
		if item.Kind() == yamlfile.Scalar || item.Kind() == yamlfile.List {
			continue
		}
		functions = append(functions, Function{
			Name: names.name(fields.Get("name")),
			Tag:  cmp.Or(word(fields.Get("tag")), DefaultTag),
			Size: cmp.Or(fields.Get("size").Int(1, MaxCapacity), 1),
		})
	}
	return functions
}

func readInitial(n yamlfile.Node) []Running {
	var running []Running
	for _, worker := range n.Entries() {
		for _, function := range worker.Value.Entries() {
			function.Value.Require("give the number of instances")
			running = append(running, Running{readName(worker.Key), readName(function.Key), function.Value.Int(0, MaxCapacity)})
		}
	}
	return running
}

func readName(n yamlfile.Node) Name { return Name{n.Token(), n.At} }

// CheckWorkers reports each name in a condition that no worker has, since a slip there would make
// a property hold for nothing, and a start that does not fit.
func (s *Scenario) CheckWorkers() diag.List {
	var problems diag.List
	d := s.Directory()
	check := func(name Name, found []Selection) {
		if found == nil && name.Text != "" && !slices.Contains(s.Vacant, name.Text) {
			problems.Add(name.At, "there is no worker or label "+diag.Quote(name.Text), diag.Suggest(name.Text, append(d.Names(), d.Labels()...)))
		}
	}
	for _, p := range s.Properties {
		p.Condition.Walk(func(c *Condition) {
			for _, name := range slices.Concat(c.On, c.NotOn) {
				check(name, d.Find(name.Text))
			}
		})
	}
	used := map[Selection]int{}
	for _, r := range s.Initial {
		check(r.Worker, d.Find(r.Worker.Text))
		f := slices.IndexFunc(s.Functions, func(f Function) bool { return f.Name == r.Function.Text })
		if f < 0 {
			problems.Add(r.Function.At, "there is no function "+diag.Quote(r.Function.Text), `list it under "functions"`)
			continue
		}
		for _, selected := range d.Find(r.Worker.Text) {
			used[selected] = min(used[selected]+r.Count*s.Functions[f].Size, MaxCapacity+1)
		}
	}
	for _, r := range s.Initial {
		for _, selected := range d.Find(r.Worker.Text) {
			load := used[selected]
			if selected.Member != Whole {
				load += used[Selection{selected.Entry, Whole}]
			}
			if w := s.Workers[selected.Entry]; load > w.Capacity {
				problems.Add(r.Worker.At, fmt.Sprintf("%s starts with more than its capacity of %d", w.Name, w.Capacity), "start it with less")
			}
		}
	}
	return problems
}
