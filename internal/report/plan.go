// Package report holds what Lipari tells its users, in the shapes that every front end renders and
// that --json prints. Nothing in it is secret.
package report

import (
	"encoding/json"
	"math"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// Money is a monthly price in hundredths. In JSON it is a number of whole units.
type Money int64

// MarshalJSON implements json.Marshaler.
func (m Money) MarshalJSON() ([]byte, error) { return json.Marshal(float64(m) / 100) }

// UnmarshalJSON implements json.Unmarshaler.
func (m *Money) UnmarshalJSON(data []byte) error {
	var units float64
	if err := json.Unmarshal(data, &units); err != nil {
		return err
	}
	*m = Money(math.Round(units * 100))
	return nil
}

// The values of Plan.Status.
const (
	Optimal  = "optimal"  // no cheaper placement keeps what is running
	Feasible = "feasible" // the time limit came before the proof
)

// A Plan says what a deployment will be, and the steps that lead there.
type Plan struct {
	Name   string `json:"name"`
	Target string `json:"target"`
	// Simulated means that there are no machines behind it. Every view must say so.
	Simulated bool `json:"simulated,omitempty"`
	// Existing means that the deployment is there already, and Removal that it is to go.
	Existing bool `json:"existing,omitempty"`
	Removal  bool `json:"removal,omitempty"`
	// Errand is set if the plan leaves the design alone. Title then says what it does, as in "Backing up blog".
	Errand Errand `json:"errand,omitempty"`
	Title  string `json:"title,omitempty"`
	// RollbackOf is the failed run whose change this plan takes back.
	RollbackOf int64 `json:"rollback_of,omitempty"`
	// Backup is the file that a backup writes, or that a restore reads.
	Backup *Backup `json:"backup,omitempty"`

	// Fingerprint is the same for two plans only if they would do the same to the same deployment.
	Fingerprint string `json:"fingerprint,omitempty"`

	Status string `json:"status"`
	Cost   Money  `json:"cost"`
	Bound  Money  `json:"bound"`
	// Estimated means that a price is a guess. Every view must say so.
	Estimated bool `json:"estimated,omitempty"`
	// CostBefore is what the deployment costs now.
	CostBefore Money `json:"cost_before"`

	Machines []Machine `json:"machines"`
	Volumes  []Volume  `json:"volumes,omitempty"`
	// Leaving lists the machines that go.
	Leaving     []Machine    `json:"leaving,omitempty"`
	Bindings    []Binding    `json:"bindings"`
	PublicPorts []PublicPort `json:"public_ports"`
	Values      []Value      `json:"values"`
	Steps       []Step       `json:"steps"`

	Addresses  []Address   `json:"addresses,omitempty"`
	DNSRecords []DNSRecord `json:"dns_records,omitempty"`

	// Changes is the difference from an existing deployment.
	Changes []Change `json:"changes,omitempty"`
	// Repack is a cheaper placement that moves instances. It is only an offer.
	Repack *Repack `json:"repack,omitempty"`
	// HeldBack names components that stay as deployed, because the catalog's newer ones would
	// replace instances.
	HeldBack []string `json:"held_back,omitempty"`

	// Policy says what was verified of the design's scheduling policy, if it has one.
	Policy string `json:"policy,omitempty"`
	// Reasons say what each wish of the design costs, if they were asked for.
	Reasons []Reason `json:"reasons,omitempty"`
	// WeakPoints are the single points of failure.
	WeakPoints []WeakPoint `json:"weak_points,omitempty"`
	// Outages say what an upgrade takes down, in order.
	Outages []Outage `json:"outages,omitempty"`
	// DataLoss says what data the steps destroy. Unless the plan is a removal, running it then
	// takes consent of its own.
	DataLoss []string `json:"data_loss,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// The values of Change.Do.
const (
	Added   = "add"
	Changed = "change"
	Removed = "remove"
)

// A Change is one line of the difference between a deployment and its plan.
type Change struct {
	// Do is "add", "change" or "remove", and Kind "machine", "volume", "instance", "value", "component",
	// "colleague" or "setting".
	Do   string `json:"do"`
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Detail says where it is, or how it changes. It never holds a secret.
	Detail string `json:"detail,omitempty"`
}

// A Repack is what moving instances to fewer or cheaper machines would bring.
type Repack struct {
	Saving Money `json:"saving"`
	// Machines counts those that there would be, and Moves names the instances that are replaced.
	Machines int      `json:"machines"`
	Moves    []string `json:"moves"`
}

// A Machine is one machine of a plan or of a deployment.
type Machine struct {
	Name   string `json:"name"`
	Offer  string `json:"offer"`
	System string `json:"system"`
	Zone   string `json:"zone,omitempty"`
	// Target is set in a deployment of several.
	Target string `json:"target,omitempty"`
	Cost   Money  `json:"cost"`
	// Managed marks an entry that is no machine, but a cloud with the services that it prices by use.
	Managed bool `json:"managed,omitempty"`
	// Resources is what the offer has and Used what its instances take: "cpu" in thousandths of a
	// core, "memory" and "disk" in bytes, any other in thousandths.
	Resources map[string]int64 `json:"resources,omitempty"`
	Used      map[string]int64 `json:"used,omitempty"`
	Address   string           `json:"address,omitempty"`
	// New marks, in a plan, a machine that does not exist yet.
	New bool `json:"new,omitempty"`
	// State is, in a status, "running", "stopped", "unreachable" or "lost"; or, of one that was never
	// booted, "pending", or "unavailable" if its cloud had none to spare.
	State     string     `json:"state,omitempty"`
	Instances []Instance `json:"instances"`
}

// An Instance is one replica of a service.
type Instance struct {
	Name      string `json:"name"`
	Service   string `json:"service"`
	Component string `json:"component"`
	// State is the goal in a plan, and the state reached in a status.
	State string `json:"state"`
	New   bool   `json:"new,omitempty"`
	// Fault says, in a status, what is wrong with the instance.
	Fault string `json:"fault,omitempty"`
}

// A Binding joins two instances.
type Binding struct {
	Port     string `json:"port"`
	Requirer string `json:"requirer"`
	Provider string `json:"provider"`
	// Indirect marks a binding whose traffic goes through an adapter, which has bindings of its own.
	Indirect bool `json:"indirect,omitempty"`
}

// A WeakPoint is a machine whose loss alone takes services down.
type WeakPoint struct {
	Machine  string   `json:"machine"`
	Services []string `json:"services"`
}

// A Reason is one wish of a design, and what it costs.
type Reason struct {
	// Wish is in words, such as "keeping shop apart from database", and At where the design says it.
	Wish string        `json:"wish"`
	At   diag.Position `json:"at,omitzero"`
	// Cost and Machines are what would be saved each month without it, all else being equal.
	Cost     Money `json:"cost"`
	Machines int   `json:"machines"`
	// Text is the whole sentence.
	Text string `json:"text"`
}

// A PublicPort can be reached from outside the deployment.
type PublicPort struct {
	Service string `json:"service"`
	Machine string `json:"machine"`
	Port    int    `json:"port"`
	Scheme  string `json:"scheme"`
	// From lists the address ranges that it is open to, unless that is all.
	From []string `json:"from,omitempty"`
}

// A Value is a variable, and where its value comes from.
type Value struct {
	// Name is SERVICE.VARIABLE, or SERVICE.REQUIREMENT.NAME for one that passes through a binding.
	Name string `json:"name"`
	// Value is empty for a secret, and for one that is missing or known only at run time.
	Value  string `json:"value,omitempty"`
	Secret bool   `json:"secret,omitempty"`
	// Origin is "design", "answer", "suggestion", "default", "generator", "run time" or "missing".
	Origin string `json:"origin"`
	// From names the service that suggests or returns it, or the variable or file that it was read from.
	From string `json:"from,omitempty"`
}

// A Step is one node of a plan.
type Step struct {
	// ID counts from 1, in an order in which the steps could run.
	ID    int   `json:"id"`
	After []int `json:"after"`
	// Do is "boot", "create", "change", "refresh", "drain", "resume", "found", "bind", "unbind",
	// "tend", "expose", "conceal", "secure", "delete", "destroy" or "release". An errand has "run", "save",
	// "load", "verify" and "seal", and an upgrade "patch", "reboot" and "await". A volume has "attach", "mount",
	// "vacate", "hand-over", "detach" and "discard", and a domain "associate", "relinquish", "point" and "withdraw".
	Do string `json:"do"`
	// Title says what the step does, in words.
	Title string `json:"title"`
	// Reason says why a step is repeated.
	Reason string `json:"reason,omitempty"`
	// Quiet marks a step that only keeps the books, which a view for people may leave out.
	Quiet bool `json:"quiet,omitempty"`

	Machine  string `json:"machine,omitempty"`
	Service  string `json:"service,omitempty"`
	Instance string `json:"instance,omitempty"`
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
	Port     string `json:"port,omitempty"`
	Requirer string `json:"requirer,omitempty"`
	Provider string `json:"provider,omitempty"`
}
