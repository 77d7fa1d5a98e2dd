package report

import "time"

// The values of Status.State.
const (
	Ready    = "ready"
	Changing = "changing" // a run is under way
	Degraded = "degraded" // the last run finished, and something has gone wrong since
	Failed   = "failed"   // the last run did not finish
)

// A Status says how a deployment is doing.
type Status struct {
	Name      string     `json:"name"`
	State     string     `json:"state"`
	Target    string     `json:"target"`
	Simulated bool       `json:"simulated,omitempty"`
	Cost      Money      `json:"cost"`
	Estimated bool       `json:"estimated,omitempty"`
	Machines  []Machine  `json:"machines"`
	Volumes   []Volume   `json:"volumes,omitempty"`
	Bindings  []Binding  `json:"bindings"`
	Endpoints []Endpoint `json:"endpoints"`
	Logins    []Login    `json:"logins,omitempty"`
	Outputs   []Output   `json:"outputs,omitempty"`
	Readings  []Reading  `json:"readings,omitempty"`
	// Addresses and DNSRecords are those of the sites that have a domain.
	Addresses  []Address   `json:"addresses,omitempty"`
	DNSRecords []DNSRecord `json:"dns_records,omitempty"`
	// ScheduledBackups means that the design has a destination for them.
	ScheduledBackups bool `json:"scheduled_backups,omitempty"`
	// Problems says why the state is not Ready.
	Problems []string `json:"problems,omitempty"`
	LastRun  *Run     `json:"last_run,omitempty"`
}

// An Endpoint is where users reach a service.
type Endpoint struct {
	Service string `json:"service"`
	URL     string `json:"url"`
}

// A Login is a value that a person needs in order to sign in.
type Login struct {
	// Name is SERVICE.VARIABLE.
	Name string `json:"name"`
	// Value is empty for a secret, which "lipari secret" prints.
	Value  string `json:"value,omitempty"`
	Secret bool   `json:"secret,omitempty"`
}

// The values of Run.State.
const (
	RunRunning     = "running"
	RunDone        = "done"
	RunFailed      = "failed"
	RunCancelled   = "cancelled"
	RunInterrupted = "interrupted" // its process ended without a word
)

// A Run is one execution of a plan.
type Run struct {
	ID         int64  `json:"id"`
	Deployment string `json:"deployment"`
	Removal    bool   `json:"removal,omitempty"`
	Errand     Errand `json:"errand,omitempty"`
	State      string `json:"state"`
	Actor
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
}

// A Diagnosis says whether a target can be used from this host.
type Diagnosis struct {
	Target   string    `json:"target"`
	Summary  string    `json:"summary"`
	Usable   bool      `json:"usable"`
	Findings []Finding `json:"findings"`
}

// A Finding is one thing that a target needs.
type Finding struct {
	Subject string `json:"subject"`
	OK      bool   `json:"ok"`
	Detail  string `json:"detail"`
	Remedy  string `json:"remedy,omitempty"`
}
