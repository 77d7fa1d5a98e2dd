package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The values of Reading.Level.
const (
	Fine    = "fine"
	Warning = "warning"
	Trouble = "trouble" // it makes the deployment Degraded
	Unknown = "unknown" // its script failed
)

// A Reading says how something is doing that no repair would mend, such as a disk or a certificate.
type Reading struct {
	Name    string `json:"name"`
	Machine string `json:"machine"`
	// Instance is empty for a reading of the machine's own.
	Instance string `json:"instance,omitempty"`
	Level    string `json:"level"`
	Text     string `json:"text"`
}

// Of names the instance, or else the machine.
func (r Reading) Of() string { return cmp.Or(r.Instance, r.Machine) }

// Subject names the reading within its deployment, as in "disk of m1".
func (r Reading) Subject() string { return r.Name + " of " + r.Of() }

// Problem is how a status lists a reading that tells of trouble.
func (r Reading) Problem() string { return "the " + r.Subject() + ": " + r.Text }

// Faults lists the problems that are not those of readings, and so may be repaired.
func (s *Status) Faults() []string {
	return slices.DeleteFunc(slices.Clone(s.Problems), func(problem string) bool {
		return slices.ContainsFunc(s.Readings, func(r Reading) bool { return r.Level == Trouble && r.Problem() == problem })
	})
}

// Sound reports whether the last run finished and every check passes, whatever the readings say.
func (s *Status) Sound() bool { return s.State == Ready || s.State == Degraded && len(s.Faults()) == 0 }

// GroupReadings joins those that say the same, and leaves out those with nothing to say.
func GroupReadings(readings []Reading) [][]Reading {
	var groups [][]Reading
	index := map[[3]string]int{}
	for _, r := range readings {
		key := [3]string{r.Name, r.Level, r.Text}
		if at, seen := index[key]; seen {
			groups[at] = append(groups[at], r)
		} else if r.Text != "" {
			index[key], groups = len(groups), append(groups, []Reading{r})
		}
	}
	return groups
}

// ReadingsOf names what a group's readings are of.
func ReadingsOf(group []Reading) string {
	const most = 3
	var names []string
	for _, r := range group[:min(len(group), most)] {
		names = append(names, r.Of())
	}
	if len(group) > most {
		names = append(names, fmt.Sprintf("and %d more", len(group)-most))
	}
	return strings.Join(names, ", ")
}
