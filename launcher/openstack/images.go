package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"

	"github.com/lipari-deploy/lipari/launcher"
	"github.com/lipari-deploy/lipari/launcher/openstack/internal/api"
)

const system = "debian-12"

var (
	debian12Name = regexp.MustCompile(`(?i)debian\D{0,12}12(\D|$)|bookworm`)
	arm64Name    = regexp.MustCompile(`(?i)arm64|aarch64`)
	imageID      = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

func findImage(ctx context.Context, session *api.Session, wanted string) (images.Image, error) {
	// An id also opens images that no listing shows, such as the community's.
	if imageID.MatchString(wanted) {
		if image, err := images.Get(ctx, session.Image, wanted).Extract(); api.Gone(err) != nil {
			return images.Image{}, err
		} else if err == nil && image.Status == images.ImageStatusActive {
			return *image, nil
		}
	}
	all, err := api.All(ctx, images.List(session.Image, images.ListOpts{Status: images.ImageStatusActive}), images.ExtractImages, nil)
	if err != nil {
		return images.Image{}, err
	}
	return chooseImage(all, wanted)
}

// chooseImage takes images of one name and owner for editions of the same, and keeps the newest.
func chooseImage(all []images.Image, wanted string) (images.Image, error) {
	slices.SortFunc(all, func(a, b images.Image) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Owner, b.Owner), b.CreatedAt.Compare(a.CreatedAt))
	})
	all = slices.CompactFunc(all, func(a, b images.Image) bool { return a.Name == b.Name && a.Owner == b.Owner })
	slices.SortStableFunc(all, func(a, b images.Image) int { return b.CreatedAt.Compare(a.CreatedAt) })
	debian := slices.DeleteFunc(slices.Clone(all), func(i images.Image) bool { return !isDebian12(i) })
	matches, question := debian, "Which Debian 12 image should the machines boot?"
	if wanted != "" {
		matches = slices.DeleteFunc(slices.Clone(all), func(i images.Image) bool { return i.Name != wanted })
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(all) == 0:
		return images.Image{}, errors.New("the project sees no image; upload Debian 12's \"genericcloud\" image")
	case len(matches) == 0 && wanted != "":
		matches, question = debian, fmt.Sprintf("There is no active image %q. %s", wanted, question)
	}
	if len(matches) == 0 {
		matches, question = all, question+" None is marked as one."
	}
	return images.Image{}, &launcher.Unclear{
		Setting: "image", Question: question,
		Help:    "It must have cloud-init. If the cloud has none, upload Debian's \"genericcloud\" image.",
		Choices: labels(matches, func(i images.Image) (string, string) { return i.Name, i.ID }),
	}
}

func property(image images.Image, name string) string {
	text, _ := image.Properties[name].(string)
	return strings.ToLower(text)
}

// isDebian12 leaves out snapshots of servers, which inherit the properties of their image.
func isDebian12(image images.Image) bool {
	if property(image, "instance_uuid") != "" || property(image, "image_type") == "snapshot" {
		return false
	}
	major, _, _ := strings.Cut(property(image, "os_version"), ".")
	return property(image, "os_distro") == "debian" && major == "12" || debian12Name.MatchString(image.Name)
}

func architectureOf(image images.Image) (string, error) {
	switch stated := cmp.Or(property(image, "hw_architecture"), property(image, "architecture")); {
	case arm64Name.MatchString(cmp.Or(stated, image.Name)):
		return "arm64", nil
	case stated == "" || stated == "x86_64" || stated == "amd64":
		return "amd64", nil
	default:
		return "", fmt.Errorf("image %q is for %s; set image to one for x86_64 or aarch64", image.Name, stated)
	}
}
