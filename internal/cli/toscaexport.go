package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/text"
)

func newToscaExportCommand(s *session) *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export NAME|FILE",
		Short: "Write a design or a deployment as a TOSCA 1.3 archive",
		Long: `Writes a CSAR that "plan" and "up" read back to the same configuration. It holds
the components and any code that the design uses. A secret becomes an input, or
stays in the environment variable that the design names. A name that is both a
deployment's and a file's means the deployment; write ./NAME for the file.`,
		Example:           "  lipari tosca export lipari.yaml -o blog.csar",
		Args:              arguments(1, "NAME|FILE"),
		ValidArgsFunction: completeDesignFile,
		RunE:              s.action(func(ctx context.Context, args []string) error { return runToscaExport(ctx, s, o, args[0]) }),
	}
	o.timeLimit = 1 // nothing is solved
	addTargetFlag(cmd, &o.target, "write the target `KIND` in place of the design's")
	cmd.Flags().StringArrayVar(&o.set, "set", nil, "give a value, as `SERVICE.VARIABLE=VALUE`; may be repeated")
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to `FILE`; by default NAME.csar")
	cmd.Flags().BoolVar(&o.force, "force", false, "replace the file if it exists")
	s.addJSONFlag(cmd, "the file's name as JSON")
	return cmd
}

func runToscaExport(ctx context.Context, s *session, o exportOptions, subject string) error {
	request, err := o.subject(ctx, s, subject)
	if err != nil {
		return err
	}
	csar, secrets, err := s.assistant.ExportTOSCA(ctx, request)
	if err != nil {
		return err
	}
	if o.output == "" {
		o.output = request.Design.Name + ".csar"
	}
	if _, err := os.Lstat(o.output); err == nil && !o.force {
		return usagef("cannot export: %s exists\nChoose another file with --output, or replace it with --force.", o.output)
	}
	if err := replaceFile(o.output, csar); err != nil {
		return fmt.Errorf("cannot write %s: %w", o.output, err)
	}
	s.printWritten(o.output)
	if len(secrets) > 0 {
		s.Err.Say(text.Plain(`It holds no secret. "lipari up" will ask for these inputs: ` + strings.Join(secrets, ", ")))
	}
	return nil
}

func newToscaProfileCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:   "profile",
		Short: "Print the TOSCA types of Lipari's components, events and targets",
		Long: `A template gets these types by importing lipari-profile.yaml, which Lipari has
built in. Save this output under that name for the sake of other tools.`,
		Example: "  lipari tosca profile > lipari-profile.yaml",
		Args:    arguments(0),
		RunE: s.offline(func(context.Context, []string) error {
			for _, profile := range s.assistant.TOSCAProfile() {
				for line := range strings.Lines(string(profile)) {
					s.Out.Value(strings.TrimSuffix(line, "\n"))
				}
			}
			return nil
		}),
	}
}
