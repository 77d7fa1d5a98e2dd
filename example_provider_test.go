package lipari_test

import (
	"context"
	"fmt"
	"maps"
	"net"
	"strconv"
	"sync"

	"github.com/lipari-deploy/lipari"
	"github.com/lipari-deploy/lipari/provider"
)

// An acme is a cloud that exists only in memory. A real one would call its API in each method.
type acme struct {
	mutex    sync.Mutex
	region   string
	machines map[[2]string]provider.Machine
	booted   int
}

func (c *acme) Scope(context.Context) (string, error) { return c.region, nil }

func (c *acme) Offers(context.Context) ([]provider.Offer, error) {
	offer := func(name string, cents, cores, gib int64) provider.Offer {
		return provider.Offer{
			Name: name, Cents: cents, MilliCores: cores * 1000, Memory: gib << 30, Disk: 40 << 30,
			Architecture: "amd64", Systems: []string{"debian-12"}, Zones: []string{c.region + "-a"},
		}
	}
	return []provider.Offer{offer("pebble", 400, 2, 4), offer("boulder", 3000, 8, 32)}, nil
}

func (*acme) Secure(context.Context, string, []provider.Group) error { return nil }

// Boot would hand order.UserData to the new machine, and put it in order.Group.
func (c *acme) Boot(_ context.Context, order provider.Order, _ func(string)) (provider.Machine, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	key := [2]string{order.Deployment, order.Name}
	if _, exists := c.machines[key]; !exists {
		c.booted++
		c.machines[key] = provider.Machine{Deployment: order.Deployment, Name: order.Name, Address: fmt.Sprint("192.0.2.", c.booted), Running: true}
	}
	return c.machines[key], nil
}

func (c *acme) List(_ context.Context, deployment string) (found []provider.Machine, _ error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, m := range c.machines {
		if m.Deployment == deployment {
			found = append(found, m)
		}
	}
	return found, nil
}

func (*acme) Dial(ctx context.Context, m provider.Machine, port int) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(m.Address, strconv.Itoa(port)))
}

func (c *acme) Destroy(_ context.Context, deployment, name string) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.machines, [2]string{deployment, name})
	return nil
}

func (c *acme) Release(_ context.Context, deployment string) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	maps.DeleteFunc(c.machines, func(_ [2]string, m provider.Machine) bool { return m.Deployment == deployment })
	return nil
}

// A program adds a provider, and a design names it and gives it its settings.
func Example_provider() {
	kind := provider.Kind{Name: "custom-acme", Settings: []string{"region"}, Open: func(t provider.Target) (provider.Provider, error) {
		return &acme{region: t.Settings["region"], machines: map[[2]string]provider.Machine{}}, nil
	}}
	ctx := context.Background()
	assistant := must(lipari.Open(ctx, lipari.Options{Providers: []provider.Kind{kind}}))
	defer assistant.Close()

	design := must(assistant.ParseDesign("shop.yaml", []byte("{target: {custom-acme: {region: north}}, services: [wordpress]}")))
	plan := must(assistant.Plan(ctx, lipari.Request{Design: design}))
	for _, m := range plan.Layout.Machines {
		fmt.Println(m.Name, "is a", m.Offer, "in", m.Zone, "for", m.Cents, "cents")
	}
	// Output: m1 is a pebble in north-a for 400 cents
}
