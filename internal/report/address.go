package report

// An Address is a public one that outlives the machine which has it.
type Address struct {
	// Kind is what the target calls it, such as "Elastic IP".
	Kind    string `json:"kind"`
	Machine string `json:"machine"`
	// IP is empty until it has been made.
	IP string `json:"ip,omitempty"`
	// Cost is part of its machine's if Included is set.
	Cost     Money `json:"cost"`
	Included bool  `json:"included,omitempty"`
}

// A DNSRecord is one that a domain needs.
type DNSRecord struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Value is the address of Machine. It is empty until that is known.
	Value   string `json:"value,omitempty"`
	Machine string `json:"machine,omitempty"`
	// Keeper is "route53" if Lipari writes it, "manual" if a run waits for the user to, and else "none".
	Keeper string `json:"keeper"`
	// Replaces describes a record that Lipari did not write, and that goes.
	Replaces string `json:"replaces,omitempty"`
}

// Destination says where the record leads.
func (r DNSRecord) Destination() string {
	if r.Value == "" {
		return "the address of " + r.Machine
	}
	return r.Value
}

// Note says who writes the record.
func (r DNSRecord) Note() string {
	switch {
	case r.Replaces != "":
		return "Lipari writes it on Route 53, in place of " + r.Replaces
	case r.Keeper == "route53":
		return "Lipari keeps it on Route 53"
	case r.Keeper == "manual":
		return "yours to keep; Lipari waits for it"
	}
	return "yours to keep; Lipari does not look for it"
}
