package export

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

const (
	tagLabel  = "app-tag"
	hostLabel = "kubernetes.io/hostname"
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
	maxHosts  = 100_000
)

var labelValue = lazy.Regexp(`^[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?$`)

type cluster struct {
	script    *app.Script
	defaults  app.Defaults
	scenario  *scenario.Scenario
	directory *scenario.Directory
	refusals  diag.List
	out       strings.Builder
}

// Kubernetes writes, for each tag, a patch that lets a workload's pods onto exactly the nodes that
// the script allows. Its error is a diag.List of the constructs that have no exact counterpart. The
// scenario may be empty.
func Kubernetes(script *app.Script, s *scenario.Scenario, d app.Defaults) (string, error) {
	c := &cluster{script: script, defaults: d, scenario: s, directory: s.Directory()}
	var tags []string
	for _, t := range script.Tags {
		tags = append(tags, t.Name)
	}
	for _, tag := range slices.Concat(s.Tags(), partners(script)) {
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	for _, tag := range tags {
		if t := c.policy(tag); t == nil {
			c.refusals.Add(diag.Position{File: script.File}, "the tag "+diag.Quote(tag)+" has no policy, and there is no default", "give it one")
		} else {
			c.checkTag(t)
			c.checkRules(tag, &t.Blocks[0])
			c.write(tag, t)
		}
	}
	return strings.TrimPrefix(c.out.String(), "---\n"), c.refusals.Err()
}

// partners lists the tags that rules name, if default can place them. Their pods need their own
// label, or no rule would match them.
func partners(script *app.Script) (tags []string) {
	if script.Tag(app.Default) == nil {
		return nil
	}
	for _, t := range script.Tags {
		for _, rule := range t.Blocks[0].Affinity {
			tags = append(tags, rule.Tag)
		}
	}
	return tags
}

func (c *cluster) policy(tag string) *app.Tag {
	return cmp.Or(c.script.Tag(tag), c.script.Tag(app.Default))
}

func (c *cluster) refuse(at diag.Position, construct, why string) {
	c.refusals.Add(at, "Kubernetes has no exact counterpart of "+construct, why)
}

func (c *cluster) checkTag(t *app.Tag) {
	if len(t.Blocks) > 1 {
		c.refuse(t.Blocks[1].At, "several blocks in the tag "+t.Name, "a pod has one set of rules, and preferences are only added to other scores")
	}
	if t.FallsBack(c.defaults) && c.script.Tag(app.Default) != nil {
		c.refuse(cmp.Or(t.FollowupAt, t.At), `"followup: default" in the tag `+t.Name, `a pod has no second set of rules, so write "followup: fail"`)
	}
	for _, b := range t.Blocks {
		strategy := cmp.Or(b.Strategy, c.defaults.Strategy)
		ordered, limits := strategy == app.BestFirst && len(b.Items) > 1, []app.Limits{b.Limits}
		for _, item := range b.Items {
			several := item.Set || len(c.hosts(item)) > 1
			ordered, limits = ordered || several && cmp.Or(item.Strategy, strategy) == app.BestFirst, append(limits, item.Limits)
		}
		if ordered {
			c.refuse(b.At, `"strategy: best_first"`, `weights do not guarantee an order, so write "strategy: random"`)
		}
		if slices.ContainsFunc(limits, func(l app.Limits) bool { return l.Percent.Given && l.Percent.Value < 100 }) {
			c.refuse(b.At, `"invalidate: capacity_used"`, "a node has one limit for all pods")
		}
		if slices.ContainsFunc(limits, func(l app.Limits) bool { return l.Instances.Given }) {
			c.refuse(b.At, `"invalidate: max_concurrent_invocations"`, "a node has one limit for all pods")
		}
		if b.Controller != "" {
			c.refuse(b.At, `"controller" and "topology_tolerance"`, "remove them")
		}
		if len(b.Items) == 0 {
			c.refuse(b.At, "a block with no workers", "list some")
		}
	}
}

func (c *cluster) checkRules(tag string, b *app.Block) {
	partner := ""
	for _, rule := range b.Affinity {
		switch other := c.policy(rule.Tag); {
		case rule.Avoid && other != nil && !other.Blocks[0].Has(tag, true):
			c.refuse(rule.At, fmt.Sprintf("the one-way anti-affinity %q of %s", rule, tag),
				fmt.Sprintf(`there a running pod also repels newcomers, so add "!%s" to %s`, tag, rule.Tag))
		case rule.Avoid:
		case rule.Tag == tag:
			c.refuse(rule.At, "the self-affinity of "+tag, "there the first pod is let through")
		case partner != "" && partner != rule.Tag:
			c.refuse(rule.At, "an affinity to two tags", "there one pod would have to match both")
		default:
			partner = rule.Tag
		}
	}
}

// hosts returns the workers of a name: itself, unless the scenario gives it a count.
func (c *cluster) hosts(item app.Item) []string {
	found := c.directory.Named(item.Name)
	if item.Set || len(found) != 1 || found[0].Member != scenario.Whole {
		return []string{item.Name}
	}
	w := &c.scenario.Workers[found[0].Entry]
	if w.Size() > maxHosts {
		c.refusals.Add(item.At, fmt.Sprintf("%s stands for more nodes than the limit of %d", item.Name, maxHosts), "use a set")
		return nil
	}
	hosts := make([]string, w.Size())
	for i := range hosts {
		hosts[i] = w.Member(i)
	}
	return hosts
}

func (c *cluster) label(at diag.Position, text string) string {
	if !labelValue().MatchString(text) {
		c.refuse(at, "the name "+diag.Quote(text), `a label has up to 63 ASCII letters and digits, with "-", "_" or "." between them`)
	}
	return strconv.Quote(text)
}

func (c *cluster) line(depth int, text string) {
	c.out.WriteString(strings.Repeat("  ", depth) + text + "\n")
}

func (c *cluster) write(tag string, t *app.Tag) {
	value, b := c.label(t.At, tag), &t.Blocks[0]
	c.out.WriteString("---\n# Patch each workload of the tag " + value + " with this. One pod is one instance, and its requests are its size.\n")
	c.out.WriteString("spec:\n  template:\n    metadata:\n      labels:\n        " + tagLabel + ": " + value + "\n")
	terms := c.nodeTerms(b)
	if len(terms)+len(b.Affinity) == 0 {
		return
	}
	c.out.WriteString("    spec:\n      affinity:\n")
	if len(terms) > 0 {
		c.line(4, "nodeAffinity:")
		c.line(5, required+":")
		c.line(6, "nodeSelectorTerms:")
	}
	for _, term := range terms {
		c.line(7, "- matchExpressions:")
		c.line(9, "- "+term)
	}
	c.writeRules("podAffinity", b, false)
	c.writeRules("podAntiAffinity", b, true)
}

func (c *cluster) nodeTerms(b *app.Block) (terms []string) {
	var hosts []string
	for _, item := range b.Items {
		switch {
		case item.Everyone():
			return nil
		case item.Set:
			terms = append(terms, "{key: "+c.label(item.At, item.Name)+", operator: Exists}")
		default:
			for _, host := range c.hosts(item) {
				hosts = append(hosts, c.label(item.At, host))
			}
		}
	}
	if hosts != nil {
		terms = append(terms, "{key: "+hostLabel+", operator: In, values: ["+strings.Join(hosts, ", ")+"]}")
	}
	return terms
}

func (c *cluster) writeRules(key string, b *app.Block, avoid bool) {
	rules := slices.DeleteFunc(slices.Clone(b.Affinity), func(r app.Rule) bool { return r.Avoid != avoid })
	if len(rules) > 0 {
		c.line(4, key+":")
		c.line(5, required+":")
	}
	for _, rule := range rules {
		c.line(6, "- labelSelector:")
		c.line(8, "matchLabels: {"+tagLabel+": "+c.label(rule.At, rule.Tag)+"}")
		c.line(7, "namespaceSelector: {}")
		c.line(7, "topologyKey: "+hostLabel)
	}
}
