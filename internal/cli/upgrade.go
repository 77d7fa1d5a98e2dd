package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
)

type upgradeOptions struct {
	yes, planOnly, reboot bool
	noBackup              backupWaiver
}

func newUpgradeCommand(s *session) *cobra.Command {
	var o upgradeOptions
	cmd := &cobra.Command{
		Use:   "upgrade NAME",
		Short: "Install the machines' updates, and reboot them one at a time",
		Long: `Each machine that has updates or needs a reboot is drained, patched and rebooted.
The next follows once all is healthy again. The plan says what will be down
meanwhile: services that have one instance, and those that need them.

Hosts of your own are rebooted too. It refuses a deployment that is not healthy,
or that would lose a quorum, and stops at the first failure. Run it again to
carry on.`,
		Example:           "  lipari upgrade blog --plan\n  lipari upgrade blog --yes",
		Args:              arguments(1, "NAME"),
		ValidArgsFunction: s.argumentCompleter(deploymentNames),
		RunE:              s.anywhere(func(ctx context.Context, args []string) error { return runUpgrade(ctx, s, o, args[0]) }),
	}
	addYesFlag(cmd, &o.yes)
	cmd.Flags().BoolVar(&o.planOnly, "plan", false, "only show the plan")
	cmd.Flags().BoolVar(&o.reboot, "reboot", false, "reboot every machine, even if nothing asks for it")
	o.noBackup.addFlag(cmd)
	s.addJSONFlag(cmd, "one event a line, or with --plan the plan, as JSON")
	return cmd
}

func runUpgrade(ctx context.Context, s *session, o upgradeOptions, name string) error {
	s.outliveReaders()
	if err := s.giveWay(ctx, name, o.yes || o.planOnly); err != nil {
		return err
	}
	done := s.Meanwhile("Looking for updates")
	plan, err := s.controller.PlanUpgrade(ctx, assistant.UpgradeRequest{Deployment: name, Reboot: o.reboot})
	done()
	if err != nil {
		return err
	}
	if plan, err = o.noBackup.apply(ctx, s, plan); err != nil {
		return err
	}
	switch {
	case o.planOnly && s.json:
		terminal.PrintJSON(s.Out, plan.Report)
		return nil
	case o.planOnly:
		s.Out.Print(view.Upgrade(plan.Report, s.Out.Width())...)
		return nil
	case !s.json || !o.yes:
		s.Err.Print(view.Upgrade(plan.Report, s.Err.Width())...)
	}
	if len(plan.Report.Steps) == 0 && !s.json {
		return nil
	}
	if !o.yes && len(plan.Report.Steps) > 0 {
		if err := s.confirm(ctx, "Patch and reboot these machines?", false); err != nil {
			return err
		}
	}
	return s.execute(ctx, plan, assistant.RunOptions{}, s.command("upgrade", plan.Report.Name))
}
