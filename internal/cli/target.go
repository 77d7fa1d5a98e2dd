package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
)

func addTargetFlag(cmd *cobra.Command, kind *string, usage string) {
	cmd.Flags().StringVar(kind, "target", "", usage)
	completeWith(cmd, "target", design.TargetKinds())
}

func checkTargetKind(kind string) error {
	if kind != "" && !slices.Contains(design.TargetKinds(), kind) {
		return usagef("--target: there is no target %q; %s", kind, diag.Suggest(kind, design.TargetKinds()))
	}
	return nil
}

// retarget applies --target.
func retarget(d *design.Design, kind string) error {
	if err := checkTargetKind(kind); err != nil {
		return err
	}
	d.Retarget(kind)
	return nil
}
