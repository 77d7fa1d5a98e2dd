package cli

import (
	"context"
	"errors"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

func runServiceLogs(ctx context.Context, s *session, o logsOptions, name, service string) error {
	switch {
	case o.run != 0 || o.step != 0 || o.machine != "":
		return usagef("--run, --step and --machine are for runs; for one replica's logs, name the instance")
	case o.lines < 0 || o.lines > wire.MaxLogLines:
		return usagef("--lines must be from 0 to %d", wire.MaxLogLines)
	}
	request := assistant.LogRequest{Deployment: name, Service: service, Lines: o.lines, Follow: o.follow}
	err := s.controller.ServiceLogs(ctx, request, func(line report.LogLine) {
		switch {
		case s.json:
			terminal.PrintJSON(s.Out, line)
		case line.Source == "":
			s.Err.Say(text.Caution(line.Instance + ": " + line.Text))
		default:
			s.Out.Print(text.Separate(text.Plain(" "),
				text.Faint(line.Time.Local().Format(time.DateTime)), text.Accent(line.Instance), text.Faint(line.Source+":"), text.Plain(line.Text)))
		}
	})
	if o.follow && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
