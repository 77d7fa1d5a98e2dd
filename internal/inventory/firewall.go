package inventory

// A Firewall is what one target was last told to let in.
type Firewall struct {
	Target string  `json:"target"`
	Groups []Group `json:"groups"`
	// Settled is false while the target may have something else.
	Settled bool `json:"settled"`
}

// Key implements Record.
func (f *Firewall) Key() string { return f.Target }

// A Group is a launcher.Group as it is stored.
type Group struct {
	Name     string   `json:"name"`
	Machines []string `json:"machines"`
	Rules    []Rule   `json:"rules,omitempty"`
}

// A Rule is a launcher.Rule as it is stored.
type Rule struct {
	First     int    `json:"first"`
	Last      int    `json:"last"`
	FromGroup string `json:"from_group,omitempty"`
	FromRange string `json:"from_range,omitempty"`
}
