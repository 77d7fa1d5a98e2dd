package report

import "github.com/lipari-deploy/lipari/internal/diag"

// The values of Failure.Exit, which are the command's exit statuses.
const (
	ExitFailed    = 1
	ExitUsage     = 2
	ExitNo        = 3
	ExitUndecided = 4
)

// A Failure is an error as people and scripts are told of it.
type Failure struct {
	Code    string `json:"code"`
	Exit    int    `json:"exit"`
	Message string `json:"message"`
	// Causes are the rules in conflict, the things that a target lacks, or the data at stake.
	Causes   []string  `json:"causes,omitempty"`
	Problems diag.List `json:"problems,omitempty"`
	Advice   []string  `json:"advice,omitempty"`
}
