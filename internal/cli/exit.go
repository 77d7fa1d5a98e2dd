package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/prompt"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/diag"
)

// The exit statuses.
const (
	exitDone      = 0
	exitFailed    = 1
	exitUsage     = 2
	exitNo        = 3
	exitUndecided = 4
)

// An exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// A failure is an error as people and scripts are told of it.
type failure struct {
	Code    string `json:"code"`
	Exit    int    `json:"exit"`
	Message string `json:"message"`
	// Causes are the rules in conflict, the things that a target lacks, or the data at stake.
	Causes   []string  `json:"causes,omitempty"`
	Problems diag.List `json:"problems,omitempty"`
	Advice   []string  `json:"advice,omitempty"`
}

func (f *failure) Error() string { return f.Message }

func usagef(format string, args ...any) error {
	message, advice, found := strings.Cut(fmt.Sprintf(format, args...), "\n")
	f := &failure{Code: "usage", Exit: exitUsage, Message: message}
	if found {
		f.Advice = strings.Split(advice, "\n")
	}
	return f
}

func (s *session) exit(err error) int {
	if err == nil {
		return exitDone
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	f := explain(err)
	s.Err.Print(f.lines(s.Err.Width())...)
	if s.json {
		terminal.PrintJSON(s.Out, struct {
			Kind  string   `json:"kind"`
			Error *failure `json:"error"`
		}{"error", f})
	}
	return f.Exit
}

func explain(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if problems, ok := errors.AsType[diag.List](err); ok {
		return &failure{Code: "input", Exit: exitUsage, Message: problems.Error(), Problems: problems}
	}
	if refusal, ok := errors.AsType[*assistant.Refusal](err); ok {
		return &failure{Code: "usage", Exit: exitUsage, Message: refusal.Message}
	}
	if none, ok := errors.AsType[*assistant.NoPlacement](err); ok {
		return &failure{Code: "no-placement", Exit: exitNo, Message: "no placement meets the design", Causes: none.Causes}
	}
	if undecided, ok := errors.AsType[*assistant.Undecided](err); ok {
		return &failure{Code: "undecided", Exit: exitUndecided, Message: undecided.Error(), Advice: []string{"Allow more with --time-limit."}}
	}
	if loss, ok := errors.AsType[*assistant.DataLoss](err); ok {
		return &failure{Code: "data-loss", Exit: exitUsage, Message: "nothing was changed, because the plan destroys data",
			Causes: loss.What, Advice: []string{"If that is what you want, run up with --allow-data-loss."}}
	}
	if busy, ok := errors.AsType[*assistant.Busy](err); ok {
		return &failure{Code: "busy", Exit: exitFailed, Message: busy.Error(),
			Advice: []string{"To watch it: " + view.Command("logs", busy.Run.Deployment, "--follow")}}
	}
	if unusable, ok := errors.AsType[*assistant.UnusableTarget](err); ok {
		return explainUnusable(unusable)
	}
	if errors.Is(err, prompt.ErrInterrupted) || errors.Is(err, context.Canceled) {
		return &failure{Code: "interrupted", Exit: exitFailed, Message: "interrupted"}
	}
	return &failure{Code: "failed", Exit: exitFailed, Message: err.Error()}
}

func explainUnusable(unusable *assistant.UnusableTarget) *failure {
	f := &failure{Code: "unusable-target", Exit: exitFailed, Message: "cannot use the target " + unusable.Diagnosis.Target + " on this host"}
	for _, finding := range unusable.Diagnosis.Findings {
		if !finding.OK {
			f.Causes = append(f.Causes, strings.TrimSuffix(finding.Subject+": "+finding.Detail+"; "+finding.Remedy, "; "))
		}
	}
	for _, other := range unusable.Others {
		if other.Usable {
			f.Advice = append(f.Advice, fmt.Sprintf("You can run up with --target %s instead: %s", other.Target, other.Summary))
		}
	}
	return f
}

// lines leaves each problem on one line, where editors look for its position.
func (f *failure) lines(width int) []text.Line {
	var lines []text.Line
	for _, problem := range f.Problems {
		lines = append(lines, text.Plain(problem.String()))
	}
	if lines == nil {
		lines = text.Hang(width, text.Bad("lipari: "), text.Split(text.Plain, f.Message)...)
	}
	for _, cause := range f.Causes {
		lines = append(lines, text.Hang(width, text.Plain("  - "), text.Plain(cause))...)
	}
	for _, advice := range f.Advice {
		lines = append(lines, text.Plain(advice).Wrap(width)...)
	}
	return lines
}
