// Package simulated is a target with no machines, for rehearsals and tests of scale. The real plan
// runs against it, but nothing is installed, so it never shows that a deployment works.
package simulated

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// Options set up a simulation.
type Options struct {
	// Folder holds an empty file for each machine, so that later commands find it.
	Folder string
	Offers []launcher.Offer
	// Pace multiplies every delay. At 0 there is none.
	Pace float64
	// Fail, if set, fails each task whose title holds this text.
	Fail string
}

// A Simulation is both the provider of its machines and their agents.
type Simulation struct {
	options Options
}

// New returns a simulation.
func New(options Options) *Simulation { return &Simulation{options} }

func (s *Simulation) pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(time.Duration(float64(d) * s.options.Pace)):
		return ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Diagnose implements launcher.Provider.
func (*Simulation) Diagnose(context.Context) []launcher.Finding {
	return []launcher.Finding{{Subject: "needs", OK: true, Detail: "nothing"}}
}

// Offers implements launcher.Provider.
func (s *Simulation) Offers(context.Context) ([]launcher.Offer, error) { return s.options.Offers, nil }

// Prepare implements launcher.Provider.
func (s *Simulation) Prepare(_ context.Context, deployment string) error {
	return os.MkdirAll(filepath.Join(s.options.Folder, deployment), 0o700)
}

// Scope implements launcher.Provider.
func (*Simulation) Scope(context.Context) (string, error) { return "", nil }

// Admit implements launcher.Provider.
func (*Simulation) Admit(context.Context, []launcher.Order) error { return nil }

// Secure implements launcher.Provider.
func (*Simulation) Secure(context.Context, string, []launcher.Group) error { return nil }

// Boot implements launcher.Provider.
func (s *Simulation) Boot(ctx context.Context, order launcher.Order, waiting func(string)) (launcher.Machine, error) {
	waiting("waiting for the simulated machine to boot")
	if err := s.pause(ctx, time.Second); err != nil {
		return launcher.Machine{}, err
	}
	err := os.WriteFile(filepath.Join(s.options.Folder, order.Deployment, order.Name), nil, 0o600)
	return machine(order.Deployment, order.Name), err
}

// machine takes its address, by the number in its name, from the range set aside for benchmarks.
func machine(deployment, name string) launcher.Machine {
	n, _ := strconv.Atoi(strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz-"))
	address := netip.AddrFrom4([4]byte{198, 18 + byte(n>>16&1), byte(n >> 8), byte(n)})
	return launcher.Machine{Deployment: deployment, Name: name, Address: address.String(), User: "root", Running: true}
}

// List implements launcher.Provider.
func (s *Simulation) List(_ context.Context, deployment string) ([]launcher.Machine, error) {
	entries, err := os.ReadDir(filepath.Join(s.options.Folder, deployment))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var machines []launcher.Machine
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), volumeSuffix) {
			machines = append(machines, machine(deployment, entry.Name()))
		}
	}
	return machines, nil
}

// Dial implements launcher.Provider.
func (*Simulation) Dial(_ context.Context, m launcher.Machine, _ int) (net.Conn, error) {
	return nil, fmt.Errorf("machine %s is simulated", m.Name)
}

// Expose implements launcher.Provider. The name can never resolve.
func (*Simulation) Expose(_ context.Context, m launcher.Machine, port int) (string, error) {
	return fmt.Sprintf("%s.simulated.invalid:%d", m.Name, port), nil
}

// Conceal implements launcher.Provider.
func (*Simulation) Conceal(context.Context, launcher.Machine, int) error { return nil }

// Destroy implements launcher.Provider.
func (s *Simulation) Destroy(ctx context.Context, deployment, name string) error {
	if err := s.pause(ctx, time.Second/2); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(s.options.Folder, deployment, name))
}

// Release implements launcher.Provider.
func (s *Simulation) Release(_ context.Context, deployment string) error {
	return os.RemoveAll(filepath.Join(s.options.Folder, deployment))
}
