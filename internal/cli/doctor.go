package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/report"
)

type doctorOptions struct{ target string }

func newDoctorCommand(s *session) *cobra.Command {
	var o doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say which targets this host can use",
		Long: `Checks what each target needs of this host, and says how to get what is lacking.
With --target, the exit status is 3 if that target cannot be used. With --server,
it is the server's host that is checked.`,
		Args:              arguments(0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              s.anywhere(func(ctx context.Context, _ []string) error { return runDoctor(ctx, s, o) }),
	}
	addTargetFlag(cmd, &o.target, "report only on the target `KIND`")
	s.addJSONFlag(cmd, "the findings as JSON")
	return cmd
}

func runDoctor(ctx context.Context, s *session, o doctorOptions) error {
	if err := checkTargetKind(o.target); err != nil {
		return err
	}
	done := s.Meanwhile("Checking what this host can do")
	diagnoses, err := s.controller.Diagnoses(ctx)
	done()
	if err != nil {
		return err
	}
	diagnoses = slices.DeleteFunc(diagnoses, func(d report.Diagnosis) bool { return o.target != "" && d.Target != o.target })
	if s.json {
		terminal.PrintJSON(s.Out, diagnoses)
	} else {
		s.Out.Print(view.Diagnoses(diagnoses, s.Out.Width())...)
	}
	if !slices.ContainsFunc(diagnoses, func(d report.Diagnosis) bool { return d.Usable }) {
		return exitStatus(exitNo)
	}
	return nil
}
