//go:build linux

package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/netip"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/image"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/sandbox"
)

// rebootStatus is how systemd-nspawn exits when its guest asks to be started again.
const rebootStatus = 133

const bootTime = 3 * time.Minute

// A power is one spell of a machine's running, reboots included.
type power struct {
	name    string
	address netip.Addr
	halt    context.CancelFunc
	// off is closed when nothing of the machine runs, and err then says why.
	off chan struct{}
	err error
}

func (p *power) on() bool {
	select {
	case <-p.off:
		return false
	default:
		return true
	}
}

// powerOn starts a machine unless it runs, and tries again for any endpoint whose port was taken.
func (s *supervisor) powerOn(m *machine) *power {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.reopenEndpoints(m)
	if m.running() {
		return m.power
	}
	ctx, halt := context.WithCancel(s.life)
	p := &power{name: m.record.Name, halt: halt, off: make(chan struct{})}
	m.power = p
	if p.address, p.err = netip.ParseAddr(m.record.Address); p.err != nil || !p.address.Is4() {
		p.err = fmt.Errorf("its record has the address %q", m.record.Address)
		close(p.off)
		return p
	}
	spec := s.specOf(m)
	go func() {
		defer close(p.off)
		defer halt()
		for again := true; again; {
			log.Printf("%s boots", p.name)
			p.err = s.runOnce(ctx, m, spec, p.address)
			var exit *exec.ExitError
			again = errors.As(p.err, &exit) && exit.ExitCode() == rebootStatus && ctx.Err() == nil
		}
		log.Printf("%s is off", p.name)
	}()
	return p
}

func (s *supervisor) runOnce(ctx context.Context, m *machine, spec sandbox.Spec, address netip.Addr) error {
	namespace, err := s.hub.Plug(address)
	if err == nil {
		defer namespace.Close()
		err = sandbox.Run(ctx, spec, sandbox.Place{Group: m.group, Network: namespace, Log: m.console()})
	}
	return errors.Join(err, s.hub.Unplug(address))
}

func (m *machine) console() string { return filepath.Join(m.disk, "console.log") }

// specOf says how to run a machine. The caller holds the mutex.
func (s *supervisor) specOf(m *machine) sandbox.Spec {
	base := m.record.Image
	if !s.images.Has(base) {
		base = image.BaseName(image.ReleaseOf(base))
	}
	spec := sandbox.Spec{Work: m.disk, Layers: s.images.Lower(base, m.record.Layers), Command: []string{
		"systemd-nspawn", "--quiet", "--boot", "--register=no", "--keep-unit", "--settings=no",
		"--directory=" + sandbox.RootPath, "--machine=" + m.record.Name, "--network-namespace-path=/proc/self/ns/net",
		"--resolv-conf=off", "--timezone=off", "--link-journal=no", "--console=read-only",
		// The network that this lets a machine administer is its own.
		"--capability=CAP_NET_ADMIN",
		// Every real machine has FUSE, and giving it later would take a reboot.
		"--bind=" + sandbox.FusePath + ":/dev/fuse",
		"--bind=" + filepath.Join(sandbox.WorkPath, devicesFolder) + ":" + protocol.DevicesPath,
	}}
	if slices.Contains(m.record.Features, protocol.Volume) {
		spec.Volume = srvImage
		spec.Command = append(spec.Command, "--bind="+sandbox.VolumePath+":/srv")
	}
	if slices.Contains(m.record.Features, protocol.FileHandles) {
		spec.Command = append(spec.Command, "--system-call-filter=open_by_handle_at")
	}
	return spec
}

// powerOff asks a machine to halt, and cuts its power if it has not done so in time.
func (s *supervisor) powerOff(m *machine, grace time.Duration) {
	s.mutex.Lock()
	p := m.power
	s.mutex.Unlock()
	if p == nil {
		return
	}
	p.halt()
	// The cut is repeated in case it came before the machine's first process.
	for wait := grace; ; wait = 100 * time.Millisecond {
		select {
		case <-p.off:
			return
		case <-time.After(wait):
			if err := m.group.Kill(); err != nil {
				log.Print(err)
				return
			}
		}
	}
}

func (s *supervisor) awaitSSH(ctx context.Context, m *machine, p *power) error {
	deadline := time.After(bootTime)
	for !s.greets(ctx, p.name) {
		select {
		case <-p.off:
			return errors.Join(errors.New("it stopped while booting"), p.err)
		case <-deadline:
			return fmt.Errorf("its SSH server did not answer within %s; its console ends:\n%s", bootTime, sandbox.Tail(m.console()))
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}

// greets tells whether a machine's SSH server sends its greeting.
func (s *supervisor) greets(ctx context.Context, name string) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	conn, err := s.dial(ctx, name, 22)
	if err != nil {
		return false
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	greeting, _ := io.ReadAll(io.LimitReader(conn, 4))
	return string(greeting) == "SSH-"
}
