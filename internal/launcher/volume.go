package launcher

import (
	"context"
	"errors"
)

// Volumes supplies disks that outlive the machines of one Provider. Destroy leaves a machine's
// volumes, detached, and Release removes them. Every method is idempotent, and safe for concurrent
// use on different volumes.
type Volumes interface {
	// QuoteVolume says what a volume of that many GiB would be. It changes nothing. Its error is
	// ErrNoVolumes if the account cannot have any.
	QuoteVolume(ctx context.Context, gib int64) (VolumeQuote, error)
	// AttachVolume makes the volume unless it exists, makes it no smaller than ordered, and attaches
	// it. It never takes a volume from another machine, and writes nothing on it.
	AttachVolume(ctx context.Context, order VolumeOrder, waiting func(cause string)) (Volume, error)
	// DetachVolume frees a volume from whichever of the deployment's machines has it.
	DetachVolume(ctx context.Context, deployment, name string) error
	// ListVolumes returns the deployment's volumes as they are now. It changes nothing.
	ListVolumes(ctx context.Context, deployment string) ([]Volume, error)
	// DeleteVolume detaches a volume, and removes it with its data.
	DeleteVolume(ctx context.Context, deployment, name string) error
}

// ErrNoVolumes says that an account has no block storage.
var ErrNoVolumes = errors.New("the cloud has no block storage service")

// A VolumeQuote is the terms of one volume.
type VolumeQuote struct {
	// Cents and Estimated are as in an Offer.
	Cents                int64
	Estimated, Encrypted bool
}

// A VolumeOrder asks for a volume on a machine.
type VolumeOrder struct {
	// Name has lower-case letters and digits, and no machine of the deployment has it.
	Deployment, Name string
	// Token is the same in every order for one volume, and differs for a later one of its name.
	Token string
	GiB   int64
	// Machine is running, in Zone. A volume stays in the zone in which it was made.
	Machine, Zone string
	// Existing says that the volume holds data, so that an empty one must not be made in its place.
	Existing bool
}

// A Volume is one that a provider made.
type Volume struct {
	Name string
	GiB  int64
	// Machine has it attached, or is empty if none of the deployment's has.
	Machine   string
	Encrypted bool
	// Devices are the paths at which the machine may find it, of which one is enough. Only
	// AttachVolume has to set them.
	Devices []string
}
