package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/prompt"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/design"
)

const (
	yes = "yes"
	no  = "no"
)

func addYesFlag(cmd *cobra.Command, given *bool) {
	cmd.Flags().BoolVarP(given, "yes", "y", false, "do not ask for confirmation")
}

func (s *session) plan(ctx context.Context, request assistant.Request) (*assistant.Plan, error) {
	defer s.Meanwhile("Looking at the machines and planning")()
	return s.controller.Plan(ctx, request)
}

// planAsking plans, and asks for the values that nothing else gives.
func (s *session) planAsking(ctx context.Context, request assistant.Request) (*assistant.Plan, error) {
	for {
		plan, err := s.plan(ctx, request)
		if err != nil || len(plan.Missing) == 0 {
			return plan, err
		}
		if !s.CanAsk() {
			return nil, missingValues("values are missing, and there is no terminal on which to ask", plan.Missing)
		}
		for _, q := range plan.Missing {
			if request.Answers[q.ID], err = prompt.Ask(ctx, s.Streams, q, false); err != nil {
				return nil, err
			}
		}
	}
}

func missingValues(message string, missing []design.Question) error {
	f := &failure{Code: "usage", Exit: exitUsage, Message: message}
	for _, q := range missing {
		f.Causes = append(f.Causes, fmt.Sprintf("%s: give --set %s=VALUE, or set it in the design", q.Text, q.ID))
	}
	return f
}

// A backupWaiver is the flag that lets a risky change go on with no backup first.
type backupWaiver bool

func (w *backupWaiver) addFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar((*bool)(w), "no-backup", false, "do not first take the backup that the design's \"backups\" would")
}

func (w *backupWaiver) apply(ctx context.Context, s *session, plan *assistant.Plan) (*assistant.Plan, error) {
	if *w {
		return s.controller.WithoutBackup(ctx, plan)
	}
	return plan, nil
}

func (s *session) review(plan *assistant.Plan) {
	s.Err.Print(view.Plan(plan.Report, s.Err.Width(), view.Review)...)
	s.Err.Print(text.Line{})
}

// checkRunnable finds what would stop a plan before anyone is asked to confirm it.
func (s *session) checkRunnable(ctx context.Context, plan *assistant.Plan, o assistant.RunOptions) error {
	if len(plan.Report.DataLoss) > 0 && !o.AllowDataLoss {
		return &assistant.DataLoss{What: plan.Report.DataLoss}
	}
	defer s.Meanwhile("Checking the target")()
	return s.controller.CheckTarget(ctx, plan)
}

// confirm returns nil if the user says yes.
func (s *session) confirm(ctx context.Context, question string, byDefault bool) error {
	if !s.CanAsk() {
		return usagef("nothing was changed, because there is no terminal on which to confirm; add --yes to go ahead")
	}
	q := design.Question{Kind: design.AskOne, Text: question, Default: no,
		Choices: []design.Choice{{Value: yes, Label: "Yes"}, {Value: no, Label: "No"}}}
	if byDefault {
		q.Default = yes
	}
	answer, err := prompt.Ask(ctx, s.Streams, q, false)
	if err == nil && answer != yes {
		return &failure{Code: "declined", Exit: exitFailed, Message: "nothing was changed"}
	}
	return err
}

// replaceData runs a plan that has been shown, given consent. again is the command that made it.
func (s *session) replaceData(ctx context.Context, plan *assistant.Plan, allowed, yes bool, again []string) error {
	command := s.command(append(again, "--allow-data-loss")...)
	if !allowed {
		f := failure(assistant.Explain(&assistant.DataLoss{What: plan.Report.DataLoss}))
		if !s.json {
			f.Causes = nil // the review has just shown them
		}
		if f.Advice = []string{"To go ahead: " + command}; plan.Report.Steps[0].Do != "save" {
			f.Advice = slices.Insert(f.Advice, 0, "To keep a copy first: "+s.command("backup", plan.Report.Name))
		}
		return &f
	}
	if !yes {
		if err := s.confirm(ctx, "Replace the data of "+plan.Report.Name+"?", false); err != nil {
			return err
		}
	}
	return s.execute(ctx, plan, assistant.RunOptions{AllowDataLoss: true}, command)
}
