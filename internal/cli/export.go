package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/accessexport"
	"github.com/lipari-deploy/lipari/internal/diag"
)

type exportOptions struct {
	design    designOptions
	folder    folderOutput
	format    string
	timeLimit time.Duration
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
	}
	s.takeSubject(cmd, s.action, func(ctx context.Context, sub subject) error { return runExport(ctx, s, o, sub) })
	o.design.addFlags(cmd)
	addPlacementTimeFlag(cmd, &o.timeLimit)
	cmd.Flags().StringVar(&o.format, "format", exportFormats[0], "write `FORMAT`: "+strings.Join(exportFormats, ", "))
	o.folder.addFlags(cmd, "write into `DIR`, which is made if need be; by default NAME-FORMAT")
	s.addJSONFlag(cmd, "the files' names as JSON")
	completeWith(cmd, "format", exportFormats)
	return cmd
}

func runExport(ctx context.Context, s *session, o exportOptions, sub subject) error {
	switch o.format = strings.ToLower(o.format); o.format {
	case "aeolus":
		return exportAeolus(ctx, s, o, sub)
	case "ansible":
		return exportAccess(ctx, s, o, sub, accessexport.Ansible)
	case "ssh":
		return exportAccess(ctx, s, o, sub, accessexport.SSH)
	}
	return usagef("there is no format %q; %s", o.format, diag.Suggest(o.format, exportFormats))
}

func exportAeolus(ctx context.Context, s *session, o exportOptions, sub subject) error {
	if err := checkTimeLimit(o.timeLimit); err != nil {
		return err
	}
	request, err := sub.request(ctx, s, o.design)
	if err != nil {
		return err
	}
	request.TimeLimit = o.timeLimit
	written, err := s.assistant.ExportAeolus(ctx, request)
	if err != nil {
		return err
	}
	var files []accessexport.File
	for _, f := range written {
		files = append(files, accessexport.File{Name: f.Name, Content: f.Content})
	}
	o.folder.output = cmp.Or(o.folder.output, request.Design.Name+"-"+o.format)
	return o.folder.write(s, files)
}

type accessFormat = func(access accessexport.Deployment, folder string) ([]accessexport.File, error)

func exportAccess(ctx context.Context, s *session, o exportOptions, sub subject, format accessFormat) error {
	if strings.ContainsAny(sub.word, "./") {
		return usagef("the format %s describes running machines, so it takes a deployment's name\nFor a design file, add --format aeolus.", o.format)
	}
	if err := sub.refuseDesignFlags(); err != nil {
		return err
	}
	access, err := s.assistant.Access(ctx, sub.word)
	if err != nil {
		return err
	}
	o.folder.output = cmp.Or(o.folder.output, access.Name+"-"+o.format)
	folder, err := filepath.Abs(o.folder.output)
	if err != nil {
		return err
	}
	files, err := format(access, folder)
	if err != nil {
		return usagef("%v\nChoose another with --output.", err)
	}
	return o.folder.write(s, files)
}
