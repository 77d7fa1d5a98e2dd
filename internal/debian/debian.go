// Package debian names the releases that machines can run.
package debian

import (
	"slices"
	"strings"
)

// A Release is one version of Debian.
type Release struct {
	// Version is its number, and Suite its code name.
	Version, Suite string
}

// Releases are oldest first.
var Releases = []Release{{"12", "bookworm"}, {"13", "trixie"}}

// Default is what a machine runs unless the design says otherwise.
var Default = Releases[0]

// System is the release's name in designs, components and offers.
func (r Release) System() string { return "debian-" + r.Version }

// Title names the release for people.
func (r Release) Title() string { return "Debian " + r.Version }

// Systems lists the names of all releases.
func Systems() []string {
	names := make([]string, len(Releases))
	for i, r := range Releases {
		names[i] = r.System()
	}
	return names
}

// Find returns the release of a system's name.
func Find(system string) (Release, bool) {
	if i := slices.Index(Systems(), system); i >= 0 {
		return Releases[i], true
	}
	return Release{}, false
}

var separators = strings.NewReplacer(" ", "", "-", "", "_", "", ":", "", "/", "", "(", "", ")", "")

// Parse finds a release by any of the ways in which people write it: debian-13, Debian 13, trixie.
func Parse(text string) (Release, bool) {
	word := strings.TrimPrefix(separators.Replace(strings.ToLower(text)), "debian")
	for _, r := range Releases {
		if word == r.Version || word == r.Suite || word == r.Version+r.Suite {
			return r, true
		}
	}
	return Release{}, false
}
