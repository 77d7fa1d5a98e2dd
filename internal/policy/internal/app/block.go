package app

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/scenario"
	"github.com/lipari-deploy/lipari/internal/units"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

func (t *Tag) readBlock(n yamlfile.Node, b Block) Block {
	if n.Kind() != yamlfile.Map {
		n.Fail("a block was expected here", `start it with "- workers:"`)
		return b
	}
	b.At, b.keys = n.At, map[string]diag.Position{}
	for _, entry := range n.Entries() {
		b.keys[entry.Name] = entry.Key.At
	}
	fields := n.Fields(append(slices.Clone(blockKeys), "followup")...)
	t.readOption("followup", fields.Get("followup"))
	switch workers := fields.Get("workers"); {
	case !workers.Written():
		n.Fail("this block has no workers", `add "workers", or remove its dash if it continues the block above`)
	case !workers.Given():
		workers.At = b.keys["workers"]
		workers.Fail(`"workers" is empty`, `list them, or write "*" for all`)
	}
	for _, item := range fields.Get("workers").Items() {
		b.Items = append(b.Items, readItems(item)...)
	}
	for _, item := range fields.Get("affinity").Items() {
		b.Affinity = append(b.Affinity, readRules(item)...)
	}
	b.Strategy, b.Limits = readStrategy(fields.Get("strategy")), readLimits(fields.Get("invalidate"))
	b.readController(fields)
	return b
}

func (b *Block) readController(fields yamlfile.Fields) {
	if n := fields.Get("controller"); n.Given() {
		if b.Controller = token(n); b.Controller == "*" {
			b.Controller = ""
		}
	}
	if n := fields.Get("topology_tolerance"); n.Given() {
		b.Tolerance = Tolerance(n.OneOf(string(AnyZone), string(SameZone), string(Nobody)))
	}
}

func readItems(n yamlfile.Node) []Item {
	if n.Kind() == yamlfile.Map {
		return []Item{readLongItem(n)}
	}
	n.Require("name a worker, or remove the dash")
	var items []Item
	for _, word := range strings.FieldsFunc(token(n), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if word == "-" {
			n.Fail("a list cannot start here", "give each worker a dash, lined up with the others")
		}
		label, set := strings.CutPrefix(word, "*")
		items = append(items, Item{Name: name(n, label), Set: set, At: n.At})
	}
	return items
}

func readLongItem(n yamlfile.Node) Item {
	fields := n.Fields("wrk", "set", "label", "strategy", "invalidate")
	item := Item{At: n.At, Strategy: readStrategy(fields.Get("strategy")), Limits: readLimits(fields.Get("invalidate"))}
	given := slices.DeleteFunc([]string{"wrk", "set", "label"}, func(key string) bool { return !fields.Get(key).Written() })
	if len(given) != 1 {
		n.Fail(`an item of "workers" takes either "wrk" or "set"`, `write "- wrk: NAME" or "- set: LABEL"`)
		return item
	}
	value := fields.Get(given[0])
	if given[0] == "wrk" {
		value.Require("name the worker")
	}
	text, set := strings.CutPrefix(token(value), "*")
	item.Name, item.Set = name(value, text), set || given[0] != "wrk"
	return item
}

func readRules(n yamlfile.Node) []Rule {
	n.Require("name a tag, or remove the dash")
	text := token(n)
	if text == "" {
		return nil
	}
	var rules []Rule
	for word := range strings.SplitSeq(text, ",") {
		tag, avoid := strings.CutPrefix(strings.TrimSpace(word), "!")
		if tag = strings.TrimSpace(tag); tag == "" {
			n.Fail("a tag is missing here", `write TAG or "!TAG"`)
		}
		rules = append(rules, Rule{Tag: name(n, tag), Avoid: avoid, At: n.At})
	}
	return rules
}

func refuseCosts(n yamlfile.Node, word string) {
	n.Fail(word+" belongs to cAPP, the cost extension, which cannot be checked", "remove it: its choice depends on latencies that a scenario does not have")
}

func readStrategy(n yamlfile.Node) Strategy {
	switch word := strings.ReplaceAll(n.Name(), "-", "_"); word {
	case "":
	case "best_first":
		return BestFirst
	case "random", "any":
		return Random
	case "platform":
		return Platform
	case "min_latency":
		refuseCosts(n, word)
	default:
		n.Fail("there is no strategy "+diag.Quote(word), diag.Suggest(word, []string{"best_first", "random", "any", "platform"}))
	}
	return ""
}

func readLimits(n yamlfile.Node) Limits {
	var limits Limits
	for _, item := range n.Items() {
		if item.Kind() == yamlfile.Map {
			for _, entry := range item.Entries() {
				limits.set(entry.Key, entry.Name, entry.Value.Token())
			}
			continue
		}
		for condition := range strings.SplitSeq(item.Name(), ",") {
			if key, value, _ := strings.Cut(strings.TrimSpace(condition), " "); key != "" {
				limits.set(item, strings.TrimSuffix(key, ":"), value)
			}
		}
	}
	return limits
}

func (l *Limits) set(n yamlfile.Node, key, value string) {
	limit, example := &l.Instances, "10"
	switch key = strings.ReplaceAll(key, "-", "_"); key {
	case "overload": // a full worker is never valid
		return
	case "max_latency":
		refuseCosts(n, key)
		return
	case "capacity_used":
		limit, example, value = &l.Percent, "80%", strings.TrimSuffix(value, "%")
	case "max_concurrent_invocations":
	default:
		n.Fail("there is no condition "+diag.Quote(key), diag.Suggest(key, []string{"capacity_used", "max_concurrent_invocations", "overload"}))
		return
	}
	number, err := units.ParseInt(strings.TrimSpace(value))
	switch {
	case err != nil || number < 0 || number > scenario.MaxCapacity:
		n.Fail(key+" takes a whole number from 0 up", "write, for example, "+key+": "+example)
	case limit.Given:
		n.Fail(key+" is repeated", "keep one")
	default:
		*limit = Limit{Given: true, Value: int(number)}
	}
}
