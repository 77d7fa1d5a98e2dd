// Package metis reads the files of the Metis planner, and plans them with the planner.
package metis

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

// readUniverse reads Metis's own format, which is a JSON array, or any of Zephyrus's.
func readUniverse(path string) (*zephyrus.Universe, error) {
	data, err := zephyrus.ReadFile(path)
	var u *zephyrus.Universe
	switch {
	case err != nil:
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")):
		u, err = parseAutomata(data)
	default:
		u, err = zephyrus.ParseUniverse(data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the universe %s: %w", path, err)
	}
	return u, nil
}

type automaton struct {
	Name   string `json:"u_cname"`
	States []struct {
		Name       string   `json:"u_name"`
		Successors []string `json:"u_successors"`
		Provides   []string `json:"u_provides"`
		Requires   []string `json:"u_requires"`
	} `json:"u_automaton"`
}

func parseAutomata(data []byte) (*zephyrus.Universe, error) {
	var automata []automaton
	err := json.Unmarshal(data, &automata)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n")), err)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("a JSON %s before byte %d does not fit Metis's format", mismatch.Value, mismatch.Offset)
	}
	u := &zephyrus.Universe{}
	for i, a := range automata {
		if a.Name == "" || len(a.States) == 0 {
			return nil, fmt.Errorf("type %d needs a u_cname, and states under u_automaton", i+1)
		}
		t := zephyrus.Type{Name: a.Name}
		for j, s := range a.States {
			t.States = append(t.States, zephyrus.State{Name: s.Name, Initial: j == 0, Successors: s.Successors,
				Ports: zephyrus.Ports{Provide: each(s.Provides, zephyrus.Infinite), Require: each(s.Requires, 1)}})
		}
		u.Types = append(u.Types, t)
	}
	return u, err
}

func each(ports []string, n zephyrus.Arity) zephyrus.Map[zephyrus.Arity] {
	arities := make(zephyrus.Map[zephyrus.Arity], len(ports))
	for _, port := range ports {
		arities[port] = n
	}
	return arities
}

// types words a universe for the planner, which takes the first state for the initial one.
func types(u *zephyrus.Universe) []planner.Type {
	var list []planner.Type
	for _, t := range u.Types {
		var states []planner.State
		for _, s := range t.States {
			at := len(states)
			if s.Initial {
				at = 0
			}
			states = slices.Insert(states, at, state(s))
		}
		list = append(list, planner.Type{Name: t.Name, States: states})
	}
	return list
}

func state(s zephyrus.State) planner.State {
	out := planner.State{Name: s.Name, Next: s.Successors, Conflicts: s.Conflict, Provides: map[string]int{}, Requires: map[string]int{}}
	for port, n := range s.Provide {
		if out.Provides[port] = int(n); n >= zephyrus.Infinite {
			out.Provides[port] = planner.Unlimited
		}
	}
	for port, n := range s.Require {
		out.Requires[port] = int(n)
	}
	return out
}
