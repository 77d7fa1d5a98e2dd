// Package custom fits a provider that a program adds to all that the stages ask of one. It checks
// what that provider returns, so that a slip is named where it is made.
package custom

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/internal/cloudinit"
	"github.com/lipari-deploy/lipari/provider"
)

// Open returns the provider of one target of a kind.
func Open(kind provider.Kind, t design.Target) (launcher.Provider, error) {
	settings := map[string]string{}
	maps.Copy(settings, t.Settings)
	delete(settings, "admin_from")
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(kind.Settings, key) {
			known := slices.Concat(kind.Settings, []string{"admin_from", "transport"})
			return nil, diag.Error(t.At, fmt.Sprintf("the target %s has no setting %q", t.ID(), key), diag.Suggest(key, known))
		}
	}
	theirs, err := kind.Open(provider.Target{Name: t.ID(), Settings: settings})
	if err != nil {
		return nil, fmt.Errorf("cannot open the target %s: %w", t.ID(), err)
	}
	if theirs == nil {
		return nil, fmt.Errorf("cannot open the target %s: its Open function gave neither a provider nor an error", t.ID())
	}
	return fitted{theirs, t.ID()}, nil
}

// A fitted provider takes Scope, Secure, Destroy and Release as they are.
type fitted struct {
	provider.Provider
	target string
}

func (fitted) Diagnose(context.Context) []launcher.Finding   { return nil }
func (fitted) Prepare(context.Context, string) error         { return nil }
func (fitted) Admit(context.Context, []launcher.Order) error { return nil }

func (f fitted) Offers(ctx context.Context) ([]launcher.Offer, error) {
	theirs, err := f.Provider.Offers(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot list the offers of %s: %w", f.target, err)
	}
	offers, names := make([]launcher.Offer, len(theirs)), map[string]bool{"": true}
	for i, o := range theirs {
		if names[o.Name] || o.Cents < 0 || min(o.MilliCores, o.Memory, o.Disk) <= 0 || o.Architecture == "" || len(o.Systems) == 0 {
			return nil, fmt.Errorf("cannot use the offer %q of %s: its provider must give it a name of its own, a price, cores, memory, a disk, an architecture and a system",
				o.Name, f.target)
		}
		names[o.Name] = true
		offers[i] = launcher.Offer{
			Name: o.Name, Cents: o.Cents, Resources: map[string]int64{"cpu": o.MilliCores, "memory": o.Memory, "disk": o.Disk},
			Architecture: o.Architecture, Systems: slices.Clone(o.Systems), Zones: slices.Clone(o.Zones), Features: launcher.AllFeatures(),
		}
	}
	return offers, nil
}

func (f fitted) Boot(ctx context.Context, order launcher.Order, waiting func(string)) (launcher.Machine, error) {
	theirs := provider.Order{
		Deployment: order.Deployment, Name: order.Name, Offer: order.Offer, System: order.System,
		Zone: order.Zone, Group: order.Group, AuthorizedKey: order.AuthorizedKey,
	}
	var err error
	if order.OneTimeHostKey.Private != "" {
		if theirs.UserData, err = cloudinit.UserData(order); err != nil {
			return launcher.Machine{}, err
		}
	}
	made, err := f.Provider.Boot(ctx, theirs, waiting)
	if err != nil {
		return launcher.Machine{}, err
	}
	if made.User == "" && made.HostKey == "" {
		made.User, made.HostKey = cloudinit.User, order.OneTimeHostKey.Public
	} else if made.User == "" || made.HostKey == "" {
		return launcher.Machine{}, f.slip(made, errors.New("it has only one of a user and a host key"))
	}
	if _, err := netip.ParseAddr(made.Address); err != nil {
		return launcher.Machine{}, f.slip(made, fmt.Errorf("its address %q is no IP address", made.Address))
	}
	return f.machine(made)
}

func (f fitted) List(ctx context.Context, deployment string) ([]launcher.Machine, error) {
	theirs, err := f.Provider.List(ctx, deployment)
	if err != nil {
		return nil, err
	}
	machines := make([]launcher.Machine, len(theirs))
	for i, m := range theirs {
		if m.Name == "" { // it would count as lost, and be replaced
			return nil, f.slip(m, errors.New("it is listed without its name"))
		}
		if machines[i], err = f.machine(m); err != nil {
			return nil, err
		}
	}
	return machines, nil
}

func (f fitted) machine(m provider.Machine) (launcher.Machine, error) {
	if _, err := netip.ParseAddr(m.PublicAddress); err != nil && m.PublicAddress != "" {
		return launcher.Machine{}, f.slip(m, fmt.Errorf("its public address %q is no IP address", m.PublicAddress))
	}
	return launcher.Machine{
		Deployment: m.Deployment, Name: m.Name, Address: m.Address, PublicAddress: m.PublicAddress,
		User: m.User, HostKey: m.HostKey, Running: m.Running,
	}, nil
}

func (f fitted) slip(m provider.Machine, cause error) error {
	return fmt.Errorf("cannot use the machine %q that %s gave: %w; mend the provider", m.Name, f.target, cause)
}

func (f fitted) Dial(ctx context.Context, m launcher.Machine, port int) (net.Conn, error) {
	return f.Provider.Dial(ctx, provider.Machine{Deployment: m.Deployment, Name: m.Name, Address: m.Address, PublicAddress: m.PublicAddress}, port)
}

// Expose only names the address, and Conceal does nothing: it is Secure that opens and closes ports.
func (fitted) Expose(_ context.Context, m launcher.Machine, port int) (string, error) {
	return m.Endpoint(port)
}

func (fitted) Conceal(context.Context, launcher.Machine, int) error { return nil }
