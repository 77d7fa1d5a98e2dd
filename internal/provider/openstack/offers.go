package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/availabilityzones"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/flavors"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

// The price by size, in cents a month. It ranks flavors; it is no cloud's tariff.
const (
	centsPerCore     = 800
	centsPerMemoryGB = 400
	centsPerDiskGB   = 10
)

// volumePrice is the entry of a price table for a gigabyte of volume.
const volumePrice = "volume-gb"

// A stock is what can be ordered.
type stock struct {
	// images is keyed by system.
	images map[string]images.Image
	offers []launcher.Offer
	// sizes is keyed by the offer's name.
	sizes map[string]size
}

// A size is a flavor, with the gigabytes of volume that it boots from if it has no disk.
type size struct {
	flavors.Flavor
	volume int
}

// Offers implements launcher.Provider.
func (p *Provider) Offers(ctx context.Context) ([]launcher.Offer, error) {
	session, err := p.logIn(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := p.findNetworking(ctx, session); err != nil {
		return nil, worded("choose OpenStack's networks", err)
	}
	found, err := p.findStock(ctx, session)
	return slices.Clone(found.offers), worded("list OpenStack's offers", err)
}

func (p *Provider) findStock(ctx context.Context, session *api.Session) (stock, error) {
	return p.stock.Get(func() (stock, error) {
		editions, err := findImages(ctx, session, map[string]string{"12": p.options.Image, "13": p.options.Image13})
		if err != nil {
			return stock{}, err
		}
		all, err := api.All(ctx, flavors.ListDetail(session.Compute, nil), flavors.ExtractFlavors, nil)
		if err != nil {
			return stock{}, err
		}
		zones, err := findZones(ctx, session)
		if err != nil {
			return stock{}, err
		}
		return newStock(editions, sizesFor(editions[0].image, all, session.Volumes() != nil), zones, p.options.Prices)
	})
}

// findZones returns none if there is only one, since a server that asked for a zone is tied to it.
func findZones(ctx context.Context, session *api.Session) ([]string, error) {
	// This listing has one page, which gophercloud can only read with AllPages.
	page, err := availabilityzones.List(session.Compute).AllPages(ctx)
	if api.Is(err, http.StatusForbidden) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	zones, err := availabilityzones.ExtractAvailabilityZones(page)
	var names []string
	for _, zone := range zones {
		if zone.ZoneState.Available {
			names = append(names, zone.ZoneName)
		}
	}
	if len(names) < 2 {
		return nil, err
	}
	slices.Sort(names)
	return names, nil
}

// sizesFor returns the flavors that can boot the image.
func sizesFor(image images.Image, all []flavors.Flavor, hasVolumes bool) []size {
	const gigabyte = 1 << 30
	needed := max(image.MinDiskGigabytes, int((max(image.VirtualSize, image.SizeBytes)+gigabyte-1)/gigabyte))
	var sizes []size
	for _, flavor := range all {
		switch {
		case flavor.RAM < image.MinRAMMegabytes || flavor.VCPUs == 0:
		case flavor.Disk == 0 && hasVolumes:
			sizes = append(sizes, size{flavor, max(needed, min(max(10*flavor.RAM/1024, 20), 200))})
		case flavor.Disk > 0 && flavor.Disk >= needed:
			sizes = append(sizes, size{Flavor: flavor})
		}
	}
	return sizes
}

// systemsOf lists the systems whose images fit a size, and are for its architecture.
func systemsOf(s size, architecture string, editions []edition) []string {
	var systems []string
	for _, e := range editions {
		own, _ := architectureOf(e.image)
		if fit := sizesFor(e.image, []flavors.Flavor{s.Flavor}, true); own == architecture && len(fit) == 1 && fit[0].volume <= s.volume {
			systems = append(systems, e.system)
		}
	}
	return systems
}

// newStock takes the sizes that can boot the first edition.
func newStock(editions []edition, sizes []size, zones []string, prices map[string]int64) (stock, error) {
	image := editions[0].image
	architecture, err := architectureOf(image)
	if err != nil {
		return stock{}, err
	}
	if len(sizes) == 0 {
		return stock{}, fmt.Errorf("no flavor has the memory and disk to boot image %q", image.Name)
	}
	c := stock{images: map[string]images.Image{}, sizes: map[string]size{}}
	for _, e := range editions {
		c.images[e.system] = e.image
	}
	for i, name := range labels(sizes, func(s size) (string, string) { return s.Name, s.ID }) {
		s := sizes[i]
		c.sizes[name] = s
		if _, listed := prices[name]; !listed && len(prices) > 0 {
			continue
		}
		cents, estimated := s.price(name, prices)
		c.offers = append(c.offers, launcher.Offer{
			Name: name, Cents: cents, Estimated: estimated, Architecture: architecture, Zones: zones,
			Resources: map[string]int64{"cpu": int64(s.VCPUs) * 1000, "memory": int64(s.RAM) << 20, "disk": int64(s.Disk+s.volume) << 30},
			Systems:   systemsOf(s, architecture, editions), Features: launcher.AllFeatures(),
		})
	}
	if len(c.offers) == 0 {
		return stock{}, errors.New("the price table names none of the flavors that can be used, such as " + sizes[0].Name)
	}
	return c, nil
}

func (s size) price(name string, prices map[string]int64) (cents int64, estimated bool) {
	cents, listed := prices[name]
	if !listed {
		cents = int64(s.VCPUs*centsPerCore + s.RAM*centsPerMemoryGB/1024 + (s.Disk+s.Ephemeral)*centsPerDiskGB)
	}
	perGB, volumeListed := prices[volumePrice]
	if !volumeListed {
		perGB = centsPerDiskGB
	}
	return cents + int64(s.volume)*perGB, !listed || s.volume > 0 && !volumeListed
}

func (c stock) sizeOf(order launcher.Order) (size, error) {
	s, found := c.sizes[order.Offer]
	switch {
	case !found:
		return s, fmt.Errorf("the cloud has no usable flavor %q; plan again", order.Offer)
	case c.images[order.System].ID == "":
		return s, fmt.Errorf("the cloud has no image of %q; plan again", order.System)
	}
	return s, nil
}
