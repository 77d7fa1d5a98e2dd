package openstack

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

var (
	arm64Name = lazy.Regexp(`(?i)arm64|aarch64`)
	imageID   = lazy.Regexp(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

var releaseNames = func() map[debian.Release]*regexp.Regexp {
	names := map[debian.Release]*regexp.Regexp{}
	for _, r := range debian.Releases {
		names[r] = regexp.MustCompile(`(?i)debian\D{0,12}` + r.Version + `(\D|$)|` + r.Suite)
	}
	return names
}()

// An edition is the image of one release.
type edition struct {
	system string
	image  images.Image
}

// findImages returns at least one edition. Wanted holds the names or ids that the design gives, by
// the version of the release.
func findImages(ctx context.Context, session *api.Session, wanted map[string]string) ([]edition, error) {
	all, err := api.All(ctx, images.List(session.Image, images.ListOpts{Status: images.ImageStatusActive}), images.ExtractImages, nil)
	if err != nil {
		return nil, err
	}
	for _, id := range wanted {
		// An id also opens images that no listing shows, such as the community's.
		if !imageID().MatchString(id) || slices.ContainsFunc(all, func(i images.Image) bool { return i.ID == id }) {
			continue
		}
		if image, err := images.Get(ctx, session.Image, id).Extract(); api.Gone(err) != nil {
			return nil, err
		} else if err == nil && image.Status == images.ImageStatusActive {
			all = append(all, *image)
		}
	}
	return chooseEditions(all, wanted)
}

// chooseEditions asks only about the default release, and about an image that was named. Another
// release is left out unless its image is clear, so that it troubles no design which does without it.
func chooseEditions(all []images.Image, wanted map[string]string) ([]edition, error) {
	var editions []edition
	var unclear error
	for _, release := range debian.Releases {
		name := wanted[release.Version]
		image, err := chooseImage(slices.Clone(all), release, name)
		marked := slices.IndexFunc(debian.Releases, func(r debian.Release) bool { return isRelease(image, r) })
		switch {
		case err == nil && marked >= 0 && !isRelease(image, release):
			other := debian.Releases[marked]
			return nil, fmt.Errorf("the image %q is %s, and %s is for %s; give it as %s", image.Name, other.Title(), imageSetting(release), release.Title(), imageSetting(other))
		case err == nil:
			editions = append(editions, edition{release.System(), image})
		case name != "", release == debian.Default && slices.ContainsFunc(all, func(i images.Image) bool { return isRelease(i, release) }):
			return nil, err
		case release == debian.Default:
			unclear = err
		}
	}
	if len(editions) == 0 {
		return nil, unclear
	}
	return editions, nil
}

func imageSetting(release debian.Release) string {
	if release == debian.Default {
		return "image"
	}
	return "image_" + release.Version
}

// chooseImage takes images of one name and owner for builds of the same, and keeps the newest.
func chooseImage(all []images.Image, release debian.Release, wanted string) (images.Image, error) {
	if at := slices.IndexFunc(all, func(i images.Image) bool { return i.ID == wanted }); at >= 0 && wanted != "" {
		return all[at], nil
	}
	slices.SortFunc(all, func(a, b images.Image) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Owner, b.Owner), b.CreatedAt.Compare(a.CreatedAt))
	})
	all = slices.CompactFunc(all, func(a, b images.Image) bool { return a.Name == b.Name && a.Owner == b.Owner })
	slices.SortStableFunc(all, func(a, b images.Image) int { return b.CreatedAt.Compare(a.CreatedAt) })
	marked := slices.DeleteFunc(slices.Clone(all), func(i images.Image) bool { return !isRelease(i, release) })
	matches, question := marked, "Which "+release.Title()+" image should the machines boot?"
	if wanted != "" {
		matches = slices.DeleteFunc(slices.Clone(all), func(i images.Image) bool { return i.Name != wanted })
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(all) == 0:
		return images.Image{}, fmt.Errorf("the project sees no image; upload %s's \"genericcloud\" image", release.Title())
	case len(matches) == 0 && wanted != "":
		matches, question = marked, fmt.Sprintf("There is no active image %q. %s", wanted, question)
	}
	if len(matches) == 0 {
		matches, question = all, question+" None is marked as one."
	}
	return images.Image{}, &launcher.Unclear{
		Setting: imageSetting(release), Question: question,
		Help:    "It must have cloud-init. If the cloud has none, upload Debian's \"genericcloud\" image.",
		Choices: labels(matches, func(i images.Image) (string, string) { return i.Name, i.ID }),
	}
}

func property(image images.Image, name string) string {
	text, _ := image.Properties[name].(string)
	return strings.ToLower(text)
}

// isRelease leaves out snapshots of servers, which inherit the properties of their image.
func isRelease(image images.Image, release debian.Release) bool {
	if property(image, "instance_uuid") != "" || property(image, "image_type") == "snapshot" {
		return false
	}
	major, _, _ := strings.Cut(property(image, "os_version"), ".")
	return property(image, "os_distro") == "debian" && major == release.Version || releaseNames[release].MatchString(image.Name)
}

func architectureOf(image images.Image) (string, error) {
	switch stated := cmp.Or(property(image, "hw_architecture"), property(image, "architecture")); {
	case arm64Name().MatchString(cmp.Or(stated, image.Name)):
		return "arm64", nil
	case stated == "" || stated == "x86_64" || stated == "amd64":
		return "amd64", nil
	default:
		return "", fmt.Errorf("image %q is for %s; set image to one for x86_64 or aarch64", image.Name, stated)
	}
}
