package zephyrus

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Configuration lists machines, the instances on them, and their bindings. It marshals in version 1.
type Configuration struct {
	Version    int         `json:"version"`
	Locations  []Location  `json:"locations"`
	Components []Component `json:"components"`
	Bindings   []Binding   `json:"bindings"`
}

// A Location is a machine, or with a Count the machines NAME-1 to NAME-Count.
type Location struct {
	Name       string     `json:"name"`
	Count      int        `json:"count,omitempty"`
	Repository string     `json:"repository,omitempty"`
	Resources  Map[int64] `json:"provide_resources,omitempty"`
	Packages   []string   `json:"packages_installed,omitempty"`
	Cost       int64      `json:"cost"`
}

// A Component is an instance. Its State is empty if its type has no lifecycle.
type Component struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	State    string `json:"state,omitempty"`
	Location string `json:"location"`
}

// A Binding joins two instances, by name.
type Binding struct {
	Port     string `json:"port"`
	Requirer string `json:"requirer"`
	Provider string `json:"provider"`
}

// maxCount bounds the machines that one location stands for.
const maxCount = 1_000_000

// ReadConfiguration reads a configuration in any dialect. Check holds it against a universe.
func ReadConfiguration(path string) (*Configuration, error) {
	return read("configuration", path, ParseConfiguration)
}

// ParseConfiguration is ReadConfiguration for text in memory.
func ParseConfiguration(data []byte) (*Configuration, error) {
	var file struct {
		Version   int `json:"version"`
		Locations []struct {
			Location
			Count *int   `json:"count"`
			Cost  *int64 `json:"cost"`
		} `json:"locations"`
		Components []struct {
			Component
			OldName     string `json:"component_name"`
			OldType     string `json:"component_type"`
			OldLocation string `json:"component_location"`
		} `json:"components"`
		Bindings []Binding `json:"bindings"`
	}
	if err := decode(data, &file); err != nil {
		return nil, err
	}
	if file.Locations == nil && file.Components == nil {
		return nil, errors.New("it has neither locations nor components")
	}
	c := &Configuration{Version: 1, Bindings: file.Bindings}
	for _, l := range file.Locations {
		l.Location.Cost = *cmp.Or(l.Cost, new(int64(1)))
		if l.Count != nil {
			if l.Location.Count = *l.Count; *l.Count == 0 {
				continue
			}
		}
		c.Locations = append(c.Locations, l.Location)
	}
	for _, i := range file.Components {
		c.Components = append(c.Components,
			Component{cmp.Or(i.Name, i.OldName), cmp.Or(i.Type, i.OldType), i.State, cmp.Or(i.Location, i.OldLocation)})
	}
	return c, cmp.Or(checkVersion(file.Version), c.checkLocations(), c.checkComponents())
}

func (c *Configuration) checkLocations() error {
	seen, counts := make(names, len(c.Locations)), map[string]int{}
	for _, l := range c.Locations {
		if err := cmp.Or(seen.declare("location", l.Name), checkAmounts(l.Name, l.Resources)); err != nil {
			return err
		}
		if l.Cost < 0 || l.Cost > maxAmount {
			return fmt.Errorf("location %q has a cost outside 0 to %d", l.Name, int64(maxAmount))
		}
		if l.Count < 0 || l.Count > maxCount {
			return fmt.Errorf("location %q has a count outside 0 to %d", l.Name, maxCount)
		}
		counts[l.Name] = l.Count
	}
	for _, l := range c.Locations {
		if stem, number := splitNumber(l.Name); l.Count == 0 && number > 0 && number <= counts[stem] {
			return fmt.Errorf("location %q is also one of the machines that %q stands for", l.Name, stem)
		}
	}
	return nil
}

// splitNumber reads NAME-N. The number is 0 for any other name.
func splitNumber(name string) (stem string, number int) {
	dash := strings.LastIndexByte(name, '-')
	number, err := strconv.Atoi(name[dash+1:])
	if dash < 0 || err != nil || strconv.Itoa(number) != name[dash+1:] {
		return name, 0
	}
	return name[:dash], number
}

func (c *Configuration) checkComponents() error {
	seen := make(names, len(c.Components))
	for _, i := range c.Components {
		if err := seen.declare("component", i.Name); err != nil {
			return err
		}
	}
	for _, b := range c.Bindings {
		for _, end := range []string{b.Requirer, b.Provider} {
			if !seen[end] {
				return fmt.Errorf("a binding of %s names %q, which is not among the components", b.Port, end)
			}
		}
	}
	return nil
}

// Check verifies that the universe has the type and the state of every instance.
func (c *Configuration) Check(u *Universe) error {
	for _, i := range c.Components {
		switch t := u.Type(i.Type); {
		case t == nil:
			return fmt.Errorf("component %q is of type %q, which the universe lacks", i.Name, i.Type)
		case t.State(i.State) == nil && i.State == "":
			return fmt.Errorf("component %q needs a state, as its type %q has a lifecycle", i.Name, i.Type)
		case t.State(i.State) == nil:
			return fmt.Errorf("component %q is in state %q, which its type %q lacks", i.Name, i.State, i.Type)
		}
	}
	return nil
}
