package inventory

import (
	"cmp"
	"maps"
	"slices"
)

// A Volume holds the data of one instance at a time, and outlives its machine. It is recorded
// before it is ordered.
type Volume struct {
	Name      string `json:"name"`
	Number    int    `json:"number"`
	Service   string `json:"service"`
	Component string `json:"component"`
	// Folders are the data folders that it holds.
	Folders   []string `json:"folders"`
	Target    string   `json:"target"`
	Zone      string   `json:"zone,omitempty"`
	GiB       int64    `json:"gib"`
	Cents     int64    `json:"cents"`
	Estimated bool     `json:"estimated,omitempty"`
	Encrypted bool     `json:"encrypted,omitempty"`

	// Token is set before it is first ordered, and Made once it is known to exist.
	Token string `json:"token,omitempty"`
	Made  bool   `json:"made,omitempty"`
	// Machine is the one that it is known to be attached to, and Devices where that may find it.
	Machine string   `json:"machine,omitempty"`
	Devices []string `json:"devices,omitempty"`
	// Filled says that the data is on it.
	Filled bool `json:"filled,omitempty"`
}

// Key implements Record.
func (v *Volume) Key() string { return v.Name }

// A Storage ties an instance to its volume. The zero value is that of an instance with none.
type Storage struct {
	Volume string `json:"volume,omitempty"`
	// Heir says that the volume had an earlier instance's data when this one was given it.
	Heir bool `json:"heir,omitempty"`
	// Mount is set from when the instance's machine may have mounted the volume. Its digest is empty
	// unless that is known to hold.
	Mount *Applied `json:"mount,omitempty"`
}

// VolumeList returns the volumes, oldest first.
func (inv *Inventory) VolumeList() []*Volume {
	return slices.SortedFunc(maps.Values(inv.Volumes), func(a, b *Volume) int { return cmp.Compare(a.Number, b.Number) })
}

// OnVolume reports whether an instance's data is on a volume, and not on its machine.
func (inv *Inventory) OnVolume(i *Instance) bool {
	v := inv.Volumes[i.Volume]
	return v != nil && v.Filled
}

func (inv *Inventory) volumeCents() (cents int64) {
	for _, v := range inv.Volumes {
		cents += v.Cents
	}
	return cents
}
