package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/view"
)

type restoreOptions struct {
	keyOptions
	services                  []string
	state, yes, allowDataLoss bool
	noBackup                  backupWaiver
}

func newRestoreCommand(s *session) *cobra.Command {
	var o restoreOptions
	cmd := &cobra.Command{
		Use:   "restore NAME BACKUP",
		Short: "Replace a deployment's data with a backup's, or bring back Lipari's own state",
		Long: `BACKUP is a file, a name from "lipari backup --list NAME", or "latest" for the
newest scheduled one. It may be of another deployment, on another target and
with other replicas and providers. All of it is verified before anything
changes. Without --allow-data-loss, shows only what would be replaced.

"lipari restore --state BACKUP" fills a new home, or puts back a lost key. It
never replaces a file.`,
		Example: "  lipari restore blog latest --allow-data-loss\n  lipari restore copy latest --from blog.yaml --passphrase-file password.txt\n  lipari restore blog blog-20300101-120000.zip.age --allow-data-loss\n  lipari restore --state lipari-state-20300101-120000.zip.age",
		Args: func(cmd *cobra.Command, args []string) error {
			if !o.state {
				return arguments(2, "NAME", "BACKUP")(cmd, args)
			}
			if len(o.services) > 0 || o.from != "" {
				return errors.New("--service and --from are only for a deployment's data")
			}
			return arguments(1, "BACKUP")(cmd, args)
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			names, directive := s.argumentCompleter(deploymentNames, backupNames)(cmd, args, prefix)
			if o.state || len(args) == 1 && len(names) == 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return names, directive
		},
		RunE: s.anywhere(func(ctx context.Context, args []string) error {
			if o.state {
				return restoreState(ctx, s, o, args[0])
			}
			return runRestore(ctx, s, o, args[0], args[1])
		}),
	}
	cmd.Flags().BoolVar(&o.allowDataLoss, "allow-data-loss", false, "agree that the deployment's present data is lost")
	addYesFlag(cmd, &o.yes)
	cmd.Flags().StringArrayVar(&o.services, "service", nil, "restore only `SERVICE[=INTO]` of the backup, perhaps into another; may be repeated")
	cmd.Flags().BoolVar(&o.state, "state", false, "restore Lipari's own state and key")
	o.noBackup.addFlag(cmd)
	o.addFlags(cmd)
	s.addJSONFlag(cmd, "one event a line, or else the result, as JSON")
	return cmd
}

func runRestore(ctx context.Context, s *session, o restoreOptions, name, backup string) error {
	s.outliveReaders()
	services, again := map[string]string{}, append([]string{"restore", name, backup}, o.words()...)
	for _, service := range o.services {
		from, into, _ := strings.Cut(service, "=")
		if _, twice := services[from]; twice {
			return usagef("--service names %s twice", from)
		}
		services[from], again = into, append(again, "--service", service)
	}
	plan, err := unlocking(ctx, s, o.keyOptions, backup, func(source assistant.BackupSource) (*assistant.Plan, error) {
		return s.controller.PlanRestore(ctx, assistant.RestoreRequest{Deployment: name, BackupSource: source, Services: services})
	})
	if err != nil {
		return err
	}
	if plan, err = o.noBackup.apply(ctx, s, plan); err != nil {
		return err
	}
	if o.noBackup {
		again = append(again, "--no-backup")
	}
	if chosen := plan.Report.Backup; chosen.Reason != "" {
		again[2] = chosen.Name // by then another may be the latest
	}
	s.Err.Print(view.Restore(plan.Report, s.Err.Width())...)
	return s.replaceData(ctx, plan, o.allowDataLoss, o.yes, again)
}
