package planner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// A problem is the input of Plan.
type problem struct {
	types           []Type
	current, wanted Configuration
}

func (p problem) plan() ([]Step, error) { return Plan(p.types, p.current, p.wanted) }

func (p problem) lifecycle(name string) []State {
	return p.types[slices.IndexFunc(p.types, func(t Type) bool { return t.Name == name })].States
}

// A replay applies steps to a configuration by the rules of the model, knowing nothing of how they
// were planned.
type replay struct {
	problem
	Configuration
	// lenient lets an instance go back through states whose requirements are not met.
	lenient bool
}

func newReplay(p problem) *replay { return (&replay{problem: p, Configuration: p.current}).clone() }

func (r *replay) clone() *replay {
	c := *r
	c.Configuration = Configuration{slices.Clone(r.Machines), slices.Clone(r.Instances), slices.Clone(r.Bindings)}
	return &c
}

func find(c Configuration, name string) int {
	return slices.IndexFunc(c.Instances, func(in Instance) bool { return in.Name == name })
}

func findBinding(c Configuration, port, requirer, provider string) int {
	return slices.IndexFunc(c.Bindings, func(b Binding) bool {
		return b.Port == port && b.Requirer == requirer && b.Provider == provider
	})
}

func stateIndex(states []State, name string) int {
	return slices.IndexFunc(states, func(s State) bool { return s.Name == name })
}

func (r *replay) state(name string) State {
	i := find(r.Configuration, name)
	if i < 0 {
		return State{}
	}
	states := r.lifecycle(r.Instances[i].Type)
	return states[stateIndex(states, r.Instances[i].State)]
}

// A fault is a requirement, capacity or conflict that does not hold.
type fault struct{ instance, kind, port, other string }

func (r *replay) faults() []fault {
	var faults []fault
	for _, in := range r.Instances {
		state := r.state(in.Name)
		live, load := map[string]int{}, map[string]int{}
		for _, b := range r.Bindings {
			if b.Requirer == in.Name && r.state(b.Provider).Provides[b.Port] != 0 {
				live[b.Port]++
			}
			if b.Provider == in.Name {
				load[b.Port]++
			}
		}
		for port, need := range state.Requires {
			if live[port] < need {
				faults = append(faults, fault{in.Name, "lacks", port, ""})
			}
		}
		for port, room := range state.Provides {
			if room > 0 && load[port] > room {
				faults = append(faults, fault{in.Name, "overloads", port, ""})
			}
		}
		for _, port := range state.Conflicts {
			for _, other := range r.Instances {
				if _, ok := r.state(other.Name).Provides[port]; ok && other.Name != in.Name {
					faults = append(faults, fault{in.Name, "conflicts", port, other.Name})
				}
			}
		}
	}
	return faults
}

// take applies a step, which must be possible and cause no fault.
func (r *replay) take(s Step) error {
	known, backward := r.faults(), r.backward(s)
	if err := r.apply(s); err != nil {
		return fmt.Errorf("%s: %w", label(s), err)
	}
	for _, f := range r.faults() {
		excused := slices.Contains(known, f)
		switch {
		case f.kind == "lacks" && s.Do == Change && f.instance == s.Instance:
			excused = r.lenient && backward
		case f.kind == "lacks" && r.lenient && slices.ContainsFunc(r.Instances, r.startedShort(f)):
			excused = true
		case f.kind == "overloads" && s.Do == Bind && s.Provider == f.instance && s.Port == f.port:
			excused = findBinding(r.current, s.Port, s.Requirer, s.Provider) >= 0
		}
		if !excused {
			return fmt.Errorf("%s: %v", label(s), f)
		}
	}
	return nil
}

// startedShort matches an instance that may never have had the port, since it has not gone forward.
// In some orders it gains a provider by chance, and loses it again.
func (r *replay) startedShort(f fault) func(Instance) bool {
	return func(in Instance) bool {
		i := find(r.current, in.Name)
		states := r.lifecycle(in.Type)
		return in.Name == f.instance && i >= 0 && slices.Contains(ancestry(states, r.current.Instances[i].State), stateIndex(states, in.State))
	}
}

// ancestry lists a state and those before it, in a tree whose parents are listed first.
func ancestry(states []State, name string) []int {
	at := stateIndex(states, name)
	if at == 0 {
		return []int{0}
	}
	return append(ancestry(states, states[at].Next[0]), at)
}

func (r *replay) backward(s Step) bool {
	i := find(r.Configuration, s.Instance)
	if s.Do != Change || i < 0 {
		return false
	}
	states := r.lifecycle(r.Instances[i].Type)
	return stateIndex(states, s.To) < stateIndex(states, s.From)
}

func (r *replay) apply(s Step) error {
	if running := s.Machine == "" || slices.Contains(r.Machines, s.Machine); running == (s.Do == Boot) {
		return errors.New("the machine runs already, or not yet")
	}
	switch s.Do {
	case Boot:
		r.Machines = append(r.Machines, s.Machine)
	case Destroy:
		if slices.ContainsFunc(r.Instances, func(in Instance) bool { return in.Machine == s.Machine }) {
			return errors.New("the machine is in use")
		}
		r.Machines = slices.DeleteFunc(r.Machines, func(m string) bool { return m == s.Machine })
	case Bind, Unbind:
		return r.applyToBinding(s)
	default:
		return r.applyToInstance(s)
	}
	return nil
}

func (r *replay) applyToBinding(s Step) error {
	provider, i := find(r.Configuration, s.Provider), findBinding(r.Configuration, s.Port, s.Requirer, s.Provider)
	switch {
	case provider < 0 || find(r.Configuration, s.Requirer) < 0 || r.Instances[provider].Machine != s.Machine:
		return errors.New("an end does not exist there")
	case s.Do == Unbind && i >= 0:
		r.Bindings = slices.Delete(r.Bindings, i, i+1)
	case s.Do == Unbind || r.state(s.Provider).Provides[s.Port] == 0:
		return errors.New("not bound, or not provided")
	case i < 0:
		r.Bindings = append(r.Bindings, Binding{Port: s.Port, Requirer: s.Requirer, Provider: s.Provider})
	case !r.Bindings[i].Stale:
		return errors.New("bound already")
	default:
		r.Bindings[i].Stale = false
	}
	return nil
}

func (r *replay) applyToInstance(s Step) error {
	i := find(r.Configuration, s.Instance)
	if (i < 0) != (s.Do == Create) {
		return errors.New("the instance exists already, or not yet")
	}
	if s.Do == Create {
		r.Instances = append(r.Instances, Instance{Name: s.Instance, Type: s.Type, State: r.lifecycle(s.Type)[0].Name, Machine: s.Machine})
		return nil
	}
	in := &r.Instances[i]
	attached := func(b Binding) bool { return b.Requirer == in.Name || b.Provider == in.Name }
	switch {
	case in.Machine != s.Machine:
		return errors.New("wrong machine")
	case s.Do == Delete && in.State == r.lifecycle(in.Type)[0].Name && !slices.ContainsFunc(r.Bindings, attached):
		r.Instances = slices.Delete(r.Instances, i, i+1)
	case s.Do == Refresh && len(in.Stale) > 0 && in.Stale[0] == s.To:
		in.Stale = in.Stale[1:]
	case s.Do == Change && in.State == s.From && slices.Contains(r.state(in.Name).Next, s.To) && (r.backward(s) || len(in.Stale) == 0):
		in.State, in.Stale = s.To, slices.DeleteFunc(slices.Clone(in.Stale), func(name string) bool { return name == s.From })
	default:
		return errors.New("not possible now")
	}
	return nil
}

// fingerprint is equal for equal configurations. A stale binding that nobody serves cannot be renewed.
func (r *replay) fingerprint() string {
	parts := slices.Clone(r.Machines)
	for _, in := range r.Instances {
		parts = append(parts, in.Name+"="+in.State+"~"+strings.Join(in.Stale, "~"))
	}
	for _, b := range r.Bindings {
		stale := b.Stale && r.state(b.Provider).Provides[b.Port] != 0
		parts = append(parts, fmt.Sprint(b.Requirer, ".", b.Port, ">", b.Provider, stale))
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

func (p problem) goal() string { return (&replay{problem: p, Configuration: p.wanted}).fingerprint() }

// ancestors returns, for each step, all that it waits for.
func ancestors(plan []Step) []map[int]bool {
	all := make([]map[int]bool, len(plan))
	for _, s := range plan {
		all[s.ID] = map[int]bool{}
		for _, earlier := range s.After {
			all[s.ID][earlier] = true
			maps.Copy(all[s.ID], all[earlier])
		}
	}
	return all
}

// randomOrder takes the steps in a random order, each as soon as what it waits for is done.
// That runs some steps far ahead and leaves others far behind, which is what finds a missing edge.
func randomOrder(plan []Step, random *rand.Rand) []Step {
	var order []Step
	taken := make([]bool, len(plan))
	var take func(id int)
	take = func(id int) {
		if !taken[id] {
			taken[id] = true
			for _, i := range random.Perm(len(plan[id].After)) {
				take(plan[id].After[i])
			}
			order = append(order, plan[id])
		}
	}
	for _, id := range random.Perm(len(plan)) {
		take(id)
	}
	return order
}

// check replays a plan in several orders, and checks the steps that must not overlap.
func (p problem) check(plan []Step, lenient bool, orders int) error {
	for id, s := range plan {
		if s.ID != id || len(s.After) > 0 && slices.Max(s.After) >= id {
			return fmt.Errorf("%s is out of place", label(s))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range orders {
		r := newReplay(p)
		r.lenient = lenient
		for _, s := range randomOrder(plan, random) {
			if err := r.take(s); err != nil {
				return err
			}
		}
		if r.fingerprint() != p.goal() {
			return fmt.Errorf("ends in %s, not in %s", r.fingerprint(), p.goal())
		}
	}
	return p.checkOverlaps(plan)
}

func (p problem) checkOverlaps(plan []Step) error {
	waits := ancestors(plan)
	turns := make([]turn, len(plan))
	for id, s := range plan {
		turns[id] = p.turn(s)
	}
	for _, b := range plan {
		for _, a := range plan[:b.ID] {
			first, second := turns[a.ID], turns[b.ID]
			serial := first.state != "" && first.state == second.state
			if !waits[b.ID][a.ID] && (serial || disturbs(a, b) || disturbs(b, a)) {
				return fmt.Errorf("%s may overlap %s", label(a), label(b))
			}
			if serial && second.place >= 0 && first.place > second.place {
				return fmt.Errorf("%s goes before %s", label(a), label(b))
			}
		}
	}
	return nil
}

func disturbs(bind, s Step) bool { return bind.Do == Bind && s.Instance == bind.Provider }

// A turn is a step's serial state, if any, and the place of its instance: -1 if it leaves the state.
type turn struct {
	state string
	place int
}

func (p problem) turn(s Step) turn {
	if s.Do != Change && s.Do != Refresh {
		return turn{}
	}
	both := Configuration{Instances: slices.Concat(p.wanted.Instances, p.current.Instances)}
	place := find(both, s.Instance)
	kind := both.Instances[place].Type
	states := p.lifecycle(kind)
	from, to := stateIndex(states, cmp.Or(s.From, s.To)), stateIndex(states, s.To)
	if to < from {
		to, place = from, -1
	}
	if !states[to].Serial {
		return turn{}
	}
	return turn{kind + ":" + states[to].Name, place}
}
