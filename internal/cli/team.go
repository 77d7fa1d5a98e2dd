package cli

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/postgres"
	"github.com/lipari-deploy/lipari/internal/temporal"
)

// teamOptions name the servers that several controllers share.
type teamOptions struct {
	database, temporal string
	// log, if set, is told what goes wrong in the background.
	log *slog.Logger
}

func (o *teamOptions) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&o.database, "database", "", "keep the state in the PostgreSQL database at `URL`, for a team; by default LIPARI_DATABASE")
	flags.StringVar(&o.temporal, "temporal", "", "share the team's runs through the Temporal server at `ADDRESS`; by default LIPARI_TEMPORAL")
}

func (o *teamOptions) databaseURL() string {
	return strings.TrimSpace(cmp.Or(o.database, os.Getenv("LIPARI_DATABASE")))
}

func (o *teamOptions) temporalAddress() string {
	return strings.TrimSpace(cmp.Or(o.temporal, os.Getenv("LIPARI_TEMPORAL")))
}

func (o *teamOptions) inUse() bool { return o.databaseURL() != "" || o.temporalAddress() != "" }

// open connects to nothing until there is something to read or to store.
func (o *teamOptions) open(ctx context.Context, options assistant.Options) (*assistant.Assistant, error) {
	if !o.inUse() {
		return assistant.Open(ctx, options)
	}
	if o.databaseURL() == "" || o.temporalAddress() == "" {
		return nil, usagef("a team needs both --database and --temporal, or both LIPARI_DATABASE and LIPARI_TEMPORAL")
	}
	database, err := postgres.Server(o.databaseURL())
	if err != nil {
		return nil, usagef("%v", err)
	}
	scheduler, err := temporal.New(o.temporalAddress(), cmp.Or(o.log, slog.New(slog.DiscardHandler)))
	if err != nil {
		return nil, usagef("%v", err)
	}
	options.Team = &assistant.Team{Database: database, Scheduler: scheduler}
	return assistant.Open(ctx, options)
}

func newCopyHomeCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "copy-home --database URL",
		Short: "Copy this home's state into a team's database",
		Long: `Copy-home puts every deployment, run, draft and token into an empty PostgreSQL
database, all or nothing. The home keeps its own copy, and from then on works
only with --database and --temporal. Stop "lipari serve" first.`,
		Args:                  arguments(0),
		ValidArgsFunction:     cobra.NoFileCompletions,
		DisableFlagsInUseLine: true,
		RunE:                  s.standalone(func(ctx context.Context, _ []string) error { return s.copyHome(ctx) }),
	}
	s.addJSONFlag(cmd, "what was copied as JSON")
	return cmd
}

func (s *session) copyHome(ctx context.Context) error {
	if err := s.server.refuse(`"lipari copy-home"`); err != nil {
		return err
	}
	if s.team.databaseURL() == "" {
		return usagef("there is no database to copy to; give --database URL")
	}
	database, err := postgres.Server(s.team.databaseURL())
	if err != nil {
		return usagef("%v", err)
	}
	home, err := assistant.Open(ctx, assistant.Options{FrontEnd: "terminal"})
	if err != nil {
		return err
	}
	defer home.Close()
	copied, err := home.CopyHome(ctx, database)
	if err != nil {
		return err
	}
	if s.json {
		terminal.PrintJSON(s.Out, copied)
		return nil
	}
	s.Out.Say(text.Good("Copied " + copied.Home + " to " + copied.Database + ", with these deployments: " + cmp.Or(strings.Join(copied.Deployments, ", "), "none") + "."))
	s.Out.Say(text.Plain("Give each controller a copy of key.txt from this home, and --database and --temporal."))
	if len(copied.Bound) > 0 {
		s.Out.Say(text.Caution("Only controllers that have this very home can reach the machines of: " + strings.Join(copied.Bound, ", ") + "."))
	}
	return nil
}
