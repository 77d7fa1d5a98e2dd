package design

import (
	"fmt"
	"math"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/units"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// maxVolumeGiB is within what EBS sells, and what one file of an ext4 filesystem can hold.
const maxVolumeGiB = 16000

// A Volume is what each instance of a service keeps its data on. GiB is 0 if it has none.
type Volume struct {
	GiB int64
	At  diag.Position
}

// A Resource is an amount of "cpu", in thousandths of a core, or of "memory" or "disk", in bytes.
type Resource struct {
	Name   string
	Amount int64
	At     diag.Position
}

func readVolume(n yamlfile.Node) Volume {
	const example = "write a size such as 20GiB"
	if !n.Written() || !n.Require(example) {
		return Volume{}
	}
	bytes, ok := readSize(n)
	switch {
	case !ok:
	case bytes < 1<<30 || bytes > maxVolumeGiB<<30:
		n.Fail(fmt.Sprintf("a volume must have from 1 to %d GiB", maxVolumeGiB), example)
	case bytes%(1<<30) != 0:
		n.Fail("a volume must have a whole number of GiB", fmt.Sprintf("write %dGiB", bytes>>30+1))
	default:
		return Volume{GiB: bytes >> 30, At: n.At}
	}
	return Volume{}
}

// readSize refuses a small bare number, which would count bytes.
func readSize(n yamlfile.Node) (int64, bool) {
	bytes, ok := n.Size()
	if !ok {
		return 0, false
	}
	if _, err := units.ParseNumber(n.Token()); err == nil && bytes > 0 && bytes < 1<<20 {
		n.Fail(n.Label+" has no unit", fmt.Sprintf("add one, as in %dGiB", bytes))
		return 0, false
	}
	return bytes, true
}

var resourceNames = []string{"cpu", "memory", "disk"}

const (
	maxCores        = 10_000
	maxResourceSize = 1 << 50
)

func readResources(n yamlfile.Node) []Resource {
	var resources []Resource
	fields := n.Fields(resourceNames...)
	for _, name := range resourceNames {
		value := fields.Get(name)
		if !value.Written() || !value.Require("say how much one instance takes") {
			continue
		}
		if amount := readAmount(name, value); amount > 0 {
			resources = append(resources, Resource{Name: name, Amount: amount, At: value.At})
		}
	}
	return resources
}

// readAmount returns 0 after a problem.
func readAmount(name string, n yamlfile.Node) int64 {
	if units.IsSize(name) {
		bytes, ok := readSize(n)
		if ok && (bytes < 1<<20 || bytes > maxResourceSize) {
			n.Fail(name+" must be from 1 MiB to 1024 TiB", "write a size such as 2GiB")
			return 0
		}
		return bytes
	}
	cores, ok := n.Number()
	if !ok {
		return 0
	}
	if cores < 0.001 || cores > maxCores {
		n.Fail(fmt.Sprintf("cpu must be from 0.001 to %d cores", maxCores), "write a number such as 2 or 0.5")
		return 0
	}
	return int64(math.Round(cores * 1000))
}

func formatStorage(s Service) (lines []string) {
	if s.Volume.GiB > 0 {
		lines = append(lines, fmt.Sprintf("volume: %dGiB", s.Volume.GiB))
	}
	if len(s.Resources) > 0 {
		lines = append(lines, "resources: {"+join(s.Resources, formatResource)+"}")
	}
	return lines
}

// formatResource loses nothing to rounding.
func formatResource(r Resource) string {
	switch {
	case !units.IsSize(r.Name):
		return r.Name + ": " + strings.TrimSuffix(fmt.Sprintf("%d.%03d", r.Amount/1000, r.Amount%1000), ".000")
	case r.Amount%(1<<30) == 0:
		return fmt.Sprintf("%s: %dGiB", r.Name, r.Amount>>30)
	case r.Amount%(1<<20) == 0:
		return fmt.Sprintf("%s: %dMiB", r.Name, r.Amount>>20)
	}
	return fmt.Sprintf("%s: %d", r.Name, r.Amount)
}
