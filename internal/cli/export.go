package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/accessexport"
	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/diag"
)

type exportOptions struct {
	requestOptions
	format, output string
	force          bool
}

var exportFormats = []string{"ansible", "ssh", "aeolus"}

func newExportCommand(s *session) *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export NAME|FILE",
		Short: "Write a deployment or a design in the files of other tools",
		Long: `The format "ssh" is a configuration for "ssh -F", the machines' host keys, and the
deployment's private key, which gives root on all of them. "ansible" adds an
inventory with a group for each service. Export again after machines change.

"aeolus" also takes a design. It is universe.json, specification.spec,
machines.json (the machines on offer) and configuration.json (the answer), as
Zephyrus and Metis have them, and holds no secret. A name that is both a
deployment's and a file's means the deployment; write ./NAME for the file.`,
		Example: "  lipari export blog -o access\n  ssh -F access/ssh_config blog-m1\n  ansible -i access/inventory.yaml all -m ping\n" +
			"  lipari export --format aeolus lipari.yaml -o aeolus",
		Args: arguments(1, "NAME|FILE"),
		RunE: s.action(func(ctx context.Context, args []string) error { return runExport(ctx, s, o, args[0]) }),
	}
	o.addFlags(cmd)
	cmd.Flags().StringVar(&o.format, "format", exportFormats[0], "write `FORMAT`: "+strings.Join(exportFormats, ", "))
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write into `DIR`, which is made if need be; by default NAME-FORMAT")
	cmd.Flags().BoolVar(&o.force, "force", false, "replace files that exist")
	s.addJSONFlag(cmd, "the files' names as JSON")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(exportFormats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func runExport(ctx context.Context, s *session, o exportOptions, subject string) error {
	if o.format = strings.ToLower(o.format); !slices.Contains(exportFormats, o.format) {
		return usagef("there is no format %q; %s", o.format, diag.Suggest(o.format, exportFormats))
	}
	if o.format != "aeolus" {
		return exportAccess(ctx, s, o, subject)
	}
	request, err := o.subject(ctx, s, subject)
	if err != nil {
		return err
	}
	written, err := s.assistant.ExportAeolus(ctx, request)
	if err != nil {
		return err
	}
	if o.output == "" {
		o.output = request.Design.Name + "-aeolus"
	}
	var files []accessexport.File
	for _, f := range written {
		files = append(files, accessexport.File{Name: f.Name, Content: f.Content})
	}
	return o.write(s, files)
}

func exportAccess(ctx context.Context, s *session, o exportOptions, name string) error {
	if strings.ContainsAny(name, "./") {
		return usagef("the format %s describes running machines, so it takes a deployment's name\nFor a design file, add --format aeolus.", o.format)
	}
	access, err := s.assistant.Access(ctx, name)
	if err != nil {
		return err
	}
	o.output = cmp.Or(o.output, access.Name+"-"+o.format)
	folder, err := filepath.Abs(o.output)
	if err != nil {
		return err
	}
	format := accessexport.Ansible
	if o.format == "ssh" {
		format = accessexport.SSH
	}
	files, err := format(access, folder)
	if err != nil {
		return usagef("%v\nChoose another with --output.", err)
	}
	return o.write(s, files)
}

func (o exportOptions) subject(ctx context.Context, s *session, subject string) (assistant.Request, error) {
	names, err := s.assistant.Names(ctx)
	switch {
	case err != nil:
		return assistant.Request{}, err
	case !slices.Contains(names, subject) && (strings.ContainsAny(subject, "./") || hasContent(subject)):
		return o.request(ctx, s, subject)
	case o.target != "" || len(o.set) > 0:
		return assistant.Request{}, usagef("--target and --set apply to a design file, not to a deployment")
	}
	request, err := s.assistant.Design(ctx, subject)
	request.TimeLimit = o.timeLimit
	return request, err
}

func (o exportOptions) write(s *session, files []accessexport.File) error {
	for _, f := range files {
		path := filepath.Join(o.output, f.Name)
		if _, err := os.Lstat(path); err == nil && !o.force {
			return usagef("cannot export: %s exists\nChoose another folder with --output, or replace the files with --force.", path)
		}
	}
	if err := os.MkdirAll(o.output, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder for the export: %w", err)
	}
	var written []string
	for _, f := range files {
		path := filepath.Join(o.output, f.Name)
		write := replaceFile
		if f.Private {
			write = func(path string, content []byte) error { return writeAnew(path, content, 0o600) }
		}
		if err := write(path, f.Content); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		written = append(written, path)
	}
	s.printWritten(written...)
	return nil
}

// printWritten gives the result of a command that writes files.
func (s *session) printWritten(paths ...string) {
	type file struct {
		Name string `json:"name"`
	}
	files := []file{}
	for _, path := range paths {
		if files = append(files, file{path}); !s.json {
			s.Out.Print(text.Plain(path))
		}
	}
	if s.json {
		terminal.PrintJSON(s.Out, map[string][]file{"files": files})
	}
}
