package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/picture"
)

type graphOptions struct {
	requestOptions
	format, output string
}

var graphFormats = map[string]func(picture.Input) []byte{"svg": picture.Standalone, "dot": picture.DOT}

func newGraphCommand(s *session) *cobra.Command {
	var o graphOptions
	cmd := &cobra.Command{
		Use:   "graph NAME|FILE",
		Short: "Draw the machines, instances and bindings of a deployment or a design",
		Long: `Draws a deployment with its health, or what "up" would make of a design file.
Machines that are alike are drawn together. A name that is both a deployment's
and a file's means the deployment; write ./NAME for the file.`,
		Example: "  lipari graph blog -o blog.svg\n  lipari graph lipari.yaml --format dot | dot -Tpdf > blog.pdf",
	}
	s.takeSubject(cmd, s.anywhere, func(ctx context.Context, sub subject) error { return runGraph(ctx, s, o, sub) })
	o.addFlags(cmd)
	cmd.Flags().StringVar(&o.format, "format", "", "write `FORMAT`: svg or dot; by default what --output ends in, or else svg")
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to `FILE` instead of standard output")
	completeWith(cmd, "format", slices.Sorted(maps.Keys(graphFormats)))
	return cmd
}

func runGraph(ctx context.Context, s *session, o graphOptions, sub subject) error {
	draw, err := o.drawer()
	if err != nil {
		return err
	}
	in, err := o.input(ctx, s, sub)
	if err != nil {
		return err
	}
	if o.output == "" || o.output == "-" {
		_, err = s.Out.File.Write(draw(in))
	} else {
		err = os.WriteFile(o.output, draw(in), 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot write the picture: %w", err)
	}
	return nil
}

func (o graphOptions) drawer() (func(picture.Input) []byte, error) {
	format, ending := strings.ToLower(o.format), strings.ToLower(strings.TrimPrefix(filepath.Ext(o.output), "."))
	switch {
	case format != "":
	case ending == "gv":
		format = "dot"
	case ending == "":
		format = "svg"
	default:
		format = ending
	}
	if graphFormats[format] == nil {
		return nil, usagef("there is no format %q; %s\nChoose one with --format.", format, diag.Suggest(format, slices.Sorted(maps.Keys(graphFormats))))
	}
	return graphFormats[format], nil
}

func (o graphOptions) input(ctx context.Context, s *session, sub subject) (picture.Input, error) {
	file, err := sub.isFile(ctx, s)
	if err != nil {
		return picture.Input{}, err
	}
	if !file {
		all, err := s.statuses(ctx, []string{sub.word})
		if err != nil {
			return picture.Input{}, err
		}
		return picture.FromStatus(all[0]), nil
	}
	request, err := o.request(ctx, s, sub.word)
	if err != nil {
		return picture.Input{}, err
	}
	plan, err := s.plan(ctx, request)
	if err != nil {
		return picture.Input{}, err
	}
	return picture.FromPlan(plan.Report), nil
}
