package metis

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

// A Request names the files to plan from, and either a Target, as TYPE:STATE, or a Wanted
// configuration. Current is empty for an empty system.
type Request struct {
	Universe, Current string
	Target, Wanted    string
}

// NoPlan says that no plan was found, why, and whether it is proved that none exists.
type NoPlan = planner.NoPlanError

// Plan reads the files and plans. Its error is a *NoPlan, or else a fault in the input.
func Plan(ctx context.Context, r Request) ([]planner.Step, error) {
	u, err := readUniverse(r.Universe)
	if err != nil {
		return nil, err
	}
	current, err := readConfiguration(r.Current, u)
	if err != nil {
		return nil, err
	}
	if r.Wanted == "" {
		name, state, err := findTarget(u, r.Target)
		if err != nil {
			return nil, err
		}
		return planner.ReachState(ctx, types(u), configuration(current), name, state)
	}
	wanted, err := readConfiguration(r.Wanted, u)
	if err != nil {
		return nil, err
	}
	if err := checkLocations(current, wanted); err != nil {
		return nil, err
	}
	return planner.Reach(ctx, types(u), configuration(current), configuration(wanted))
}

func readConfiguration(path string, u *zephyrus.Universe) (*zephyrus.Configuration, error) {
	if path == "" {
		return &zephyrus.Configuration{}, nil
	}
	c, err := zephyrus.ReadConfiguration(path)
	if err != nil {
		return nil, err
	}
	if err := c.Check(u); err != nil {
		return nil, fmt.Errorf("cannot use the configuration %s: %w", path, err)
	}
	return c, nil
}

// configuration leaves machines out, since these plans have no steps for them.
func configuration(c *zephyrus.Configuration) (out planner.Configuration) {
	for _, i := range c.Components {
		out.Instances = append(out.Instances, planner.Instance{Name: i.Name, Type: i.Type, State: i.State})
	}
	for _, b := range c.Bindings {
		out.Bindings = append(out.Bindings, planner.Binding{Port: b.Port, Requirer: b.Requirer, Provider: b.Provider})
	}
	return out
}

func checkLocations(current, wanted *zephyrus.Configuration) error {
	now := map[string]string{}
	for _, i := range current.Components {
		now[i.Name] = i.Location
	}
	for _, i := range wanted.Components {
		if from := now[i.Name]; from != "" && i.Location != "" && from != i.Location {
			return fmt.Errorf("cannot move %q from %s to %s: an instance stays where it is; give the new one another name", i.Name, from, i.Location)
		}
	}
	return nil
}

func findTarget(u *zephyrus.Universe, target string) (name, state string, err error) {
	name, state, _ = strings.Cut(strings.TrimSpace(target), ":")
	var known []string
	t := u.Type(name)
	if t == nil {
		for _, t := range u.Types {
			known = append(known, t.Name)
		}
		return "", "", fmt.Errorf("the universe has no type %q; %s", name, diag.Suggest(name, known))
	}
	if t.State(state) == nil {
		for _, s := range t.States {
			known = append(known, s.Name)
		}
		return "", "", fmt.Errorf("type %s has no state %q; %s", name, state, diag.Suggest(state, known))
	}
	return name, state, nil
}

type step struct {
	ID       int          `json:"id"`
	After    []int        `json:"after"`
	Do       planner.Verb `json:"do"`
	Instance string       `json:"instance,omitempty"`
	Type     string       `json:"type,omitempty"`
	From     string       `json:"from,omitempty"`
	To       string       `json:"to,omitempty"`
	Port     string       `json:"port,omitempty"`
	Requirer string       `json:"requirer,omitempty"`
	Provider string       `json:"provider,omitempty"`
}

// Write prints a plan as JSON, with a step on each line.
func Write(w io.Writer, steps []planner.Step) error {
	out, separator := bufio.NewWriter(w), ""
	fmt.Fprint(out, `{"steps": [`)
	for _, s := range steps {
		line, err := json.Marshal(step{s.ID, append([]int{}, s.After...), s.Do, s.Instance, s.Type, s.From, s.To, s.Port, s.Requirer, s.Provider})
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n  %s", separator, line)
		separator = ","
	}
	fmt.Fprint(out, "\n]}\n")
	return out.Flush()
}
