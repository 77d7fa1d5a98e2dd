// Package knowledgebase holds the components that Lipari can deploy, and loads and checks them.
package knowledgebase

import (
	"time"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// A Component describes one piece of software. It is read-only once loaded.
type Component struct {
	Name string
	// Title is the name as people write it, with its capitals and spaces. It defaults to Name.
	Title                string
	Summary, Description string
	// Managed is the kind of target that hosts the component instead of a machine, or is empty.
	Managed string
	// Systems and Architectures are those it runs on. No Architectures means any.
	Systems, Architectures []string
	// Resources is what one instance takes: "cpu" in thousandths of a core, "memory" and "disk" in
	// bytes, any other in thousandths.
	Resources map[string]int64
	// Features are what it needs of its machine, such as "fuse" or "volume".
	Features []string
	// Listens lists the TCP ports that it takes on its machine, those of Provides included.
	Listens   []int
	Conflicts Conflicts
	Replicas  Replicas
	// Everywhere puts one instance on each machine that the deployment has for other services.
	Everywhere bool
	// Featured orders the services offered as a deployment's front: the highest is the default.
	Featured int
	// Data lists the folders that hold data, or in words what a managed component holds.
	Data []string

	// Refusals are the combinations of settings that it cannot work with.
	Refusals []Refusal

	Variables []Variable
	Provides  []Port
	Requires  []Requirement
	// States is a tree, parents first, rooted at the implied state Absent.
	States []State
	// Goal is the state that instances are taken to, unless a design or a requirer needs another.
	// It defaults to the last state.
	Goal string
	// Peers is nil if replicas start independently.
	Peers *Peers
	// Drain waits for the work in progress to end. It runs before an instance leaves its goal state,
	// and before an update once its requirers have stopped using it.
	Drain []Action
	// AlwaysLeave has an instance leave its states even when its machine is about to be destroyed.
	AlwaysLeave bool
	// Operations are named actions, which run on request.
	Operations []Operation
	// Backup lists the data that it saves itself, and not through the ports that it requires.
	Backup  []Part
	Restore Restore
	// Imports are what "lipari import" takes, and Snippets what a design may add to its configuration.
	Imports  []Import
	Snippets []Snippet
	// Logs is empty if the software writes only to the journal, under the units that its states name.
	Logs Logs

	// Files holds the component's folder, component.yaml included, by slash-separated path.
	Files map[string][]byte
	At    diag.Position
}

// Absent is the state of an instance before its first state is entered and after it is left.
const Absent = "absent"

// Conflicts lists what a component cannot live with, beyond the listening ports and files that it
// shares with another.
type Conflicts struct {
	// Packages cannot be installed on its machine.
	Packages []string
	// Ports cannot be provided by another instance on its machine.
	Ports []string
	// Global ports cannot be provided by another instance anywhere in the deployment.
	Global []string
}

// Replicas says how many instances a service may have.
type Replicas struct {
	// Min is at least 1, and Default at least Min. A Max of 0 sets no bound.
	Min, Default, Max int
	// PerMachine bounds the instances on one machine, and is at least 1.
	PerMachine int
	// Quorum means that a majority of the replicas must be running.
	Quorum bool
	// Help says what more replicas bring.
	Help string
}

// A Port is something that a component provides.
type Port struct {
	Name string
	// Listen is the TCP port that serves it, or 0. Also lists further ones that requirers connect to.
	Listen int
	Also   []int
	// Scheme, such as "http", lets the port be a public endpoint.
	Scheme string
	// Capacity bounds the bindings that one instance serves. 0 sets no bound.
	Capacity int
	// Via names an adapter: a component that is added beside each requirer, and that provides a
	// port of the same name with Adapts set.
	Via string
	// Adapts names the requirement by which an adapter binds to the replicas of the far end. The
	// port is then never a provider in its own right.
	Adapts string
	// Accepts are the values that each requiring service sends.
	Accepts []Variable
	// Distinct names accepted values of which no two links to one service may have all in common.
	Distinct []string
	// Returns are the values that requirers get back. An adapter's replace those of the far end.
	Returns []Setting
	// Bind and Unbind run on the provider, for each binding.
	Bind, Unbind []Action
	// Backup, if set, saves what the provider keeps for one requiring service.
	Backup *Part
	// KeepsNothing says that there is nothing to save, though the component has data.
	KeepsNothing bool
	probe        *probe
	// Check must pass before a binding counts as made.
	Check []Check
	At    diag.Position
}

// A Requirement is a port that a component needs from another.
type Requirement struct {
	Name, Port string
	// Ask and Help word the question when there are several possible providers.
	Ask, Help string
	// Default names the component to use when a design does not say.
	Default string
	// Count is the least number of distinct providers, at least 1. All binds to every replica.
	Count int
	All   bool
	// ByName also links the requirer to every other site that has a domain and nothing in front of it.
	ByName bool
	// Local puts the provider on the requirer's machine.
	Local bool
	// SameSystem means that the two ends need the same version of their software.
	SameSystem bool
	// Late delays a binding until the requirer has entered the states that do without it.
	Late bool
	// WhenReplicated drops the requirement for a service with one replica, unless its design
	// names a provider.
	WhenReplicated bool
	// Optional applies only if the design names a provider. Many also lets it name any number, under
	// names of its own, and Event makes each of them something that calls the requirer.
	Optional, Many, Event bool
	// Until names a state: the requirement does not apply to a service whose goal is that or a later one.
	Until string
	// Outside lists the values of a port that only an outside service provides.
	Outside []Variable
	// Family is set in the copy that stands for one of those, and names the original.
	Family string
	// Send suggests values for what the port accepts. Its templates see Var, Deployment and
	// Self.Service only.
	Send []Setting
	// Changed runs on the requirer when the set of its providers has changed.
	Changed []Action
	// Drain runs on the requirer to stop using one of several providers, which is about to be
	// updated, and Resume to use it again.
	Drain, Resume []Action
	At            diag.Position
}

// A State is one stage of a lifecycle.
type State struct {
	Name string
	// From is the parent state. It defaults to the state listed before, or Absent.
	From string
	// Needs and Serves name the requirements that must be met, and the ports that are provided,
	// while an instance is in this state. Nothing carries over from the parent.
	Needs, Serves []string
	// Enter leads here from the parent, and runs again when what it renders changes. Leave leads
	// back to the parent.
	Enter, Leave []Action
	// Check must pass before the state counts as entered.
	Check []Check
	// Readings are taken for as long as an instance is in the state, or in a later one.
	Readings []Reading
	// Timeout bounds one step into or out of the state.
	Timeout time.Duration
	// OnRequest offers the ports that it serves only if a design names the state.
	OnRequest bool
	// Cacheable promises that Enter uses no value, secret or identity, so that its effect can be
	// kept in an image.
	Cacheable bool
	// Unique lists the files and folders that Enter makes and that are left out of such an image.
	Unique []string
	At     diag.Position
}

// Peers makes replicas a group that forms around one founder.
type Peers struct {
	// State is entered by one replica at a time.
	State string
	// Rank, if set, is a script that outputs an integer named "rank". When the group has existed
	// and no member is healthy, it runs on every member, and the highest founds the group anew.
	Rank *Action
}

// An Operation is a list of actions that runs on request.
type Operation struct {
	Name, Summary string
	Actions       []Action
	// Timeout bounds it on one instance.
	Timeout time.Duration
}
