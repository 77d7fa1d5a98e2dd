package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
)

func newHistoryCommand(s *session) *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "history [NAME]",
		Short: "Show who did what, and from which front end",
		Long: `Lists the runs and the other deeds, such as revealing a secret or revoking a
token, the newest first. With a name it lists those of one deployment, which may
have been removed.`,
		Example:           "  lipari history\n  lipari history blog --limit 10",
		Args:              arguments(0, "NAME"),
		ValidArgsFunction: s.argumentCompleter(deploymentNames),
		RunE:              s.anywhere(func(ctx context.Context, args []string) error { return runHistory(ctx, s, append(args, "")[0], limit) }),
	}
	cmd.Flags().IntVar(&limit, "limit", 50, "show the latest `N`; 0 for all")
	s.addJSONFlag(cmd, "the deeds as JSON")
	return cmd
}

func runHistory(ctx context.Context, s *session, name string, limit int) error {
	if limit < 0 {
		return usagef("--limit cannot be %d; give 1 or more, or 0 for all", limit)
	}
	deeds, err := s.controller.History(ctx, name, limit)
	switch {
	case err != nil:
	case s.json:
		terminal.PrintJSON(s.Out, deeds)
	case len(deeds) == 0:
		s.Out.Say(text.Plain("Nothing has been done yet."))
	default:
		s.Out.Print(text.Table(s.Out.Width(), 0, deedRows(deeds))...)
	}
	return err
}

func deedRows(deeds []report.Deed) [][]text.Line {
	rows := [][]text.Line{{text.Faint("When"), text.Faint("Who"), text.Faint("From"), text.Faint("Deployment"), text.Faint("What")}}
	for _, d := range deeds {
		rows = append(rows, []text.Line{
			text.Plain(d.Time.Local().Format(time.DateTime)), text.Plain(d.Who), text.Plain(d.FrontEnd), text.Plain(d.Deployment),
			text.Dotted(text.Plain(d.What()), text.Plain(d.State)),
		})
	}
	return rows
}
