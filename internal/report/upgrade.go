package report

// Upgrading is the errand that installs the machines' updates, and reboots them.
const Upgrading Errand = "upgrade"

// An Outage is what is down while an upgrade reboots one machine.
type Outage struct {
	Machine string `json:"machine"`
	// Services are those that have no replica left, and those that need them.
	Services []string `json:"services"`
	// Addresses are the public URLs that do not answer.
	Addresses []string `json:"addresses,omitempty"`
}
