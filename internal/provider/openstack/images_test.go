package openstack

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/flavors"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"
)

func TestEachReleaseGetsAnImageIfThatIsClear(t *testing.T) {
	for _, c := range []struct{ images, image, image13, want string }{
		{"bookworm debian-13-genericcloud", "", "", "debian-12=bookworm debian-13=debian-13-genericcloud "},
		{"bookworm trixie Debian13", "", "", "debian-12=bookworm "},
		{"bookworm trixie Debian13", "", "trixie", "debian-12=bookworm debian-13=trixie "},
		{"trixie ubuntu", "", "", "debian-13=trixie "},
		{"ours theirs", "", "ours", "debian-13=ours "},
		{"bookworm Debian12 trixie", "", "", "image? "},
		{"bookworm trixie", "", "gone", "image_13? [trixie]"},
		{"bookworm trixie", "trixie", "", `the image "trixie" is Debian 13, and image is for Debian 12; give it as image_13`},
	} {
		var all []images.Image
		for i, name := range strings.Fields(c.images) {
			all = append(all, images.Image{ID: fmt.Sprint(i), Name: name})
		}
		editions, err := chooseEditions(all, map[string]string{"12": c.image, "13": c.image13})
		var text string
		for _, e := range editions {
			text += e.system + "=" + e.image.Name + " "
		}
		if got := outcome(text, err); got != c.want && (err == nil || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAFlavorOffersOnlyTheSystemsThatFitIt(t *testing.T) {
	editions := []edition{{"debian-12", images.Image{ID: "a"}}, {"debian-13", images.Image{ID: "b", MinDiskGigabytes: 30}}}
	sizes := sizesFor(editions[0].image, []flavors.Flavor{{Name: "small", VCPUs: 1, RAM: 1024, Disk: 10}, {Name: "large", VCPUs: 1, RAM: 1024, Disk: 40}}, true)
	found, err := newStock(editions, sizes, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(found.offers[0].Systems, found.offers[1].Systems); got != "[debian-12] [debian-12 debian-13]" {
		t.Errorf("the flavors offer %s", got)
	}
}
