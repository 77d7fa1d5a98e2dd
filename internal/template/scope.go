// Package template renders the texts of components, and escapes each value for the language that
// it lands in.
package template

// A Scope is all that a template can see.
type Scope struct {
	// Deployment is the deployment's name.
	Deployment string
	Self       Self
	// Var holds the service's variables.
	Var Values
	// Out holds the outputs of the instance's earlier steps. In a port's returns it also holds
	// those of the binding's own step.
	Out Values
	// Peers lists the service's replicas, this one included, oldest first.
	Peers []Peer
	// Use holds, for each requirement that the state needs, what was sent and what the first
	// provider and any adapter returned. It is empty for a requirement that does not apply.
	Use map[string]Values
	// Providers lists, for the same requirements, every provider that is bound, oldest first.
	// Behind an adapter these are the replicas of the far end.
	Providers map[string][]Party
	// Client is the requirer, in the actions, checks and returns of a port. Its values are those
	// that it sent; on an adapter, also those that the far end returned.
	Client Party
	// Provider is the replica that is being updated, in the drain and resume actions of a requirement.
	Provider Party
	// Site is the public face of the service: its own endpoint, or that of the service in front.
	Site Site
	// Policy is the design's scheduling policy.
	Policy Policy
}

// Values holds strings, and the int64, float64, bool or []string of variables that have such a
// type, so that "if" and "range" treat them as their authors expect.
type Values map[string]any

// Self is the instance for which a template is rendered.
type Self struct {
	Name, Service, Machine, Address string
	System, Architecture            string
	// PublicAddress is the machine's outside its target, or Address if it has none.
	PublicAddress string
	// Container is true on a machine that is known to have no kernel of its own.
	Container bool
	// Number is the N of the instance's name, SERVICE-N.
	Number int
	// Replicas counts the service's instances.
	Replicas int
	// First is true for the oldest replica.
	First bool
	// Founder is true only while this replica is to start a group of which no member is running.
	Founder bool
	// Unused is true only while this replica joins a group that its requirers are yet to rely on.
	Unused bool
}

// A Peer is a replica of the same service.
type Peer struct {
	Name, Address string
	Number        int
	// Self is true for the instance being rendered.
	Self bool
	Out  Values
}

// A Party is the other end of a binding.
type Party struct {
	Name, Service, Address string
	Number                 int
	Values                 Values
	// Domains are the names under which users reach its service.
	Domains []string
	// As is the design's name for one of many uses of a requirement.
	As string
	// Out holds the outputs of a late requirer, or of an event's target, from the states that do
	// without the binding.
	Out Values
}

// A Site is a public endpoint. It is empty if the service has none.
type Site struct {
	// URL has no trailing slash, and Host is its host and port.
	URL, Host string
	// Direct is true for the front itself, to which visitors connect with nothing in between.
	Direct bool
	// Address is the IP address of the front. A step that uses it comes after the DNS records lead there.
	Address string
	// Scheme is the one that visitors use.
	Scheme string
	// Domains are the service's names, that of the URL first. A front has all that it answers.
	Domains []string
}
