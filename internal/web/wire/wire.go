// Package wire holds the bodies of the HTTP API that are not reports, for its server and its client.
// The schemas of openapi.yaml are made from them.
package wire

import (
	"time"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
)

// MaxLogLines bounds the lines with which a service's logs start.
const MaxLogLines = 10_000

// An ErrorReply is also what the command prints of an error with --json.
type ErrorReply struct {
	Kind  string         `json:"kind"`
	Error report.Failure `json:"error"`
}

// Failed wraps a failure.
func Failed(f report.Failure) ErrorReply { return ErrorReply{"error", f} }

// Denied is the failure of a request whose token is wrong, or does not allow it.
func Denied(message string) report.Failure {
	return report.Failure{Code: "denied", Exit: report.ExitFailed, Message: message}
}

// A Secret is one that was asked for by its name, SERVICE.VARIABLE.
type Secret struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// An EventPage is a stretch of a run's events.
type EventPage struct {
	Events []report.Event `json:"events"`
	// Next is the "after" of the next page.
	Next int64 `json:"next"`
	// Ended means that there will be no next page.
	Ended bool `json:"ended"`
}

// A Draft is a dialogue without the secrets that were typed.
type Draft struct {
	ID       string           `json:"id"`
	Name     string           `json:"name"`
	Updated  time.Time        `json:"updated"`
	Question *design.Question `json:"question,omitempty"`
	Answered []Answered       `json:"answered"`
	Fields   []Field          `json:"fields"`
}

// Answered is a question with its answer, which is empty for a secret.
type Answered struct {
	Question design.Question `json:"question"`
	Value    string          `json:"value"`
}

// A Field is a variable, with the question that changes it.
type Field struct {
	Question design.Question `json:"question"`
	Value    report.Value    `json:"value"`
}

// A DraftRequest says where a dialogue starts.
type DraftRequest struct {
	Design     string `json:"design,omitempty"`
	Deployment string `json:"deployment,omitempty"`
	// Target settles the kind of target, in a dialogue that starts from nothing.
	Target   string `json:"target,omitempty"`
	Finished bool   `json:"finished,omitempty"`
	// Revisit asks again what Design settles, with its values as the defaults.
	Revisit bool `json:"revisit,omitempty"`
}

// An AnswerRequest answers one question of a draft.
type AnswerRequest struct {
	Question string `json:"question"`
	Value    string `json:"value,omitempty"`
}
