package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/text"
)

type toscaExportOptions struct {
	designOptions
	output string
	force  bool
}

func newToscaExportCommand(s *session) *cobra.Command {
	var o toscaExportOptions
	cmd := &cobra.Command{
		Use:   "export NAME|FILE",
		Short: "Write a design or a deployment as a TOSCA 1.3 archive",
		Long: `Writes a CSAR that "plan" and "up" read back to the same configuration. It holds
the components and any code that the design uses. A secret becomes an input, or
stays in the environment variable that the design names. A name that is both a
deployment's and a file's means the deployment; write ./NAME for the file.`,
		Example: "  lipari tosca export lipari.yaml -o blog.csar",
	}
	s.takeSubject(cmd, s.action, func(ctx context.Context, sub subject) error { return runToscaExport(ctx, s, o, sub) })
	o.addFlags(cmd)
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to `FILE`; by default NAME.csar")
	cmd.Flags().BoolVar(&o.force, "force", false, "replace the file if it exists")
	s.addJSONFlag(cmd, "the file's name as JSON")
	return cmd
}

func runToscaExport(ctx context.Context, s *session, o toscaExportOptions, sub subject) error {
	if err := checkOutputPath(o.output); err != nil {
		return err
	}
	request, err := sub.request(ctx, s, o.designOptions)
	if err != nil {
		return err
	}
	csar, secrets, err := s.assistant.ExportTOSCA(ctx, request)
	if err != nil {
		return err
	}
	o.output = cmp.Or(o.output, request.Design.Name+".csar")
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
