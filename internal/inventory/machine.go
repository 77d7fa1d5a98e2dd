package inventory

import "github.com/lipari-deploy/lipari/internal/launcher"

// A Machine is recorded before it is ordered.
type Machine struct {
	Name   string `json:"name"`
	Number int    `json:"number"`
	// Target is the id of its target.
	Target       string           `json:"target"`
	Offer        string           `json:"offer"`
	System       string           `json:"system"`
	Architecture string           `json:"architecture"`
	Features     []string         `json:"features,omitempty"`
	Resources    map[string]int64 `json:"resources"`
	Cents        int64            `json:"cents"`
	Estimated    bool             `json:"estimated,omitempty"`
	// Owned marks a host of the user's, which is handed back and never destroyed.
	Owned bool `json:"owned,omitempty"`
	// Container marks a machine that has no kernel of its own.
	Container bool `json:"container,omitempty"`
	// Managed marks a record that stands for a target's cloud, as the host of managed instances. It
	// is never ordered, priced or lost.
	Managed bool `json:"managed,omitempty"`
	// Zone is where it is, and Zones where else its offer can be had.
	Zone  string   `json:"zone,omitempty"`
	Zones []string `json:"zones,omitempty"`
	// Unavailable says that no zone had such a machine to spare.
	Unavailable bool `json:"unavailable,omitempty"`

	// These are set when it first boots. The image and the host key are pinned from then on.
	Address       string `json:"address,omitempty"`
	PublicAddress string `json:"public_address,omitempty"`
	Image         string `json:"image,omitempty"`
	User          string `json:"user,omitempty"`
	HostKey       string `json:"host_key,omitempty"`

	// OneTimeKey is the host key that a cloud's machine is ordered with, until it has been replaced.
	// NextHostKey is the replacement, from when it is made until it is known to be in use.
	OneTimeKey  *KeyPair `json:"one_time_key,omitempty"`
	NextHostKey string   `json:"next_host_key,omitempty"`
}

// A KeyPair is a launcher.KeyPair as it is stored.
type KeyPair struct {
	Private string `json:"private"`
	Public  string `json:"public"`
}

// Booted reports whether the machine's first boot is complete.
func (m *Machine) Booted() bool { return m.Managed || m.Address != "" && m.OneTimeKey == nil }

// AddressFrom is the address at which another machine reaches this one.
func (m *Machine) AddressFrom(other *Machine) string {
	if other.Target != m.Target && m.PublicAddress != "" {
		return m.PublicAddress
	}
	return m.Address
}

// Handle is the machine as its provider knows it.
func (m *Machine) Handle(deployment string) launcher.Machine {
	return launcher.Machine{
		Deployment: deployment, Name: m.Name, Address: m.Address, PublicAddress: m.PublicAddress,
		Image: m.Image, User: m.User, HostKey: m.HostKey,
	}
}

// Order is the order for the machine, but for what its deployment, firewall and agent add.
func (m *Machine) Order(deployment string) launcher.Order {
	order := launcher.Order{
		Deployment: deployment, Name: m.Name, Offer: m.Offer, System: m.System, Features: m.Features, Zone: m.Zone, Image: m.Image,
	}
	if m.OneTimeKey != nil {
		order.OneTimeHostKey = launcher.KeyPair(*m.OneTimeKey)
	}
	return order
}
