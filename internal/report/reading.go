package report

import "cmp"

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
