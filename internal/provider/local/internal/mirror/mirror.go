// Package mirror chooses the Debian mirror that local machines install from, and downloads from it
// as the host's apt would.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/lipari-deploy/lipari/internal/debian"
)

// A Mirror holds the base URLs, without a final slash, of Debian's two archives.
type Mirror struct{ Main, Security string }

// Parse reads a setting: the URL of the main archive, then optionally that of the security archive.
func Parse(setting string) (Mirror, error) {
	urls := strings.Fields(setting)
	valid := len(urls) == 1 || len(urls) == 2
	for _, text := range urls {
		parsed, err := url.Parse(text)
		valid = valid && err == nil && isWeb(text) && parsed.Host != "" && !strings.ContainsAny(text, "?#")
	}
	if !valid {
		// The setting is not repeated, since it may hold a password.
		return Mirror{}, errors.New("the mirror must be an http or https URL of the folder that holds dists and pool, " +
			"optionally followed by a space and the URL of the security archive")
	}
	return newMirror(urls[0], strings.Join(urls[1:], "")), nil
}

func isWeb(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// newMirror looks for the security archive beside the main one, as most mirrors have it, unless it
// is given.
func newMirror(main, security string) Mirror {
	main = strings.TrimRight(main, "/")
	if security == "" && strings.Count(main, "/") == 2 {
		security = main + "/debian-security"
	} else if security == "" {
		security = main + "-security"
	}
	return Mirror{main, strings.TrimRight(security, "/")}
}

// Choose returns the mirror of the setting, else that of the host's own Debian sources, else the
// bootstrap tool's default. Asking the tool needs root and a scratch folder, but no network.
func Choose(ctx context.Context, setting, scratch string) (Mirror, error) {
	if setting != "" {
		return Parse(setting)
	}
	if mirror, found := OfHost(ctx); found {
		return mirror, nil
	}
	return toolDefault(ctx, scratch)
}

// OfHost returns the mirror from which the host gets Debian's own packages, if it does.
func OfHost(ctx context.Context) (Mirror, bool) {
	// Neither command downloads anything, or parses the package lists, which can take a second.
	sources, err := exec.CommandContext(ctx, "apt-get", "update", "--print-uris").Output()
	setting, settingErr := exec.CommandContext(ctx, "apt-config", "shell", "L", "Dir::State::lists/d").Output()
	if err != nil || settingErr != nil {
		return Mirror{}, false
	}
	return fromSources(string(sources), strings.Trim(strings.TrimPrefix(string(setting), "L="), "'\n"))
}

// fromSources picks from lines of 'URI' FILE, where a file is in the folder of lists. Origin and label
// come from each archive's signed release file, and so tell Debian from Ubuntu and from third
// parties at any address.
func fromSources(sources, lists string) (Mirror, bool) {
	byLabel := map[string]string{}
	for line := range strings.Lines(sources) {
		uri, rest, _ := strings.Cut(strings.TrimPrefix(line, "'"), "/InRelease' ")
		file, _, _ := strings.Cut(rest, "InRelease ")
		archive := strings.LastIndex(uri, "/dists/")
		if file == "" || archive < 0 {
			continue
		}
		release, err := os.ReadFile(filepath.Join(lists, file+"InRelease"))
		if err != nil {
			release, _ = os.ReadFile(filepath.Join(lists, file+"Release"))
		}
		if label := field(release, "Label"); field(release, "Origin") == "Debian" && byLabel[label] == "" {
			byLabel[label] = resolve(uri[:archive])
		}
	}
	if byLabel["Debian"] == "" {
		return Mirror{}, false
	}
	return newMirror(byLabel["Debian"], byLabel["Debian-Security"]), true
}

func field(release []byte, name string) string {
	_, rest, _ := strings.Cut("\n"+string(release), "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// resolve returns the URL behind a source, or nothing for one such as a CD. Debian's cloud images
// name a file that lists mirrors.
func resolve(uri string) string {
	if isWeb(uri) {
		return uri
	}
	if path, isList := strings.CutPrefix(uri, "mirror+file:"); isList {
		list, _ := os.ReadFile(strings.TrimRight(path, "/"))
		for line := range strings.Lines(string(list)) {
			if isWeb(line) {
				return strings.Fields(line)[0]
			}
		}
	}
	return ""
}

// toolDefault lets mmdebstrap write its default sources, and stops it before it downloads anything.
func toolDefault(ctx context.Context, scratch string) (Mirror, error) {
	folder, err := os.MkdirTemp(scratch, "sources")
	if err != nil {
		return Mirror{}, err
	}
	defer os.RemoveAll(folder)
	suite := debian.Default.Suite
	const hook = `APT_CONFIG="$MMDEBSTRAP_APT_CONFIG" apt-get indextargets --no-release-info --format 'source $(RELEASE) $(REPO_URI)'; exit 1`
	command := exec.CommandContext(ctx, "mmdebstrap", "--mode=root", "--variant=custom", "--setup-hook="+hook, suite, "root")
	command.Dir = folder
	output, err := command.CombinedOutput()
	bySuite := map[string]string{}
	for line := range strings.Lines(string(output)) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == "source" {
			bySuite[fields[1]] = fields[2]
		}
	}
	if bySuite[suite] == "" {
		return Mirror{}, fmt.Errorf("cannot learn mmdebstrap's default mirror, so set one: %w\n%s", err, output)
	}
	return newMirror(bySuite[suite], bySuite[suite+"-security"]), nil
}
