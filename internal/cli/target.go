package cli

import (
	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/design"
)

func addTargetFlag(cmd *cobra.Command, kind *string, usage string) {
	cmd.Flags().StringVar(kind, "target", "", usage)
	completeWith(cmd, "target", design.TargetKinds())
}

func checkTargetKind(kind string) error {
	if err := design.CheckTargetKind(kind); err != nil {
		return usagef("--target: %v", err)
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
