package placement

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/spec"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// CheckRules reports what is wrong with a design's formulas. Its error is a diag.List.
func CheckRules(t *topology.Topology) error {
	return (&problem{}).addFormulas(t.OnMachines())
}

func (p *problem) addFormulas(t *topology.Topology) error {
	var problems diag.List
	for _, rule := range t.Design.Rules {
		formula, err := compile(rule, names{t, p})
		if err != nil {
			at := rule.At
			if fault, ok := errors.AsType[*spec.Error](err); ok {
				at.Line, err = at.Line+fault.Line-1, fmt.Errorf("at character %d: %s", fault.Column, fault.Message)
			}
			problems.Add(at, "the rule has a fault "+err.Error(), "")
			continue
		}
		p.Rules = append(p.Rules, solver.Rule{Name: Cite(rule.At, strings.Join(strings.Fields(rule.Text), " ")), Formula: formula})
	}
	return problems.Err()
}

func compile(rule design.Rule, n names) (solver.Formula, error) {
	parsed, err := spec.Parse(rule.Text)
	if err != nil {
		return nil, err
	}
	return parsed.Compile(n)
}

// names reads a formula's types as services, its repositories as systems, and the names in at{}
// as machines, offers, zones or targets.
type names struct {
	*topology.Topology
	*problem
}

// boundlessCapacity is what "#@port" counts for a provider that sets no bound.
const boundlessCapacity = 100_000

func (n names) Count(thing spec.Thing) (solver.Sum, error) {
	switch {
	case thing.Package != "":
		return nil, errors.New("a design cannot count packages; count the service that installs it")
	case thing.Port != "":
		return n.capacityOf(strings.ToLower(strings.TrimPrefix(thing.Port, "@")))
	}
	name, state, _ := strings.Cut(strings.ToLower(thing.Type), ":")
	s := n.Service(name)
	switch {
	case s == nil:
		return nil, fmt.Errorf("this design has no service %q; %s", name, diag.Suggest(name, n.Names()))
	case state != "" && state != s.Goal().Name:
		return nil, fmt.Errorf("%s is taken to the state %q, not %q", name, s.Goal().Name, state)
	}
	return solver.Sum{{Weight: 1, Of: solver.Instances{Service: name}}}, nil
}

func (n names) capacityOf(port string) (solver.Sum, error) {
	var sum solver.Sum
	var ports []string
	for _, s := range n.Services {
		ports = append(ports, s.Goal().Serves...)
		if slices.Contains(s.Goal().Serves, port) && s.Component.Port(port).Adapts == "" {
			weight := int64(s.Component.Port(port).Capacity)
			if weight == 0 {
				weight = boundlessCapacity
			}
			sum = append(sum, solver.Term{Weight: weight, Of: solver.Instances{Service: s.Name}})
		}
	}
	if sum == nil {
		slices.Sort(ports)
		return nil, fmt.Errorf("no service here provides %q; %s", port, diag.Suggest(port, slices.Compact(ports)))
	}
	return sum, nil
}

func (n names) Machines(f spec.Filter) (spec.Pool, error) {
	if f.All() {
		return spec.Pool{}, nil
	}
	pool := spec.Pool{Classes: []string{}}
	for i, m := range n.machines {
		resources := maps.Clone(m.Resources)
		resources["memory"], resources["disk"] = resources["memory"]>>20, resources["disk"]>>20
		named := len(f.Names) == 0 || slices.ContainsFunc(f.Names, func(name string) bool { return goesBy(m, name) })
		if named && f.Admits(resources) && (len(f.Repositories) == 0 || slices.Contains(f.Repositories, m.System)) {
			pool.Classes = append(pool.Classes, n.Classes[i].Name)
		}
	}
	return pool, n.checkFilter(f)
}

func goesBy(m *inventory.Machine, name string) bool {
	return name == m.Name || name == m.Offer || name == m.Zone || name == m.Target
}

// checkFilter refuses a misspelt or misplaced name, since a rule about it would hold of nothing, in
// silence. A running machine is known even to a problem in which it has no class.
func (n names) checkFilter(f spec.Filter) error {
	if len(n.machines) == 0 {
		return nil
	}
	for _, limit := range f.Limits {
		if known := n.resourceNames(); len(known) > 0 && !slices.Contains(known, limit.Resource) {
			return fmt.Errorf("no machine has the resource %q; %s", limit.Resource, diag.Suggest(limit.Resource, known))
		}
	}
	all := slices.Concat(n.machines, n.running)
	for i, name := range slices.Concat(f.Names, f.Repositories) {
		place := slices.ContainsFunc(all, func(m *inventory.Machine) bool { return goesBy(m, name) })
		system := slices.ContainsFunc(all, func(m *inventory.Machine) bool { return m.System == name })
		zone := slices.ContainsFunc(all, func(m *inventory.Machine) bool { return slices.Contains(m.Zones, name) })
		switch inAt := i < len(f.Names); {
		case zone && n.Design.Survive.Loss != zoneLoss:
			return fmt.Errorf(`%q is a zone, and zones are chosen after the rules are met unless the design has "survive: zone"`, name)
		case !place && !system:
			return fmt.Errorf("%q is no machine, offer, zone, target or system here", name)
		case inAt && !place:
			return fmt.Errorf("%q is a system, which at{} does not take; count its machines with #(_){%s : ...}", name, name)
		case !inAt && !system:
			return fmt.Errorf("%q is not a system; speak of its machines with at{%s}(...)", name, name)
		}
	}
	return nil
}

func (n names) resourceNames() []string {
	known := map[string]int64{}
	for _, m := range n.machines {
		maps.Copy(known, m.Resources)
	}
	return slices.Sorted(maps.Keys(known))
}

// Variable takes only short names for free numbers. A longer one is more likely a service that
// lacks its "#", about which the rule would then say nothing.
func (n names) Variable(name string) error {
	if n.Service(strings.ToLower(name)) == nil && len(name) <= 2 {
		return nil
	}
	return fmt.Errorf("write #%s to count instances; a free number has a name of one or two letters", name)
}
