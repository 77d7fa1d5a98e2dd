package protocol

import "slices"

// The features that an Order can ask for.
const (
	Fuse        = "fuse"
	Volume      = "volume"
	FileHandles = "file-handles"
)

// Features lists them all.
var Features = []string{Fuse, Volume, FileHandles}

// A Size guides the solver. Only Disk is enforced, as the size of a machine's volume.
type Size struct {
	Name                       string
	Cores, Memory, Disk, Cents int64
}

const gibibyte = 1 << 30

// Sizes are the local offers, cheapest first.
var Sizes = []Size{
	{"small", 1, 1 * gibibyte, 10 * gibibyte, 600},
	{"medium", 2, 2 * gibibyte, 20 * gibibyte, 1100},
	{"large", 4, 4 * gibibyte, 40 * gibibyte, 2100},
	{"xlarge", 8, 16 * gibibyte, 80 * gibibyte, 6000},
}

// FindSize returns the size that has a name.
func FindSize(name string) (Size, bool) {
	i := slices.IndexFunc(Sizes, func(size Size) bool { return size.Name == name })
	if i < 0 {
		return Size{}, false
	}
	return Sizes[i], true
}
