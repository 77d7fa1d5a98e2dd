package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

var kinds = []Kind{Runs, Together, Spread, Blocked, All, Any, Not}

type conditionReader struct{ tags, functions []string }

func (r conditionReader) property(n yamlfile.Node) Property {
	fields := n.Fields("name", "can", "never")
	p := Property{Name: strings.Join(strings.Fields(fields.Get("name").Text()), " "), Never: fields.Get("never").Written(), At: n.At}
	if p.Never == fields.Get("can").Written() {
		n.Fail(`a property takes either "can" or "never"`, "write, for example, never: {together: [a, b]}")
		return p
	}
	p.Condition = r.condition(fields.Get(p.Claim()))
	return p
}

func (r conditionReader) condition(n yamlfile.Node) Condition {
	const advice = "write one of runs, together, spread, blocked, all, any and not, such as {runs: TAG}"
	if n.Kind() != yamlfile.Map {
		n.Fail(n.Label+" must be a condition", advice)
		return Condition{}
	}
	fields := n.Fields("runs", "together", "spread", "blocked", "all", "any", "not", "on", "not_on", "min")
	given := slices.DeleteFunc(slices.Clone(kinds), func(k Kind) bool { return !fields.Get(string(k)).Written() })
	switch len(given) {
	case 0:
		n.Fail("this is not a condition", advice)
		return Condition{}
	case 1:
	default:
		n.Fail(fmt.Sprintf("%s and %s cannot share a condition", given[0], given[1]), `list them under "all" or "any"`)
		return Condition{}
	}
	c := Condition{Kind: given[0]}
	r.body(&c, fields.Get(string(c.Kind)))
	narrow(&c, fields)
	return c
}

func (r conditionReader) body(c *Condition, body yamlfile.Node) {
	if !body.Require("give it a value") {
		return
	}
	switch c.Kind {
	case Runs, Spread:
		c.Subjects = []Name{known(body, r.tags, "no function has the tag ")}
	case Blocked:
		c.Subjects = []Name{known(body, r.functions, "there is no function ")}
	case Together:
		for _, item := range required(body, maxFunctions, "[a, b]") {
			c.Subjects = append(c.Subjects, known(item, r.tags, "no function has the tag "))
		}
	case Not:
		c.Parts = []Condition{r.condition(body)}
	default:
		for _, item := range body.Items() {
			c.Parts = append(c.Parts, r.condition(item))
		}
	}
}

func narrow(c *Condition, fields yamlfile.Fields) {
	c.On, c.NotOn = workerNames(c, fields.Get("on")), workerNames(c, fields.Get("not_on"))
	switch least := fields.Get("min"); {
	case c.Kind == Runs:
		c.Min = cmp.Or(least.Int(1, MaxCapacity), 1)
	case c.Kind == Spread:
		c.Min = cmp.Or(least.Int(1, MaxCapacity), 2)
	case least.Written():
		least.Fail(`"min" goes only with "runs" and "spread"`, "remove it")
	}
}

func workerNames(c *Condition, n yamlfile.Node) []Name {
	if !n.Written() {
		return nil
	}
	if c.Kind != Runs {
		n.Fail(n.Label+` goes only with "runs"`, "remove it")
	}
	n.Require("name workers or labels")
	names := []Name{}
	for _, item := range n.Items() {
		item.Require("name a worker or a label")
		names = append(names, readName(item))
	}
	return names
}

func known(n yamlfile.Node, choices []string, complaint string) Name {
	n.Require("give a name")
	name := readName(n)
	if name.Text != "" && len(choices) > 0 && !slices.Contains(choices, name.Text) {
		n.Fail(complaint+diag.Quote(name.Text), diag.Suggest(name.Text, choices))
	}
	return name
}
