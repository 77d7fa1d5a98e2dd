package test

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/lipari-deploy/lipari"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/provider"
)

// borrowed supplies local machines as a program's own provider would those without cloud-init.
type borrowed struct{ *local.Provider }

func (borrowed) Offers(context.Context) ([]provider.Offer, error) {
	return []provider.Offer{{
		Name: "medium", Cents: 100, MilliCores: 2000, Memory: 2 << 30, Disk: 20 << 30, Architecture: runtime.GOARCH, Systems: []string{"debian-12"},
	}}, nil
}

func (b borrowed) Secure(ctx context.Context, deployment string, _ []provider.Group) error {
	return b.Prepare(ctx, deployment)
}

func (b borrowed) Boot(ctx context.Context, o provider.Order, waiting func(string)) (provider.Machine, error) {
	m, err := b.Provider.Boot(ctx, launcher.Order{Deployment: o.Deployment, Name: o.Name, Offer: o.Offer, System: o.System, AuthorizedKey: o.AuthorizedKey}, waiting)
	return lent(m), err
}

func (b borrowed) List(ctx context.Context, deployment string) (all []provider.Machine, err error) {
	machines, err := b.Provider.List(ctx, deployment)
	for _, m := range machines {
		all = append(all, lent(m))
	}
	return all, err
}

func (b borrowed) Dial(ctx context.Context, m provider.Machine, port int) (net.Conn, error) {
	return b.Provider.Dial(ctx, launcher.Machine{Deployment: m.Deployment, Name: m.Name, Address: m.Address}, port)
}

func lent(m launcher.Machine) provider.Machine {
	return provider.Machine{Deployment: m.Deployment, Name: m.Name, Address: m.Address, Running: m.Running, User: m.User, HostKey: m.HostKey}
}

func TestAProgramDeploysThroughAProviderOfItsOwn(t *testing.T) {
	if testing.Short() || os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("runs in make test-full")
	}
	t.Setenv("LIPARI_PROGRAMS", programs)
	ctx, home, cache := context.Background(), t.TempDir(), os.Getenv("LIPARI_CACHE")
	if cache == "" {
		cache = t.TempDir()
	}
	machines := borrowed{local.New(local.Options{Home: filepath.Join(home, "local"), Cache: filepath.Join(cache, "local")})}
	a, err := lipari.Open(t.Context(), lipari.Options{Home: home, Providers: []provider.Kind{{
		Name: "custom-borrowed", Open: func(provider.Target) (provider.Provider, error) { return machines, nil },
	}}})
	must(t, err)
	t.Cleanup(func() { must(t, a.Close()) })
	launch := func(plan *lipari.Plan, err error) {
		must(t, err)
		run, err := a.Launch(ctx, plan, lipari.LaunchOptions{})
		must(t, err)
		must(t, run.Wait())
	}

	design, err := a.ParseDesign("store.yaml", []byte("{target: custom-borrowed, services: [mariadb]}"))
	must(t, err)
	t.Cleanup(func() { launch(a.PlanRemoval(ctx, "store")) })
	launch(a.Plan(ctx, lipari.Request{Design: design}))
	again, err := a.Plan(ctx, lipari.Request{Design: design})
	must(t, err)
	if len(again.Steps) > 0 {
		t.Errorf("the health checks leave work to do: %+v", again.Steps)
	}
}
