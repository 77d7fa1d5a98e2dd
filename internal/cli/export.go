package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/aeolusexport"
	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/diag"
)

type exportOptions struct {
	requestOptions
	format, output string
	force          bool
}

var exportFormats = []string{"aeolus"}

func newExportCommand(s *session) *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export --format aeolus NAME|FILE",
		Short: "Write a deployment or a design in the files of other tools",
		Long: `Writes universe.json, specification.spec, machines.json (the machines on offer)
and configuration.json (the answer), as Zephyrus and Metis have them. They hold
no secret. A name that is both a deployment's and a file's means the deployment;
write ./NAME for the file.`,
		Example: "  lipari export --format aeolus lipari.yaml -o aeolus",
		Args:    arguments(1, "NAME|FILE"),
		RunE:    s.action(func(ctx context.Context, args []string) error { return runExport(ctx, s, o, args[0]) }),
	}
	o.addFlags(cmd)
	cmd.Flags().StringVar(&o.format, "format", "", "write `FORMAT`: "+strings.Join(exportFormats, ", "))
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write into `DIR`, which is made if need be; by default NAME-aeolus")
	cmd.Flags().BoolVar(&o.force, "force", false, "replace files that exist")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(exportFormats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func runExport(ctx context.Context, s *session, o exportOptions, subject string) error {
	if o.format == "" {
		return usagef("export needs --format %s", strings.Join(exportFormats, " or "))
	} else if !slices.Contains(exportFormats, strings.ToLower(o.format)) {
		return usagef("there is no format %q; %s", o.format, diag.Suggest(o.format, exportFormats))
	}
	request, err := o.subject(ctx, s, subject)
	if err != nil {
		return err
	}
	files, err := s.assistant.ExportAeolus(ctx, request)
	if err != nil {
		return err
	}
	if o.output == "" {
		o.output = request.Design.Name + "-aeolus"
	}
	return o.write(s, files)
}

func (o exportOptions) subject(ctx context.Context, s *session, subject string) (assistant.Request, error) {
	names, err := s.assistant.Names(ctx)
	switch {
	case err != nil:
		return assistant.Request{}, err
	case !slices.Contains(names, subject) && (strings.ContainsAny(subject, "./") || hasContent(subject)):
		return o.request(s, subject)
	case o.target != "" || len(o.set) > 0:
		return assistant.Request{}, usagef("--target and --set apply to a design file, not to a deployment")
	}
	request, err := s.assistant.Design(ctx, subject)
	request.TimeLimit = o.timeLimit
	return request, err
}

func (o exportOptions) write(s *session, files []aeolusexport.File) error {
	for _, f := range files {
		path := filepath.Join(o.output, f.Name)
		if _, err := os.Lstat(path); err == nil && !o.force {
			return usagef("cannot export: %s exists\nChoose another folder with --output, or replace the files with --force.", path)
		}
	}
	if err := os.MkdirAll(o.output, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder for the export: %w", err)
	}
	for _, f := range files {
		path := filepath.Join(o.output, f.Name)
		if err := replaceFile(path, f.Content); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		s.Out.Print(text.Plain(path))
	}
	return nil
}
