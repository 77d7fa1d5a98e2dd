package design

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

func readPlacement(n yamlfile.Node, d *Design) {
	fields := n.Fields("apart", "together", "rules")
	apart, together, formulas := rules(fields.Get("apart")), rules(fields.Get("together")), fields.Get("rules").Items()
	if all := slices.Concat(apart, together, formulas); len(all) > MaxRules {
		all[MaxRules].Fail(fmt.Sprintf("there are more placement rules than the limit of %d", MaxRules), "name more services in each rule")
		return
	}
	d.Apart, d.Together = readGroups(apart), readGroups(together)
	if written := fields.Get("rules"); written.Written() && !written.Given() && written.Kind() != yamlfile.List {
		formulas = []yamlfile.Node{written}
	}
	for _, formula := range formulas {
		// YAML takes a rule that starts with a bare "#" for a comment, which must not pass in silence.
		if !formula.Given() {
			formula.Fail("this rule is empty", `put the rule in quotes, since "#" starts a comment otherwise`)
		} else if text, ok := formula.Verbatim(); ok {
			d.Rules = append(d.Rules, Rule{Text: text, At: formula.At})
		}
	}
}

// rules returns the groups of a list. A list that holds no list is itself the one group.
func rules(n yamlfile.Node) []yamlfile.Node {
	items := n.Items()
	if len(items) > 0 && !slices.ContainsFunc(items, func(item yamlfile.Node) bool { return item.Kind() == yamlfile.List }) {
		return []yamlfile.Node{n}
	}
	return slices.DeleteFunc(items, func(item yamlfile.Node) bool { return !item.Given() })
}

func readGroups(rules []yamlfile.Node) []Group {
	var groups []Group
	for _, rule := range rules {
		if group := readGroup(rule); len(group.Services) >= 2 {
			groups = append(groups, group)
		}
	}
	return groups
}

func readGroup(n yamlfile.Node) Group {
	group := Group{At: n.At}
	items := n.Items()
	if len(items) > MaxServices {
		n.Fail(fmt.Sprintf("this rule names more services than the limit of %d", MaxServices), "shorten it")
		return group
	}
	seen := map[string]bool{}
	for _, item := range items {
		item.Require("name a service")
		if name := readName(item); seen[name] {
			item.Fail(fmt.Sprintf("this rule names %q twice", name), "name it once; replicas go on different machines without a rule")
		} else if name != "" {
			seen[name] = true
			group.Services = append(group.Services, Reference{Name: name, At: item.At})
		}
	}
	if len(items) < 2 && len(group.Services) == len(items) {
		n.Fail("a placement rule needs at least two services", "write each rule as [a, b]; replicas go on different machines without one")
	}
	return group
}
