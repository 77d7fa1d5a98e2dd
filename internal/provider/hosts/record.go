package hosts

import (
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/internal/statefile"
	"github.com/lipari-deploy/lipari/internal/systemssh/ownhost"
)

// A record says that a host may carry a machine's claim. It is written before the claim and removed
// after it, so that a host is remembered while it is unreachable, or after the design has dropped it.
type record struct {
	Deployment, Name   string
	SSH, User, Address string
	// Front is the name or address at which users reach the host.
	Front string
}

func (r record) owner() string { return ownhost.Owner(r.Deployment, r.Name) }

func (r record) machine(running bool) launcher.Machine {
	m := launcher.Machine{Deployment: r.Deployment, Name: r.Name, Address: r.Address, User: r.User, Running: running}
	for _, text := range []string{r.Front, r.Address} {
		if address, err := netip.ParseAddr(text); err == nil && address.IsGlobalUnicast() && !address.IsPrivate() {
			m.PublicAddress = text
		}
	}
	return m
}

var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)

const recordSuffix = ".json"

// path returns the folder of a deployment, or with a machine's name too, its record.
func (p *Provider) path(names ...string) (string, error) {
	if p.options.Home == "" {
		return "", errors.New("cannot keep track of hosts without a home folder")
	}
	for _, name := range names {
		if !plainName.MatchString(name) {
			return "", fmt.Errorf("cannot use the name %q: it may hold only lower-case letters, digits and \"-\"", name)
		}
	}
	path := filepath.Join(p.options.Home, filepath.Join(names...))
	if len(names) > 1 {
		path += recordSuffix
	}
	return path, nil
}

// read fails with fs.ErrNotExist if there is no such machine.
func (p *Provider) read(deployment, name string) (r record, err error) {
	path, err := p.path(deployment, name)
	if err != nil {
		return r, err
	}
	if r, err = statefile.Read[record](path); err != nil {
		return r, fmt.Errorf("cannot read %s, which says what host %s is: %w", path, name, err)
	}
	r.Deployment, r.Name = deployment, name
	return r, nil
}

func (p *Provider) readAll(deployment string) ([]record, error) {
	folder, err := p.path(deployment)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the hosts in use: %w", err)
	}
	var records []record
	for _, entry := range entries {
		name, isRecord := strings.CutSuffix(entry.Name(), recordSuffix)
		if !isRecord {
			continue
		}
		if r, err := p.read(deployment, name); err == nil {
			records = append(records, r)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return records, nil
}

func (p *Provider) write(r record) error {
	path, err := p.path(r.Deployment, r.Name)
	if err != nil {
		return err
	}
	return statefile.Write(path, r)
}

func (p *Provider) forget(r record) error {
	path, err := p.path(r.Deployment, r.Name)
	if err != nil {
		return err
	}
	return os.RemoveAll(path)
}
