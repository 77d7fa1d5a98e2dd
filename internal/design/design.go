// Package design reads and writes the design file: what a user wants deployed.
package design

import (
	"cmp"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// A Design is a design file as written. Names of services, components, requirements and variables
// are in lower case, and are not yet checked against a catalog.
type Design struct {
	Name string
	// Target is the one target, and Targets are several. The file may give neither.
	Target  Target
	Targets []Target
	// AllowClearText lets bindings cross from one target to another, unencrypted.
	AllowClearText bool
	Services       []Service
	// Domains are the names of the deployment's one site, that of its URL first.
	Domains []Reference
	// DNS says how their records, and those of the services' names, come to be.
	DNS DNS
	// Apart lists groups of services of which no two share a machine. Together lists groups in
	// which the others run wherever the first does.
	Apart, Together []Group
	// Rules are further constraints, in the specification language of Zephyrus.
	Rules []Rule
	// System is what machines run, unless a service says otherwise.
	System System
	// Survive is the loss that the deployment must outlast.
	Survive Survive
	// Budget bounds the monthly cost.
	Budget Budget
	// AutomaticRepair lets a process that watches the deployment repair it unasked.
	AutomaticRepair bool
	// Protect refuses the removal of the deployment.
	Protect bool
	// Alerts says where they are sent, besides the pages and chat.
	Alerts []Setting
	// Colleagues may log in to every machine.
	Colleagues []Colleague
	// Inputs are variables that the settings of several services can share.
	Inputs    []knowledgebase.Variable
	Outputs   []Output
	Workflows []Workflow
	// Bundle is nil for a design that was written as one.
	Bundle *Bundle
	// Enclosures is nil unless the design was sent from another host with what it reads there.
	Enclosures *Enclosures
	// Backups is nil if none are scheduled.
	Backups *Backups
	// Policy is the scheduling policy for functions, or nil.
	Policy *Policy
	// File is the name that positions carry; {file: PATH} values are relative to its folder.
	File string
	// Source is the text that was parsed, as UTF-8 with LF line ends.
	Source []byte
	// Retargeted is what Source held before Retarget made it untrue. Positions still refer to it.
	Retargeted []byte
}

// Retarget puts all of the design on a kind of target. Its own settings stay if it names the same kind, or if none is given.
func (d *Design) Retarget(kind string) {
	if kind == "" || kind == d.Target.Kind {
		return
	}
	d.Target, d.Targets, d.Source, d.Retargeted = Target{Kind: kind}, nil, nil, d.Source
	for i := range d.Services {
		d.Services[i].Target = ""
	}
}

// AllTargets lists the design's targets, of which there may be none.
func (d *Design) AllTargets() []Target {
	if d.Target.Kind != "" {
		return []Target{d.Target}
	}
	return d.Targets
}

// A Target is where machines come from. Its JSON is a stored format.
type Target struct {
	// Kind is "local", "hosts", "aws", "openstack", "simulated" or a custom one.
	Kind string `json:"kind"`
	// Name is empty for a target that goes by its kind.
	Name string `json:"name,omitempty"`
	// Transport is "xmpp" if agents connect outward to a chat server, or empty for SSH.
	Transport string `json:"transport,omitempty"`
	// Mirror is the Debian mirror for local machines, or empty for the default.
	Mirror string `json:"mirror,omitempty"`
	// Hosts are the machines of the kind "hosts".
	Hosts []Host `json:"hosts,omitempty"`
	// Settings are those of a cloud, by key. The items of a list are separated by commas.
	Settings map[string]string `json:"settings,omitempty"`
	At       diag.Position     `json:"-"`
}

// ID is what services and messages call the target.
func (t Target) ID() string { return cmp.Or(t.Name, t.Kind) }

// List returns the items of a setting.
func (t Target) List(key string) []string {
	return strings.FieldsFunc(t.Settings[key], func(r rune) bool { return r == ',' })
}

// A Host is a machine that the user already has.
type Host struct {
	// SSH is the destination as ssh takes it.
	SSH string `json:"ssh"`
	// Address is where the other hosts reach it, or empty to ask the host.
	Address string `json:"address,omitempty"`
	// Zone names what it can fail together with, or is empty.
	Zone string `json:"zone,omitempty"`
	// Cents is what using it costs a month, in hundredths.
	Cents int64         `json:"cents,omitempty"`
	At    diag.Position `json:"-"`
}

// A Rule is a constraint as it was written.
type Rule struct {
	Text string
	At   diag.Position
}

// Survive names a kind of loss: "machine", "zone", or "" for none.
type Survive struct {
	Loss string
	At   diag.Position
}

// A Budget is a monthly price in hundredths, or 0 for no bound.
type Budget struct {
	Cents int64
	At    diag.Position
}

// A Service is one use of a component.
type Service struct {
	Name string
	// Component is Name unless the file says otherwise.
	Component string
	// Outside names the port that it provides without Lipari running it. Component then means nothing.
	Outside string
	// Replicas is 0 if the file does not say.
	Replicas int
	// System is what its machines run.
	System System
	Volume Volume
	// Resources raise what one instance takes above what its component says.
	Resources []Resource
	// State picks a branch of the component's lifecycle, or is empty.
	State string
	// Domains are the names under which users reach it, that of its URL first.
	Domains []Reference
	// Target pins the service to one of several, or is empty.
	Target string
	Use    []Use
	Set    []Setting

	At, ComponentAt, ReplicasAt, StateAt, TargetAt diag.Position
}

// A Use names the service, or the component to add, that meets a requirement.
type Use struct {
	Requirement, Provider string
	At, ProviderAt        diag.Position
}

// A Setting gives a value to a variable, or as REQUIREMENT.NAME to one that is sent to a provider.
// Env or File, if set, says where to read it; otherwise it is Value, exactly as typed, with one
// item of a list on each line.
type Setting struct {
	Name             string
	Value, Env, File string
	// Template, if set, makes the value from the design's inputs.
	Template string
	// Entries is not nil if the value was written as keys and values, which only a map takes.
	Entries []Setting
	// Asked marks a key under "alerts" that has no value, which is then asked for.
	Asked bool
	// List is true if Value was written as a list, which only some variables take.
	List        bool
	At, ValueAt diag.Position
}

// A Group is the services of one placement rule.
type Group struct {
	Services []Reference
	At       diag.Position
}

// A Reference is a name, with the place where it was written.
type Reference struct {
	Name string
	At   diag.Position
}

// Service returns the service of that name, or nil.
func (d *Design) Service(name string) *Service {
	for i := range d.Services {
		if d.Services[i].Name == name {
			return &d.Services[i]
		}
	}
	return nil
}

// Entry returns the service of that name, and first lists it, as a use of the component, if the design does not.
func (d *Design) Entry(name, component string) *Service {
	if d.Service(name) == nil {
		d.Services = append(d.Services, Service{Name: name, Component: component})
	}
	return d.Service(name)
}
