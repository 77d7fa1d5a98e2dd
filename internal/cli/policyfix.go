package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/report"
)

type policyFixOptions struct {
	policyOptions
	write  bool
	output string
}

func newPolicyFixCommand(s *session) *cobra.Command {
	var o policyFixOptions
	cmd := &cobra.Command{
		Use:   "fix SCRIPT --scenario FILE",
		Short: "Find the fewest edits after which all properties hold",
		Long: `Prints the edits as a diff that keeps the script's comments, and changes nothing
unless asked. If there is no fix, it names the properties that pull against each
other, and the exit status is 3.`,
		Example: "  lipari policy fix examples/bank/first.yaml --scenario examples/bank/scenario.yaml",
	}
	o.searching(s, cmd, func(ctx context.Context, in policyInput) error { return runPolicyFix(ctx, s, o, in) })
	cmd.Flags().BoolVar(&o.write, "write", false, "make the edits in SCRIPT")
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write the fixed script to `FILE`")
	cmd.MarkFlagsMutuallyExclusive("write", "output")
	s.addJSONFlag(cmd, "the edits, the diff and the fixed script as JSON")
	return cmd
}

func runPolicyFix(ctx context.Context, s *session, o policyFixOptions, in policyInput) error {
	if err := checkOutputPath(o.output); err != nil {
		return err
	}
	if isSameFile(o.output, o.scenario) {
		return usagef("--output would replace the scenario, %s\nName another file for the fixed script.", o.scenario)
	}
	done := s.Meanwhile("Searching for a fix")
	r, err := policy.Fix(ctx, in.script, in.scenario, in.semantics)
	done()
	if errors.Is(err, policy.ErrUndecided) {
		return &failure{Code: "undecided", Exit: report.ExitUndecided, Message: err.Error(), Advice: []string{"Allow more with --time-limit, or check fewer properties."}}
	} else if err != nil {
		return err
	}
	if o.write && len(r.Edits) > 0 {
		o.output = in.path
	}
	if r.Fixed && o.output != "" {
		if err := replaceFile(o.output, savedLike(in.source, r.Script)); err != nil {
			return fmt.Errorf("cannot write %s: %w", o.output, err)
		}
	}
	switch {
	case s.json:
		terminal.PrintJSON(s.Out, r)
	case r.Diff == "":
		s.Out.Say(text.Plain(r.Summary))
	default:
		printRepair(s, r, o.output)
	}
	if !r.Fixed {
		return exitStatus(exitNo)
	}
	return nil
}

// savedLike gives a text the line ends and the UTF-8 mark of the file that it came from.
func savedLike(original []byte, script string) []byte {
	if bytes.Contains(original, []byte("\r\n")) {
		script = strings.ReplaceAll(script, "\n", "\r\n")
	}
	if bytes.HasPrefix(original, []byte("\ufeff")) {
		script = "\ufeff" + script
	}
	return []byte(script)
}

// printRepair leaves standard output to the diff, so that it can be piped to patch.
func printRepair(s *session, r *policy.Repair, written string) {
	if !s.Out.IsTerminal() {
		s.Out.Value(strings.TrimSuffix(r.Diff, "\n"))
	} else {
		s.Out.Print(text.Split(diffLine, r.Diff)...)
	}
	s.Err.Say(text.Strong(r.Summary))
	for _, edit := range r.Edits {
		s.Err.Print(text.Hang(s.Err.Width(), text.Plain("  - "), text.Plain(edit))...)
	}
	if written == "" {
		s.Err.Say(text.Plain("To make them, run this again with --write."))
	} else {
		s.Err.Say(text.Plain("Wrote " + written + "."))
	}
}

func diffLine(line string) text.Line {
	switch {
	case strings.HasPrefix(line, "+"):
		return text.Good(line)
	case strings.HasPrefix(line, "-"):
		return text.Bad(line)
	}
	return text.Plain(line)
}
