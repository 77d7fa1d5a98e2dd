package policy_test

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/policy"
)

// A term is a word, or a list of terms.
type term struct {
	word  string
	parts []term
}

var pddlToken = regexp.MustCompile(`;.*|[()]|[^\s();]+`)

func readTerm(t *testing.T, text string) term {
	open := []term{{}}
	for _, token := range pddlToken.FindAllString(strings.ToLower(text), -1) {
		done := term{word: token}
		switch token[0] {
		case ';':
			continue
		case '(':
			open = append(open, term{})
			continue
		case ')':
			done, open = open[len(open)-1], open[:len(open)-1]
		}
		open[len(open)-1].parts = append(open[len(open)-1].parts, done)
	}
	if len(open) != 1 || len(open[0].parts) != 1 {
		t.Fatalf("the brackets do not match:\n%s", text)
	}
	return open[0].parts[0]
}

// typed reads "a b - type c - other" as pairs of a name and its type.
func typed(words []term) (pairs [][2]string) {
	for len(words) > 0 {
		dash := slices.IndexFunc(words, func(w term) bool { return w.word == "-" })
		for _, name := range words[:dash] {
			pairs = append(pairs, [2]string{name.word, words[dash+1].word})
		}
		words = words[dash+2:]
	}
	return pairs
}

// A planning task interprets PDDL 2.1, and knows nothing of APP. It fails on any name that is not
// declared, any argument of the wrong type, and any number that has no value.
type task struct {
	t          *testing.T
	types      map[string]string
	objects    map[string][]string
	signatures map[string][][2]string
	actions    map[string]term
	facts      map[string]bool
	numbers    map[string]int
	goal       term
}

type binding = map[string]string

func newTask(t *testing.T, domain, problem string) *task {
	k := &task{t, map[string]string{}, map[string][]string{}, map[string][][2]string{}, map[string]term{}, map[string]bool{}, map[string]int{}, term{}}
	for _, section := range append(readTerm(t, domain).parts[2:], readTerm(t, problem).parts[2:]...) {
		switch body := section.parts[1:]; section.parts[0].word {
		case ":predicates", ":functions":
			for _, declared := range body {
				k.signatures[declared.parts[0].word] = typed(declared.parts[1:])
			}
		case ":action":
			k.actions[body[0].word] = section
		case ":objects":
			for _, object := range typed(body) {
				if k.types[object[0]] != "" {
					t.Fatalf("%s is declared twice", object[0])
				}
				k.types[object[0]], k.objects[object[1]] = object[1], append(k.objects[object[1]], object[0])
			}
		case ":init":
			for _, fact := range body {
				if fact.parts[0].word == "=" {
					k.numbers[k.ground(fact.parts[1], nil)] = k.number(fact.parts[2], nil)
				} else {
					k.facts[k.ground(fact, nil)] = true
				}
			}
		case ":goal":
			k.goal = body[0]
		}
	}
	return k
}

func (k *task) ground(atom term, b binding) string {
	text := atom.parts[0].word
	signature, declared := k.signatures[text]
	if !declared || len(signature) != len(atom.parts)-1 {
		k.t.Fatalf("%v is not declared", atom)
	}
	for i, argument := range atom.parts[1:] {
		object := argument.word
		if object[0] == '?' {
			object = b[object]
		}
		if k.types[object] != signature[i][1] {
			k.t.Fatalf("in %v, %q is not a %s", atom, object, signature[i][1])
		}
		text += " " + object
	}
	return text
}

func (k *task) number(e term, b binding) int {
	if n, err := strconv.Atoi(e.word); err == nil {
		return n
	}
	if e.parts[0].word == "+" {
		return k.number(e.parts[1], b) + k.number(e.parts[2], b)
	}
	n, set := k.numbers[k.ground(e, b)]
	if !set {
		k.t.Fatalf("%s has no value", k.ground(e, b))
	}
	return n
}

// some tells whether any way to bind the variables passes a test.
func (k *task) some(variables [][2]string, b binding, test func() bool) bool {
	if len(variables) == 0 {
		return test()
	}
	name := variables[0][0]
	if b[name] != "" {
		k.t.Fatalf("%s hides another variable", name)
	}
	defer delete(b, name)
	return slices.ContainsFunc(k.objects[variables[0][1]], func(object string) bool {
		b[name] = object
		return k.some(variables[1:], b, test)
	})
}

func (k *task) holds(e term, b binding) bool {
	switch op, args := e.parts[0].word, e.parts[1:]; op {
	case "and", "or":
		return slices.ContainsFunc(args, func(part term) bool { return k.holds(part, b) == (op == "or") }) == (op == "or")
	case "not":
		return !k.holds(args[0], b)
	case "imply":
		return !k.holds(args[0], b) || k.holds(args[1], b)
	case "exists", "forall":
		return k.some(typed(args[0].parts), b, func() bool { return k.holds(args[1], b) == (op == "exists") }) == (op == "exists")
	case "=", "<", "<=", ">", ">=":
		if strings.HasPrefix(args[0].word, "?") {
			return b[args[0].word] == b[args[1].word]
		}
		x, y := k.number(args[0], b), k.number(args[1], b)
		return x == y && strings.Contains(op, "=") || x < y && op[0] == '<' || x > y && op[0] == '>'
	}
	return k.facts[k.ground(e, b)]
}

func (k *task) affect(e term, b binding, after map[string]int) {
	switch op, args := e.parts[0].word, e.parts[1:]; op {
	case "and":
		for _, part := range args {
			k.affect(part, b, after)
		}
	case "forall":
		k.some(typed(args[0].parts), b, func() bool { k.affect(args[1], b, after); return false })
	case "when":
		if k.holds(args[0], b) {
			k.affect(args[1], b, after)
		}
	case "increase":
		after[k.ground(args[0], b)] += k.number(args[1], b)
	case "decrease":
		after[k.ground(args[0], b)] -= k.number(args[1], b)
	default:
		k.t.Fatalf("%s is not an effect", op)
	}
}

// take carries out a step, if its action's precondition holds.
func (k *task) take(s policy.Step) bool {
	action, arguments := k.actions["remove_f_from_w"], []string{s.Function, s.Worker, strings.NewReplacer("[", "_b", "]", "").Replace(s.Block)}
	if s.Op == "schedule" {
		action = k.actions["add_f_to_w_with_block"]
	}
	b, after := binding{}, maps.Clone(k.numbers)
	for i, parameter := range typed(action.parts[3].parts) {
		b[parameter[0]] = arguments[i]
	}
	if !k.holds(action.parts[5], b) {
		return false
	}
	k.affect(action.parts[7], b, after)
	k.numbers = after
	return true
}

func tasks(t *testing.T, script, scenario string, semantics policy.Semantics) (all []*task) {
	parsed, s := parse(t, script, scenario)
	files, err := parsed.PDDL(s, semantics)
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range files[1:] {
		all = append(all, newTask(t, files[0].Content, problem.Content))
	}
	return all
}

func TestTracesArePlansOfThePDDL(t *testing.T) {
	t.Parallel()
	replay := func(script, scenario string, semantics policy.Semantics) {
		all := tasks(t, script, scenario, semantics)
		for i, r := range check(t, script, scenario, semantics).Results {
			if r.Trace == nil || r.Down != nil {
				continue
			}
			if slices.ContainsFunc(r.Trace, func(s policy.Step) bool { return !all[i].take(s) }) || !all[i].holds(all[i].goal, binding{}) {
				t.Fatalf("%s: %q is not a plan\n%s\n%s", r.Name, steps(r), script, scenario)
			}
		}
	}
	replay(bank(t, "first"), fiveTests(t), policy.Formal)
	replay(bank(t, "final"), fiveTests(t), policy.Formal)
	for seed := range seeds(100, 15) {
		w := newWorld(seed)
		replay(w.script(seed), w.scenario(never), policy.Semantics(w.platform))
	}
}

// A domain that allowed too much would pass the test above.
func TestThePDDLAllowsOnlyWhatTheSchedulerDoes(t *testing.T) {
	t.Parallel()
	for seed := range seeds(60, 8) {
		w, d := newWorld(seed), dice{rand.New(rand.NewPCG(seed, 11))}
		all, s := tasks(t, w.script(seed), w.scenario(never), policy.Semantics(w.platform)), w.start
		for range 60 {
			f := w.functions[d.IntN(len(w.functions))]
			step, tag := policy.Step{Op: "finish", Function: f.name, Worker: w.workers[d.IntN(len(w.workers))].name}, d.pick(f.tag, f.tag, "default", "c")
			if p := w.policies[tag]; p != nil && !d.oneIn(8) {
				step.Op, step.Block = "schedule", tag+"["+strconv.Itoa(d.IntN(len(p.blocks)))+"]"
			}
			next := s
			allowed := w.take(&next, step)
			if all[0].take(step) != allowed {
				t.Fatalf("seed %d: in %v, the scheduler says %t to %v, and the PDDL does not", seed, s, allowed, step)
			} else if allowed {
				s = next
			}
			for i, k := range all {
				if k.numbers = all[0].numbers; k.holds(k.goal, binding{}) != w.meets(s, w.conditions[i], nil) {
					t.Fatalf("seed %d: in %v, the goal differs from %s", seed, s, w.conditions[i])
				}
			}
		}
	}
}
