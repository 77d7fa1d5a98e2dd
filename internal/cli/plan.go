package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
)

type planOptions struct {
	requestOptions
	full, why bool
}

func newPlanCommand(s *session) *cobra.Command {
	var o planOptions
	cmd := &cobra.Command{
		Use:   "plan FILE",
		Short: "Show the machines, cost, public ports and steps of a design",
		Long: `Works out what "up" would do with a design file, and changes nothing. If the
deployment exists, the plan starts from what its machines are really doing.
FILE may also be a TOSCA template, a CSAR, or the folder of one.`,
		Example:           "  lipari plan lipari.yaml",
		Args:              arguments(1, "FILE"),
		ValidArgsFunction: completeDesignFile,
		RunE:              s.anywhere(func(ctx context.Context, args []string) error { return runPlan(ctx, s, o, args[0]) }),
	}
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&o.full, "full", false, "list every machine, resource and step, with what each step comes after")
	cmd.Flags().BoolVar(&o.why, "why", false, "say what each rule and replica count of the design costs")
	s.addJSONFlag(cmd, "the plan as JSON")
	return cmd
}

func runPlan(ctx context.Context, s *session, o planOptions, file string) error {
	request, err := o.request(ctx, s, file)
	if err != nil {
		return err
	}
	request.Why = o.why
	plan, err := s.plan(ctx, request)
	switch {
	case err != nil:
		return err
	case s.json:
		terminal.PrintJSON(s.Out, plan.Report)
	case o.full:
		s.Out.Print(view.Plan(plan.Report, s.Out.Width(), view.Full)...)
	default:
		s.Out.Print(view.Plan(plan.Report, s.Out.Width(), view.Normal)...)
	}
	return nil
}

// requestOptions are the flags that shape a plan.
type requestOptions struct {
	target                   string
	set, rotate              []string
	timeLimit                time.Duration
	repack, updateComponents bool
	template                 templateOptions
}

func (o *requestOptions) addFlags(cmd *cobra.Command) {
	addTargetFlag(cmd, &o.target, "use the target `KIND` in place of the design's")
	cmd.Flags().StringArrayVar(&o.set, "set", nil, "give a value, as `SERVICE.VARIABLE=VALUE`; may be repeated")
	cmd.Flags().StringArrayVar(&o.rotate, "rotate", nil, "generate the secret `SERVICE.VARIABLE` anew; may be repeated")
	cmd.Flags().BoolVar(&o.repack, "repack", false, "move instances if that saves money and loses no data")
	cmd.Flags().BoolVar(&o.updateComponents, "update-components", false, "take newer components even where that replaces instances")
	o.template.addFlags(cmd)
	cmd.Flags().DurationVar(&o.timeLimit, "time-limit", 10*time.Second, "search for the cheapest placement for at most `DURATION`")
}

func (o *requestOptions) request(ctx context.Context, s *session, file string) (assistant.Request, error) {
	request := assistant.Request{
		Local: true, TimeLimit: o.timeLimit, Rotate: o.rotate, Repack: o.repack, UpdateComponents: o.updateComponents,
	}
	if o.timeLimit <= 0 {
		return request, usagef("--time-limit must be more than 0, such as 30s")
	}
	var err error
	if request.Answers, err = readAnswers(o.set); err != nil {
		return request, err
	}
	o.template.original.File = file
	if request.Design, err = s.controller.ReadFile(ctx, o.template.original); err != nil {
		return request, err
	}
	if err := o.template.answer(request.Design, request.Answers); err != nil {
		return request, err
	}
	return request, retarget(request.Design, o.target)
}

func readAnswers(settings []string) (map[string]string, error) {
	answers := map[string]string{}
	for _, setting := range settings {
		name, value, found := strings.Cut(setting, "=")
		if !found || !strings.Contains(name, ".") {
			// What was typed is not repeated, as it may be a password.
			return nil, usagef("--set takes SERVICE.VARIABLE=VALUE")
		}
		answers[strings.ToLower(strings.TrimSpace(name))] = value
	}
	return answers, nil
}

func (s *session) plan(ctx context.Context, request assistant.Request) (*assistant.Plan, error) {
	defer s.Meanwhile("Looking at the machines and planning")()
	return s.controller.Plan(ctx, request)
}
