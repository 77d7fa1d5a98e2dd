package inventory

// A Duty is a task that belongs to a machine, and to no instance on it.
type Duty struct {
	Machine string `json:"machine"`
	Name    string `json:"name"`
	// Subject says what it sets up, as in "the colleagues' accounts".
	Subject string `json:"subject"`
	Applied
}

// Key implements Record.
func (d *Duty) Key() string { return d.Machine + " " + d.Name }

// DutyList returns the duties in the order of their keys.
func (inv *Inventory) DutyList() []*Duty { return byKey(inv.Duties) }
