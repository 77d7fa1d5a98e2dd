package inventory

import "strings"

// An Address is a public one that outlives machines. It is recorded before it is ordered.
type Address struct {
	Name   string `json:"name"`
	Number int    `json:"number"`
	Target string `json:"target"`
	// Machine has it, and answers there under the Domains.
	Machine string   `json:"machine"`
	Domains []string `json:"domains"`
	// These are as in its launcher.AddressOffer.
	Kind      string `json:"kind"`
	Cents     int64  `json:"cents,omitempty"`
	Included  bool   `json:"included,omitempty"`
	Estimated bool   `json:"estimated,omitempty"`
	Forwarded bool   `json:"forwarded,omitempty"`

	// IP is set once it has been made. Settled is false while it may be on another machine, or on none.
	IP      string `json:"ip,omitempty"`
	Settled bool   `json:"settled,omitempty"`
}

// Key implements Record.
func (a *Address) Key() string { return a.Name }

// Extra is what it adds to the price of the machines.
func (a *Address) Extra() int64 {
	if a.Included {
		return 0
	}
	return a.Cents
}

// A DNSRecord leads a domain to a front. It is recorded before it is written.
type DNSRecord struct {
	Name    string `json:"name"`
	Service string `json:"service"`
	// Keeper is one of the design's DNS providers. Profile and Zone are set for Route 53.
	Keeper  string `json:"keeper"`
	Profile string `json:"profile,omitempty"`
	Zone    string `json:"zone,omitempty"`
	// Value is the IP address that it must have, once that is known. Settled says that it was seen to,
	// or that nobody was to look.
	Value   string `json:"value,omitempty"`
	Settled bool   `json:"settled,omitempty"`

	// In a layout, Machine is where it leads. Fault says how the zone differs from what was written,
	// and Replaces describes a foreign record that is to go.
	Machine  string `json:"-"`
	Fault    string `json:"-"`
	Replaces string `json:"-"`
}

// Key implements Record.
func (r *DNSRecord) Key() string { return r.Name }

// Type is that of a DNS record with this value.
func (r *DNSRecord) Type() string {
	if strings.Contains(r.Value, ":") {
		return "AAAA"
	}
	return "A"
}

// AddressList returns the addresses in the order of their names.
func (inv *Inventory) AddressList() []*Address { return byKey(inv.Addresses) }

// DNSRecordList returns the DNS records in the order of their names.
func (inv *Inventory) DNSRecordList() []*DNSRecord { return byKey(inv.DNSRecords) }

// Adrift reports whether an address is known to have left its machine.
func (inv *Inventory) Adrift(a *Address) bool {
	m := inv.Machines[a.Machine]
	return a.Settled && !a.Forwarded && m != nil && m.PublicAddress != a.IP
}

// Outer is the IP address at which visitors reach a machine, or "" if it has not booted.
func (inv *Inventory) Outer(machine string) string {
	for _, a := range inv.Addresses {
		if a.Machine == machine && a.Settled {
			return a.IP
		}
	}
	m := inv.Machines[machine]
	switch {
	case m == nil:
		return ""
	case m.PublicAddress != "":
		return m.PublicAddress
	}
	return m.Address
}
