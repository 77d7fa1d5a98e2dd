package local

import (
	"runtime"
	"slices"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

// Offers lists the sizes of local machines, cheapest first. Their prices are nominal.
func Offers() []launcher.Offer {
	var offers []launcher.Offer
	for _, size := range protocol.Sizes {
		offers = append(offers, launcher.Offer{
			Name:         size.Name,
			Cents:        size.Cents,
			Resources:    map[string]int64{"cpu": size.Cores * 1000, "memory": size.Memory, "disk": size.Disk},
			Architecture: runtime.GOARCH,
			Systems:      debian.Systems(),
			Features:     slices.Clone(protocol.Features),
			Container:    true,
		})
	}
	return offers
}
