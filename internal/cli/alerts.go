package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
)

func newAlertsCommand(s *session) *cobra.Command {
	var test bool
	cmd := &cobra.Command{
		Use:               "alerts [NAME]",
		Short:             "List the latest alerts, or send a test",
		Long:              "Lists the alerts that \"lipari serve\" has raised, oldest first. With --test, sends one\nby mail and to the webhook, as the design's \"alerts\" says.",
		Example:           "  lipari alerts\n  lipari alerts blog --test",
		Args:              arguments(0, "NAME"),
		ValidArgsFunction: s.argumentCompleter(deploymentNames),
		RunE: s.anywhere(func(ctx context.Context, args []string) error {
			switch {
			case !test:
				return runAlerts(ctx, s, args)
			case len(args) == 0:
				return usagef("--test needs the name of a deployment")
			}
			return runAlertTest(ctx, s, args[0])
		}),
	}
	cmd.Flags().BoolVar(&test, "test", false, "send a test, and say whether it went out")
	s.addJSONFlag(cmd, "the alerts, or how the test went, as JSON")
	return cmd
}

func runAlerts(ctx context.Context, s *session, names []string) error {
	alerts, err := s.controller.Alerts(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		status, err := s.controller.Recorded(ctx, name)
		if err != nil {
			return err
		}
		alerts = slices.DeleteFunc(alerts, func(alert report.Alert) bool { return alert.Deployment != status.Name })
	}
	if s.json {
		terminal.PrintJSON(s.Out, append([]report.Alert{}, alerts...))
		return nil
	}
	if len(alerts) == 0 {
		s.Out.Say(text.Plain("There are no alerts. They are raised only while \"lipari serve\" runs."))
	}
	for _, alert := range alerts {
		style := text.Plain
		if alert.Open {
			style = text.Caution
		}
		s.Out.Say(text.Join(text.Faint(alert.Time.Local().Format(time.DateTime)+" "), style(alertText(alert))))
	}
	return nil
}

func alertText(alert report.Alert) string {
	if alert.Subject != "" && len(alert.Problems) > 0 {
		return alert.Text + ": " + alert.Problems[0]
	}
	return strings.TrimSpace(alert.Text + ". " + alert.Outlook)
}

func runAlertTest(ctx context.Context, s *session, name string) error {
	deliveries, err := s.controller.TryAlerts(ctx, name)
	if err == nil && s.json {
		terminal.PrintJSON(s.Out, deliveries)
	}
	for _, d := range deliveries {
		if d.Error != "" {
			err = errors.Join(err, errors.New(d.Error))
		} else if !s.json {
			s.Out.Say(text.Good("✓ sent by " + d.Channel))
		}
	}
	return err
}
