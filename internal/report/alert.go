package report

import "time"

// An AlertKind says what watching a deployment has found.
type AlertKind string

// The kinds of alert. Between two recoveries, each is raised once at most for a subject.
const (
	Unhealthy  AlertKind = "unhealthy"
	OutOfReach AlertKind = "out-of-reach" // nothing is known, since no machine can be asked
	GaveUp     AlertKind = "gave-up"      // automatic repair has stopped, and a person must take over
	InTrouble  AlertKind = "trouble"      // a reading tells of trouble
	Trial      AlertKind = "test"         // someone asked for it, to see that it arrives
	Recovered  AlertKind = "recovered"
)

// An Alert tells of a change in a deployment's health.
type Alert struct {
	// Seq grows with each alert.
	Seq        int64     `json:"seq"`
	Time       time.Time `json:"time"`
	Deployment string    `json:"deployment"`
	Simulated  bool      `json:"simulated,omitempty"`
	Kind       AlertKind `json:"kind"`
	// Subject names the reading that it is about, or is empty for the deployment's health.
	Subject string `json:"subject,omitempty"`
	// Text says what happened, and Outlook what Lipari does about it. Neither holds any output.
	Text    string `json:"text"`
	Outlook string `json:"outlook,omitempty"`
	// Problems may quote what a health check printed.
	Problems []string `json:"problems,omitempty"`
	// Run is the automatic repair that it speaks of, if any.
	Run int64 `json:"run,omitempty"`
	// Open marks the last alert of a subject that has not recovered.
	Open bool `json:"open,omitempty"`
}

// A Delivery is how sending an alert on one channel went.
type Delivery struct {
	// Channel is "mail" or "webhook".
	Channel string `json:"channel"`
	Error   string `json:"error,omitempty"`
}
