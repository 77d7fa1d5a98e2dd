package report

// An Errand is the purpose of a run that works on a deployment as it is, and leaves its design alone.
type Errand string

// The errands.
const (
	Operating Errand = "operation"
	BackingUp Errand = "backup"
	Restoring Errand = "restore"
	Upgrading Errand = "upgrade"
)

// An Operation is a list of actions that a service runs on request.
type Operation struct {
	Service string `json:"service"`
	Name    string `json:"name"`
	Summary string `json:"summary,omitempty"`
	// Instances are those that it can run on, oldest first.
	Instances []string `json:"instances"`
}

// An Outage is what is down while an upgrade reboots one machine.
type Outage struct {
	Machine string `json:"machine"`
	// Services are those that have no replica left, and those that need them.
	Services []string `json:"services"`
	// Addresses are the public URLs that do not answer.
	Addresses []string `json:"addresses,omitempty"`
}
