package openstack

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/flavors"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/launcher"
)

// outcome is the result, the question or the error, as text.
func outcome(result string, err error) string {
	if unclear, ok := errors.AsType[*launcher.Unclear](err); ok {
		return fmt.Sprintf("%s? %s", unclear.Setting, unclear.Choices)
	} else if err != nil {
		return err.Error()
	}
	return result
}

func TestTheLayoutIsWorkedOutOnlyWhenItIsClear(t *testing.T) {
	subnet := []string{"s"}
	known := map[string]network{
		"public": {External: true}, "partner": {External: true},
		"direct": {External: true, Shared: true, Subnets: subnet},
		"campus": {Shared: true, Subnets: subnet},
		"routed": {Project: "p", Subnets: subnet}, "island": {Project: "p", Subnets: subnet},
		"lipari": {Project: "p", Subnets: subnet, Description: markPrefix + "other"},
	}
	for _, c := range []struct {
		networks string
		options  Options
		want     string
	}{
		{"public island", Options{}, "{floating  public}"},
		{"public partner", Options{}, "external_network? [partner public]"},
		{"public partner routed", Options{Network: "routed"}, "{floating routed public}"},
		{"public", Options{ExternalNetwork: "pubic"}, "external_network? [public]"},
		{"direct", Options{}, "access? [floating provider jump]"},
		{"direct", Options{Network: "direct"}, "{provider direct }"},
		{"campus", Options{}, "access? [provider jump]"},
		{"campus island", Options{Access: "provider"}, "{provider campus }"},
		{"campus", Options{Access: "floating"}, "the project sees no external network"},
		{"public routed lipari", Options{JumpHost: "gate"}, "{jump routed public}"},
		{"public island", Options{JumpHost: "gate"}, "{jump island }"},
		{"routed island", Options{JumpHost: "gate"}, "network? [island routed]"},
		{"island", Options{Access: "jump"}, "jump_host? []"},
		{"public", Options{Access: "floating", JumpHost: "gate"}, "jump_host is of no use"},
		{"public", Options{Access: "direct"}, `access is "direct"`},
	} {
		var all []network
		for name := range strings.FieldsSeq(c.networks) {
			n := known[name]
			n.ID, n.Name = name, name
			all = append(all, n)
		}
		s := sortNetworks(all, "p")
		s.gateway = func(id string) (string, error) { return map[string]string{"routed": "public"}[id], nil }
		l, err := s.decide(c.options)
		if got := outcome(fmt.Sprint(l), err); !strings.HasPrefix(got, c.want) {
			t.Errorf("among %s with %+v, got %s, want %s", c.networks, c.options, got, c.want)
		}
	}
}

func TestTheImageIsChosenOnlyWhenItIsClear(t *testing.T) {
	// Each image is NAME/OWNER, the oldest first, and its id is its place.
	for _, c := range []struct{ images, wanted, want string }{
		{"debian-11/a debian-12-genericcloud/a debian-13-20251201/a", "", "1"},
		{"Debian12/a Debian12/a", "", "1"},
		{"Debian12/a Debian12/b", "", "image? [1 0]"},
		{"bookworm/a Debian-12.5/a ubuntu/a", "", "image? [Debian-12.5 bookworm]"},
		{"base/a", "", "image? [base]"},
		{"base/a bookworm/a", "base", "0"},
		{"base/a bookworm/a", "gone", "image? [bookworm]"},
		{"", "", "the project sees no image"},
	} {
		var all []images.Image
		for i, text := range strings.Fields(c.images) {
			name, owner, _ := strings.Cut(text, "/")
			all = append(all, images.Image{ID: fmt.Sprint(i), Name: name, Owner: owner, CreatedAt: time.Unix(int64(i), 0)})
		}
		image, err := chooseImage(all, debian.Default, c.wanted)
		if got := outcome(image.ID, err); !strings.HasPrefix(got, c.want) {
			t.Errorf("among %s, got %s, want %s", c.images, got, c.want)
		}
	}
}

func TestOffersArePricedByTableOrBySize(t *testing.T) {
	image := images.Image{Properties: map[string]any{"architecture": "aarch64"}}
	sizes := sizesFor(image, []flavors.Flavor{{Name: "disk", VCPUs: 2, RAM: 4096, Disk: 40}, {Name: "none", VCPUs: 1, RAM: 1024}}, true)
	for _, c := range []struct {
		prices map[string]int64
		want   string
	}{
		{nil, "disk arm64 3600 true; none arm64 1400 true; "},
		{map[string]int64{"disk": 900}, "disk arm64 900 false; "},
		{map[string]int64{"none": 500}, "none arm64 700 true; "},
		{map[string]int64{"none": 500, volumePrice: 4}, "none arm64 580 false; "},
		{map[string]int64{"other": 1}, "the price table names none of the flavors that can be used, such as disk"},
	} {
		found, err := newStock([]edition{{"debian-12", image}}, sizes, nil, c.prices)
		var text string
		for _, o := range found.offers {
			text += fmt.Sprintf("%s %s %d %t; ", o.Name, o.Architecture, o.Cents, o.Estimated)
		}
		if got := outcome(text, err); got != c.want {
			t.Errorf("with %v, got %q, want %q", c.prices, got, c.want)
		}
	}
}
