package toscaimport

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
)

// wishes returns all that a unit asks of its machine: its filter, and a Compute node's own values.
func (tr *translation) wishes(u *unit) []toscamodel.Condition {
	var wishes []toscamodel.Condition
	for _, c := range u.sizing {
		c.Operands = slices.Clone(c.Operands)
		for i := range c.Operands {
			if c.Operator != toscamodel.Expression {
				c.Operands[i] = tr.fix(c.Operands[i], u.scope())
			}
		}
		wishes = append(wishes, c)
	}
	for _, name := range []string{"host", "os"} {
		capability := u.Capability(name)
		if u.role != machine || capability == nil {
			continue
		}
		for _, p := range capability.Properties {
			if v := tr.fixProperty(p, u.scope()); v.Given() {
				wishes = append(wishes, toscamodel.Condition{
					Property: p.Name, Constraint: toscamodel.Constraint{At: p.At, Operator: "greater_or_equal", Operands: []toscamodel.Value{v}},
				})
			}
		}
	}
	return wishes
}

var (
	resourceNames = map[string]string{"num_cpus": "cpu", "mem_size": "memory", "disk_size": "disk"}
	architectures = map[string]string{"x86_64": "amd64", "x86-64": "amd64", "amd64": "amd64", "x64": "amd64", "aarch64": "arm64", "arm64": "arm64"}
)

// size makes a unit take what it asks of its machine, so that the solver finds one that has it.
func (tr *translation) size(u *unit) {
	g := u.generated
	g.Resources = map[string]string{}
	for _, c := range tr.wishes(u) {
		if len(c.Operands) == 0 || !c.Operands[0].Given() {
			continue
		}
		word := strings.ToLower(c.Operands[0].Text)
		switch resource := resourceNames[c.Property]; {
		case resource != "":
			tr.reserve(u, resource, c)
		case c.Property == "architecture" && architectures[word] != "":
			g.Architectures = []string{architectures[word]}
		case c.Property == "architecture", c.Property == "type" && word != "linux":
			tr.obstacle(c.At, "", "%s asks for %s, and Lipari's machines run Linux on x86_64 or arm64", u, diag.Quote(word))
		case c.Property == "type", c.Property == "name", c.Property == "distribution" && word == "debian", c.Property == "version" && strings.HasPrefix(word, "12"):
		case c.Property == "distribution" || c.Property == "version":
			tr.note(c.At, "%s asks for the %s %s, and gets Debian 12", u, c.Property, diag.Quote(word))
		default:
			tr.note(c.At, "the machine of %s is chosen without regard to %s", u, cmp.Or(c.Property, "this condition"))
		}
	}
	for _, name := range []string{"private_address", "public_address"} {
		if p := u.Attributes.Get(name); u.role == machine && p != nil && p.Value.Given() {
			tr.note(p.At, "%s gets a machine from the target, and not the %s given here", u, name)
		}
	}
}

func (tr *translation) reserve(u *unit, resource string, c toscamodel.Condition) {
	least := c.Operands[0].Number
	switch c.Operator {
	case "greater_or_equal":
	case "greater_than":
		least++
	case "valid_values":
		least = slices.MinFunc(c.Operands, func(a, b toscamodel.Value) int { return cmp.Compare(a.Number, b.Number) }).Number
		fallthrough
	case "equal", "in_range":
		tr.note(c.At, "%s gets the cheapest machine with at least that %s, which may have more", u, c.Property)
	default:
		tr.note(c.At, "the machine of %s is chosen without regard to this bound on %s", u, c.Property)
		return
	}
	if resource == "cpu" {
		u.generated.Resources[resource] = strconv.FormatFloat(least, 'f', -1, 64)
	} else {
		u.generated.Resources[resource] = fmt.Sprintf("%.0fMiB", math.Ceil(least/(1<<20)))
	}
}

// count is how many instances a node asks for, or 0 if it does not say.
func (tr *translation) count(u *unit) int {
	n := tr.fix(u.Count, u.scope())
	if scalable := u.Capability("scalable"); scalable != nil && !n.Given() {
		for _, name := range []string{"min_instances", "default_instances"} {
			if p := scalable.Properties.Get(name); p != nil && p.Assigned {
				if v := tr.fixProperty(p, u.scope()); v.Given() && v.Number >= n.Number {
					n = v
				}
			}
		}
	}
	if n.Given() && (n.Number < 1 || n.Number > design.MaxReplicas) {
		tr.obstacle(u.At, "", "%s must have from 1 to %d instances", u, design.MaxReplicas)
		return 0
	}
	return int(n.Number)
}

// replicas is one for each machine of the unit's stack.
func (tr *translation) replicas(u *unit) int {
	own, machines := tr.count(u), max(tr.count(u.bottom()), 1)
	if u.host != nil && own != 0 && own != machines {
		tr.note(u.At, "%s gets one instance on each machine of %s, which makes %d", u, u.bottom(), machines)
	}
	return machines
}
