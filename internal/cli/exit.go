package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/client"
	"github.com/lipari-deploy/lipari/internal/cli/prompt"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

// The exit statuses.
const (
	exitDone   = 0
	exitFailed = report.ExitFailed
	exitUsage  = report.ExitUsage
	exitNo     = report.ExitNo
)

// An exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// A failure is a report.Failure that a command can return and print.
type failure report.Failure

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
	f := s.explain(err)
	s.Err.Print(f.lines(s.Err.Width())...)
	if s.json {
		terminal.PrintJSON(s.Out, wire.Failed(report.Failure(*f)))
	}
	return f.Exit
}

// explain adds, to what every front end says of an error, what to type next.
func (s *session) explain(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if errors.Is(err, prompt.ErrInterrupted) {
		err = context.Canceled
	}
	f := failure(assistant.Explain(err))
	if worded, ok := errors.AsType[*client.Error](err); ok {
		f = failure(worded.Failure)
	}
	if f.Code == "undecided" {
		f.Advice = append(f.Advice, "Allow more with --time-limit.")
	}
	f.Advice = append(f.Advice, s.advise(err)...)
	return &f
}

func (s *session) advise(err error) (advice []string) {
	if _, ok := errors.AsType[*assistant.DataLoss](err); ok {
		return []string{"If that is what you want, run up with --allow-data-loss."}
	}
	if busy, ok := errors.AsType[*assistant.Busy](err); ok {
		return []string{"To watch it: " + s.command("logs", busy.Run.Deployment, "--follow")}
	}
	if unusable, ok := errors.AsType[*assistant.UnusableTarget](err); ok {
		for _, other := range unusable.Others {
			if other.Usable {
				advice = append(advice, fmt.Sprintf("You can run up with --target %s instead: %s", other.Target, other.Summary))
			}
		}
	}
	return advice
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
