package aws

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/launcher"
)

// The bounds of a disk are the size of Debian's image, and the most that a gp3 boot volume takes
// under any partition table.
const leastDiskGiB, mostDiskGiB = 8, 2047

// Offers lists the region's instance types that have a price and a zone, cheapest first.
func (p *Provider) Offers(ctx context.Context) ([]launcher.Offer, error) {
	offers, err := p.offers.Get(func() ([]launcher.Offer, error) { return p.fetchOffers(ctx) })
	offers = slices.Clone(offers)
	for i, offer := range offers {
		offers[i].Resources, offers[i].Zones = maps.Clone(offer.Resources), slices.Clone(offer.Zones)
	}
	return offers, err
}

func (p *Provider) fetchOffers(ctx context.Context) ([]launcher.Offer, error) {
	if size := p.options.DiskGiB; size != 0 && (size < leastDiskGiB || size > mostDiskGiB) {
		return nil, fmt.Errorf("cannot use disks of %d GiB: give a size from %d to %d GiB", size, leastDiskGiB, mostDiskGiB)
	}
	a, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	in, err := p.findNetwork(ctx, a)
	if err != nil {
		return nil, err
	}
	kinds, err := p.instanceTypes(ctx, a)
	if err != nil {
		return nil, err
	}
	zones, err := a.zonesByType(ctx, in)
	if err != nil {
		return nil, err
	}
	prices := tariff{table: p.options.Prices, list: a.priceList(ctx, p.options.Cache), publicAddress: in.public}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	offers := p.offersOf(kinds, zones, prices)
	if len(offers) == 0 {
		return nil, fmt.Errorf("cannot offer any instance type in %s: none that is sold in the subnets' zones has a price and is allowed; "+
			"check the names in the target's price table, and set `burstable: true` for types such as t3", a.region)
	}
	return offers, nil
}

func (p *Provider) offersOf(kinds map[string]instanceType, zones map[string][]string, prices tariff) []launcher.Offer {
	var offers []launcher.Offer
	for name, kind := range kinds {
		cents, priced := prices.monthly(kind, p.diskGiB(kind))
		if !priced || !p.allows(kind) || len(zones[name]) == 0 {
			continue
		}
		offers = append(offers, launcher.Offer{
			Name:         name,
			Cents:        cents,
			Estimated:    prices.estimated(),
			Resources:    map[string]int64{"cpu": kind.vCPUs * 1000, "memory": kind.memoryMiB << 20, "disk": p.diskGiB(kind) << 30},
			Architecture: kind.architecture,
			Systems:      debian.Systems(),
			Features:     launcher.AllFeatures(),
			Zones:        zones[name],
		})
	}
	slices.SortFunc(offers, func(a, b launcher.Offer) int {
		return cmp.Or(cmp.Compare(a.Cents, b.Cents), cmp.Compare(a.Name, b.Name))
	})
	return offers
}

func (p *Provider) allows(kind instanceType) bool {
	_, named := p.options.Prices[kind.name]
	return kind.architecture != "" && (p.options.Burstable || !kind.burstable) && (named || !kind.special)
}

func (p *Provider) diskGiB(kind instanceType) int64 {
	return cmp.Or(int64(p.options.DiskGiB), min(max(5*kind.memoryMiB>>10, 20), 320))
}
