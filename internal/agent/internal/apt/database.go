package apt

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent/internal/process"
)

// apt would read other text as an option, a pattern, a file or, with a final "-", a removal.
var packageName = regexp.MustCompile(`^[a-z0-9][a-z0-9+.-]*[a-z0-9+](:[a-z0-9]+)?(=[0-9][A-Za-z0-9.+:~-]*[A-Za-z0-9~])?$`)

// A database is what dpkg knows of each package.
type database []record

type record struct {
	name, architecture, version, state string
	// torn says that the package must be unpacked again.
	torn bool
}

func readDatabase(ctx context.Context) (database, error) {
	output, err := process.Output(ctx, "dpkg-query", "--show",
		`--showformat=${Package}\t${Architecture}\t${Version}\t${db:Status-Status}\t${db:Status-Eflag}\n`)
	var packages database
	for line := range strings.Lines(output) {
		if f := strings.Split(strings.TrimSpace(line), "\t"); len(f) == 5 {
			packages = append(packages, record{f[0], f[1], f[2], f[3], f[3] == "half-installed" || f[4] == "reinstreq"})
		}
	}
	return packages, err
}

// filter checks the names and returns those for which there is work.
func filter(ctx context.Context, names []string, keep func(database, string) bool) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	for _, name := range names {
		if !packageName.MatchString(name) {
			return nil, fmt.Errorf("%q is not the name of a package", name)
		}
	}
	packages, err := readDatabase(ctx)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !keep(packages, name) }), err
}

func (r record) matches(wanted string) bool {
	wanted, version, _ := strings.Cut(wanted, "=")
	name, architecture, _ := strings.Cut(wanted, ":")
	return name == r.name && (version == "" || version == r.version) && (architecture == "" || architecture == r.architecture)
}

func (r record) present() bool { return r.state != "not-installed" && r.state != "config-files" }

func (d database) installed(name string) bool {
	return slices.ContainsFunc(d, func(r record) bool { return r.matches(name) && r.state == "installed" && !r.torn })
}

func (d database) present(name string) bool {
	return slices.ContainsFunc(d, func(r record) bool { return r.matches(name) && r.present() })
}

func (d database) unfinished() bool {
	return slices.ContainsFunc(d, func(r record) bool { return r.torn || (r.present() && r.state != "installed") })
}

func (d database) torn() []string {
	var names []string
	for _, r := range d {
		if r.torn {
			names = append(names, r.name+":"+r.architecture)
		}
	}
	return names
}

// hasPendingUpdates is the sign by which apt itself says that dpkg was interrupted.
func (m *Manager) hasPendingUpdates() bool {
	updates, _ := os.ReadDir(filepath.Join(m.root, "var/lib/dpkg/updates"))
	return len(updates) > 0
}
