package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/accessexport"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/policy"
)

type policyExportOptions struct {
	policyOptions
	folder folderOutput
	format string
}

var policyFormats = []string{"pddl", "app", "kubernetes"}

func newPolicyExportCommand(s *session) *cobra.Command {
	var o policyExportOptions
	cmd := &cobra.Command{
		Use:   "export SCRIPT --format pddl|app|kubernetes",
		Short: "Write a script for a planner, for any APP platform, or for Kubernetes",
		Long: `"pddl" is a domain and a problem for each property, and needs --scenario. "app"
is the script with every default spelt out. "kubernetes" is the affinity of each
tag's pods; a construct that does not map exactly is refused by name.`,
		Example: "  lipari policy export examples/bank/final.yaml --scenario examples/bank/scenario.yaml --format pddl -o pddl",
		Args:    arguments(1, "SCRIPT"),
		RunE:    s.standalone(func(_ context.Context, args []string) error { return runPolicyExport(s, o, args[0]) }),
	}
	o.addFlags(cmd)
	cmd.Flags().StringVar(&o.format, "format", "", "write `FORMAT`: "+strings.Join(policyFormats, ", "))
	o.folder.addFlags(cmd, "write files into `DIR`, instead of printing them")
	s.addJSONFlag(cmd, "the files' names, and without --output their contents, as JSON")
	completeWith(cmd, "format", policyFormats)
	return cmd
}

func runPolicyExport(s *session, o policyExportOptions, path string) error {
	format := strings.ToLower(o.format)
	switch {
	case format == "":
		return usagef("export needs --format, one of %s", strings.Join(policyFormats, ", "))
	case !slices.Contains(policyFormats, format):
		return usagef("there is no format %q; %s", o.format, diag.Suggest(format, policyFormats))
	case format == "pddl" && o.scenario == "":
		return usagef("PDDL needs --scenario FILE, with the workers, functions and properties")
	}
	in, err := o.read(path)
	if err != nil {
		return err
	}
	files, err := policyFiles(in, format)
	switch {
	case err != nil:
		return err
	case s.json && o.folder.output == "":
		terminal.PrintJSON(s.Out, struct {
			Files []policy.File `json:"files"`
		}{files})
	case o.folder.output != "":
		var written []accessexport.File
		for _, f := range files {
			written = append(written, accessexport.File{Name: f.Name, Content: []byte(f.Content)})
		}
		return o.folder.write(s, written)
	default:
		for _, f := range files {
			s.Out.Print(text.Split(text.Plain, f.Content)...)
		}
	}
	return nil
}

func policyFiles(in policyInput, format string) ([]policy.File, error) {
	switch format {
	case "pddl":
		return in.script.PDDL(in.scenario, in.semantics)
	case "app":
		return []policy.File{{Name: "policy.yaml", Content: in.script.Explicit(in.semantics)}}, nil
	}
	patches, err := in.script.Kubernetes(in.scenario, in.semantics)
	return []policy.File{{Name: "affinity.yaml", Content: patches}}, err
}
