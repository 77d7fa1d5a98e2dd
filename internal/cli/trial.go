package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/report"
)

type trialOptions struct {
	design string
	set    []string
	keep   bool
}

func newCatalogTestCommand(s *session) *cobra.Command {
	var o trialOptions
	cmd := &cobra.Command{
		Use:   "test DIR|COMPONENT",
		Short: "Deploy a component on local machines, repeat it, reboot it and remove it",
		Long: `The component is deployed with what it requires, under a name of its own. Its
actions then run again, and must restart nothing. After a reboot it must come
back unaided. Last, every instance leaves its states, and the machines go.`,
		Example: "  lipari catalog test components/greeter",
		Args:    arguments(1, "DIR|COMPONENT"),
		RunE:    s.standalone(func(ctx context.Context, args []string) error { return runCatalogTest(ctx, s, o, args[0]) }),
	}
	cmd.Flags().StringVar(&o.design, "design", "", "deploy the design in `FILE`, as a component that only serves others needs")
	addSetFlag(cmd, &o.set)
	cmd.Flags().BoolVar(&o.keep, "keep", false, "keep the machines after a failure")
	s.addJSONFlag(cmd, "one event a line, as JSON")
	return cmd
}

// runCatalogTest adds a component's folder to the catalogs before they are loaded.
func runCatalogTest(ctx context.Context, s *session, o trialOptions, component string) error {
	if err := s.server.refuse(`"lipari catalog test"`); err != nil {
		return err
	}
	if hasContent(filepath.Join(component, "component.yaml")) {
		folder, err := filepath.Abs(component)
		if err != nil {
			return err
		}
		s.catalogs, component = append(s.catalogs, component), filepath.Base(folder)
	}
	if _, err := assistant.CheckCatalogs(assistant.Options{Catalogs: s.catalogs}); err != nil {
		return err
	}
	return s.withAssistant(ctx, func() error { return runTrial(ctx, s, o, strings.ToLower(component)) })
}

func runTrial(ctx context.Context, s *session, o trialOptions, component string) error {
	s.outliveReaders()
	if catalog := s.assistant.Catalog(); catalog.Component(component) == nil {
		return usagef("%q is neither a component nor a folder that holds component.yaml; %s", component, diag.Suggest(component, namesOf(report.DescribeCatalog(catalog))))
	}
	request, err := o.request(s, component)
	if err != nil {
		return err
	}
	err = s.assistant.Try(ctx, assistant.Trial{
		Request: request, Component: component,
		Stage:   func(title string) { s.Err.Print(text.Line{}, text.Strong(title)) },
		Execute: func(p *assistant.Plan) error { return s.rehearse(ctx, p) },
	})
	if err == nil {
		if !s.json {
			s.Out.Say(text.Join(text.Good("✓ "), text.Plain(component+" deploys, repeats without a change, survives a reboot, and leaves")))
		}
		return nil
	}
	// Also after Ctrl-C, since nobody would think of looking for these machines.
	ctx, name := context.WithoutCancel(ctx), request.Design.Name
	if names, _ := s.assistant.Names(ctx); !slices.Contains(names, name) {
		return err
	}
	if o.keep {
		s.Err.Say(text.Join(text.Plain("The machines are kept. To remove them: "), text.Accent(view.Command("down", name))))
		return err
	}
	removal, failure := s.assistant.PlanRemoval(ctx, name)
	if failure == nil {
		s.Err.Print(text.Line{}, text.Strong("Cleaning up; --keep would leave the machines to be looked at"))
		failure = s.rehearse(ctx, removal)
	}
	return errors.Join(err, failure)
}

func (o trialOptions) request(s *session, component string) (request assistant.Request, err error) {
	request.Local = true
	if request.Answers, err = readAnswers(o.set); err != nil {
		return request, err
	}
	if o.design == "" {
		request.Design, err = s.assistant.ParseDesign("trial.yaml", []byte("services: [\""+component+"\"]"))
	} else {
		request.Design, err = s.assistant.ReadDesign(o.design)
	}
	if err != nil {
		return request, err
	}
	return request, retarget(request.Design, "local")
}

// rehearse is execute for a deployment that is not to be used, and so is not announced.
func (s *session) rehearse(ctx context.Context, plan *assistant.Plan) error {
	if len(plan.Missing) > 0 {
		return missingValues("values are missing", plan.Missing)
	}
	run, err := s.controller.Start(ctx, plan, assistant.RunOptions{NoRollback: true})
	if err != nil {
		return err
	}
	state, err := s.show(ctx, run, run.ID, true)
	if err != nil {
		run.Cancel()
	}
	if outcome := run.Wait(); outcome != nil {
		s.Err.Print(view.FailedSteps(state, s.Err.Width(), s.command)...)
		return outcome
	}
	return err
}
