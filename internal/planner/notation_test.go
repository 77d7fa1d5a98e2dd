package planner

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// parseTypes reads "db: installed, up +sql*2 -disk !sql serial, other^installed; web: ...".
// Each lifecycle is a tree rooted at absent; a state's parent is the one before it, or follows ^.
// A port is provided (+), required (-) or conflicted with (!), and * gives the number.
func parseTypes(text string) []Type {
	var types []Type
	for line := range strings.SplitSeq(text, ";") {
		name, states, _ := strings.Cut(line, ":")
		t := Type{Name: strings.TrimSpace(name), States: []State{{Name: "absent"}}}
		for state := range strings.SplitSeq(states, ",") {
			words := strings.Fields(state)
			name, parent, branches := strings.Cut(words[0], "^")
			at := len(t.States) - 1
			if branches {
				at = slices.IndexFunc(t.States, func(s State) bool { return s.Name == parent })
			}
			addState(&t, at, parseState(name, words[1:]))
		}
		types = append(types, t)
	}
	return types
}

func addState(t *Type, parent int, s State) {
	s.Next = []string{t.States[parent].Name}
	t.States[parent].Next = append(t.States[parent].Next, s.Name)
	t.States = append(t.States, s)
}

func parseState(name string, words []string) State {
	s := State{Name: name, Provides: map[string]int{}, Requires: map[string]int{}}
	for _, word := range words {
		port, number, _ := strings.Cut(word[1:], "*")
		n, err := strconv.Atoi(number)
		switch word[0] {
		case '+':
			if s.Provides[port] = n; err != nil {
				s.Provides[port] = Unlimited
			}
		case '-':
			s.Requires[port] = max(n, 1)
		case '!':
			s.Conflicts = append(s.Conflicts, port)
		default:
			s.Serial = true
		}
	}
	return s
}

// parseConfiguration reads machines (@m), instances (db1=up@m~stale, whose type is the name less
// its digits) and bindings (web1.sql>db1, stale if it ends in ~).
func parseConfiguration(text string) Configuration {
	var c Configuration
	for word := range strings.FieldsSeq(text) {
		stale := strings.Split(word, "~")
		if use, provider, ok := strings.Cut(stale[0], ">"); ok {
			requirer, port, _ := strings.Cut(use, ".")
			c.Bindings = append(c.Bindings, Binding{Port: port, Requirer: requirer, Provider: provider, Stale: len(stale) > 1})
			continue
		}
		instance, machine, _ := strings.Cut(stale[0], "@")
		if name, state, ok := strings.Cut(instance, "="); ok {
			c.Instances = append(c.Instances, Instance{Name: name, Type: strings.TrimRight(name, "0123456789"),
				State: state, Machine: machine, Stale: stale[1:]})
		} else {
			c.Machines = append(c.Machines, machine)
		}
	}
	return c
}

func label(s Step) string {
	switch s.Do {
	case Boot:
		return "+@" + s.Machine
	case Destroy:
		return "-@" + s.Machine
	case Create:
		return "+" + s.Instance
	case Delete:
		return "-" + s.Instance
	case Change:
		return s.Instance + "=" + s.To
	case Refresh:
		return s.Instance + "~" + s.To
	case Bind:
		return fmt.Sprintf("+%s.%s>%s", s.Requirer, s.Port, s.Provider)
	}
	return fmt.Sprintf("-%s.%s>%s", s.Requirer, s.Port, s.Provider)
}

// trace writes a plan as the waves in which it would run if every step took equally long.
func trace(plan []Step) string {
	var waves []string
	wave := make([]int, len(plan))
	for _, s := range plan {
		for _, earlier := range s.After {
			wave[s.ID] = max(wave[s.ID], wave[earlier]+1)
		}
		if wave[s.ID] == len(waves) {
			waves = append(waves, label(s))
		} else {
			waves[wave[s.ID]] += " " + label(s)
		}
	}
	return strings.Join(waves, " | ")
}
