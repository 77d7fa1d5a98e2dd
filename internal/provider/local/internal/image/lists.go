//go:build linux

package image

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/relay"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/sandbox"
)

// listsLifetime is the time between two updates of Debian's archive.
const listsLifetime = 6 * time.Hour

const datesFile = "etc/apt/apt.conf.d/50dates"

// CopyLists gives a new machine's upper folder its sources and recent package lists. They are copied
// rather than layered, so that they can be replaced while machines run.
func (s *Store) CopyLists(ctx context.Context, release debian.Release, from mirror.Mirror, upper string, waiting func(string)) error {
	name := BaseName(release) + "-lists-" + digest([]byte(from.Main+" "+from.Security))
	waiting("getting the package lists")
	lock, err := s.lock(ctx, name)
	if err != nil {
		return err
	}
	defer lock.Close()
	if info, err := os.Stat(s.Path(name)); err != nil || time.Since(info.ModTime()).Abs() > listsLifetime {
		err := s.build(name, sandbox.Upper, func(work string) error { return s.fetchLists(ctx, release, work) })
		if err != nil && !s.Has(name) {
			return fmt.Errorf("cannot fetch the package lists: %w", err)
		} else if err != nil {
			log.Printf("keeping the old package lists: %v", err)
		}
	}
	// Apt trusts its parsed copy of the lists only while their times stay as they were.
	output, err := exec.CommandContext(ctx, "cp", "--recursive", "--reflink=auto", "--preserve=mode,ownership,timestamps",
		s.Path(name)+"/etc", s.Path(name)+"/var", upper).CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot copy the package lists: %w: %s", err, output)
	}
	return nil
}

func (s *Store) fetchLists(ctx context.Context, release debian.Release, work string) error {
	sources, err := s.sources(ctx, release)
	if err != nil {
		return err
	}
	err = Write(filepath.Join(work, sandbox.Upper),
		File{"etc/apt/sources.list", strings.Join(sources, "\n") + "\n", 0o644},
		File{datesFile, hostDateOptions(ctx), 0o644})
	if err != nil {
		return err
	}
	return s.run(ctx, sandbox.Spec{
		Work: work, Layers: []string{s.Path(BaseName(release))},
		Command: []string{"chroot", sandbox.RootPath, "apt-get", "update", "--error-on=any"},
	})
}

// sources returns a sources.list line for each of the release's suites that the mirror has.
func (s *Store) sources(ctx context.Context, release debian.Release) ([]string, error) {
	var lines []string
	for _, source := range []struct{ archive, suite string }{
		{relay.Main, release.Suite}, {relay.Main, release.Suite + "-updates"}, {relay.Security, release.Suite + "-security"},
	} {
		_, err := s.Relay.Fetch(ctx, "/"+source.archive+"/dists/"+source.suite+"/InRelease")
		if errors.Is(err, fs.ErrNotExist) && source.suite != release.Suite {
			log.Printf("machines will do without %s: %v", source.suite, err)
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%w; check the network, or set another mirror", err)
		}
		lines = append(lines, fmt.Sprintf("deb %s/%s %s main", s.RelayURL, source.archive, source.suite))
	}
	return lines, nil
}

// hostDateOptions returns the host's settings on the dates of release files. A host that follows a
// frozen mirror has turned those checks off, and its machines need the same.
func hostDateOptions(ctx context.Context) string {
	options, _ := exec.CommandContext(ctx, "apt-config", "dump", "Acquire::Check-Valid-Until", "Acquire::Check-Date").Output()
	return string(options)
}
