// Package design reads and writes the design file: what a user wants deployed.
package design

import "github.com/lipari-deploy/lipari/internal/diag"

// A Design is a design file as written. Names of services, components, requirements and variables
// are in lower case, and are not yet checked against a catalog.
type Design struct {
	Name string
	// Target is empty if the file does not say.
	Target   Target
	Services []Service
	// Apart lists groups of services of which no two share a machine. Together lists groups in
	// which the others run wherever the first does.
	Apart, Together []Group
	// Rules are further constraints, in the specification language of Zephyrus.
	Rules []Rule
	// Survive is the loss that the deployment must outlast.
	Survive Survive
	// Budget bounds the monthly cost.
	Budget Budget
	// File is the name that positions carry; {file: PATH} values are relative to its folder.
	File string
	// Source is the text that was parsed, as UTF-8 with LF line ends.
	Source []byte
}

// A Target is where machines come from.
type Target struct {
	// Kind is "local", "hosts" or "simulated".
	Kind string
	// Transport is "xmpp" if agents connect outward to a chat server, or empty for SSH.
	Transport string
	// Mirror is the Debian mirror for local machines, or empty for the default.
	Mirror string
	// Hosts are the machines of the kind "hosts".
	Hosts []Host
	At    diag.Position
}

// A Host is a machine that the user already has.
type Host struct {
	// SSH is the destination as ssh takes it.
	SSH string
	// Address is where the other hosts reach it, or empty to ask the host.
	Address string
	// Zone names what it can fail together with, or is empty.
	Zone string
	// Cents is what using it costs a month, in hundredths.
	Cents int64
	At    diag.Position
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
	// Replicas is 0 if the file does not say.
	Replicas int
	// State picks a branch of the component's lifecycle, or is empty.
	State string
	Use   []Use
	Set   []Setting

	At, ComponentAt, ReplicasAt, StateAt diag.Position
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
