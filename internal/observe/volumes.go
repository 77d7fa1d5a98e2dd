package observe

import (
	"context"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/target"
)

// lookAtVolumes asks only the targets on which the inventory has some.
func (o *Observation) lookAtVolumes(ctx context.Context, targets target.Set, c target.Credentials, inv *inventory.Inventory) error {
	o.LostVolumes, o.Attached = map[string]bool{}, map[string]string{}
	listed := map[string][]launcher.Volume{}
	for _, v := range inv.VolumeList() {
		found, asked := listed[v.Target]
		if !asked {
			var err error
			if found, err = targets[v.Target].Volumes.ListVolumes(ctx, c.Deployment); err != nil {
				return fmt.Errorf("cannot list the volumes of %s: %w", v.Target, err)
			}
			listed[v.Target] = found
		}
		if at := slices.IndexFunc(found, func(other launcher.Volume) bool { return other.Name == v.Name }); at >= 0 {
			o.Attached[v.Name] = found[at].Machine
		} else if v.Made {
			o.LostVolumes[v.Name] = true
		}
	}
	return nil
}

// Holder names the machine that a volume is attached to, or returns "". Where the provider was not
// asked, the record counts.
func (o *Observation) Holder(v *inventory.Volume) string {
	if o.Attached == nil {
		return v.Machine
	}
	return o.Attached[v.Name]
}
