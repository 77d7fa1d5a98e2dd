package report

import "time"

// An EventKind says what happened.
type EventKind string

// The kinds of event, with the fields of Event that each one sets. Those about a step also set
// Step, Machine and Title.
const (
	RunStarted  EventKind = "run-started"  // Plan
	StepStarted EventKind = "step-started" //
	StepWaiting EventKind = "step-waiting" // Text: what the step is now busy with or waiting for
	StepOutput  EventKind = "step-output"  // Text: one line
	StepDone    EventKind = "step-done"    //
	StepFailed  EventKind = "step-failed"  // Text: the cause; Tail: its last output
	StepSkipped EventKind = "step-skipped" // Text: why it will not run
	RunEnded    EventKind = "run-ended"    // State; Text if that is not RunDone; Endpoints, Logins and Outputs, or Rollback
)

// An Event is one entry of the log from which every live view is drawn.
type Event struct {
	// Seq grows with each event, so that a view can resume after the last one that it saw.
	Seq        int64     `json:"seq"`
	Time       time.Time `json:"time"`
	Deployment string    `json:"deployment"`
	Run        int64     `json:"run"`
	Simulated  bool      `json:"simulated,omitempty"`
	Kind       EventKind `json:"kind"`

	Step    int    `json:"step,omitempty"`
	Machine string `json:"machine,omitempty"`
	Title   string `json:"title,omitempty"`

	Text      string     `json:"text,omitempty"`
	Tail      []string   `json:"tail,omitempty"`
	Plan      *Plan      `json:"plan,omitempty"`
	State     string     `json:"state,omitempty"`
	Endpoints []Endpoint `json:"endpoints,omitempty"`
	Logins    []Login    `json:"logins,omitempty"`
	Outputs   []Output   `json:"outputs,omitempty"`
	// DNSRecords come with the Endpoints.
	DNSRecords []DNSRecord `json:"dns_records,omitempty"`
	// Rollback is the run that has begun to put the previous values back, after this one failed.
	Rollback int64 `json:"rollback,omitempty"`
}

// NotRolledBack introduces, in the text of a failed run's end, the reason why it has no Rollback.
const NotRolledBack = "the previous values are not put back"
