package cli

import (
	"context"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/view"
)

type importOptions struct {
	oldURL             string
	yes, allowDataLoss bool
	noBackup           backupWaiver
}

func newImportCommand(s *session) *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import NAME SERVICE [WHAT=PATH...]",
		Short: "Replace a service's data with that of a site from elsewhere",
		Long: `The service's component says what it can import, such as an SQL dump and a
folder; with no WHAT=PATH, those are listed. Every file is read in full before
anything changes. Without --allow-data-loss, shows only what would be replaced.`,
		Example: "  lipari import blog wordpress database=dump.sql.gz content=wp-content/ --allow-data-loss",
		Args: func(cmd *cobra.Command, args []string) error {
			return arguments(2, "NAME", "SERVICE")(cmd, args[:min(len(args), 2)])
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return s.argumentCompleter(deploymentNames)(cmd, args, prefix)
		},
		RunE: s.action(func(ctx context.Context, args []string) error { return runImport(ctx, s, o, args) }),
	}
	cmd.Flags().BoolVar(&o.allowDataLoss, "allow-data-loss", false, "agree that the service's present data is lost")
	addYesFlag(cmd, &o.yes)
	cmd.Flags().StringVar(&o.oldURL, "old-url", "", "rewrite this `URL` too, besides the one that the data gives as the site's")
	o.noBackup.addFlag(cmd)
	s.addJSONFlag(cmd, "one event a line, or else the result, as JSON")
	return cmd
}

func runImport(ctx context.Context, s *session, o importOptions, args []string) error {
	s.outliveReaders()
	r := assistant.ImportRequest{Deployment: args[0], Service: args[1], Sources: map[string]string{}, OldURL: o.oldURL}
	for _, source := range args[2:] {
		what, path, _ := strings.Cut(source, "=")
		if what = strings.ToLower(what); path == "" {
			return usagef("%q is not WHAT=PATH; %q lists what can be imported", source, view.Command("import", r.Deployment, r.Service))
		} else if r.Sources[what] != "" {
			return usagef("%s is given twice", what)
		}
		r.Sources[what] = path
	}
	again := append([]string{"import"}, args...)
	if o.oldURL != "" {
		if old, err := url.Parse(o.oldURL); err != nil || old.Host == "" || old.Scheme != "http" && old.Scheme != "https" {
			return usagef("--old-url takes an address such as https://www.example.org")
		}
		again = append(again, "--old-url", o.oldURL)
	}
	plan, err := s.assistant.PlanImport(ctx, r)
	if err != nil {
		return err
	}
	if plan, err = o.noBackup.apply(ctx, s, plan); err != nil {
		return err
	}
	if o.noBackup {
		again = append(again, "--no-backup")
	}
	s.Err.Print(view.Replacement(plan.Report, s.Err.Width())...)
	return s.replaceData(ctx, plan, o.allowDataLoss, o.yes, again)
}
