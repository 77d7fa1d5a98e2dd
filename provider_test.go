package lipari_test

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari"
	"github.com/lipari-deploy/lipari/provider"
)

// A peopled cloud has a guest behind each of its machines, and remembers its firewall.
type peopled struct {
	acme
	t      *testing.T
	guests map[string]*guest
	groups []provider.Group
	// spoil, if set, changes what Boot and List return.
	spoil func(*provider.Machine)
}

func newCloud(t *testing.T) *peopled {
	return &peopled{acme: acme{machines: map[[2]string]provider.Machine{}}, t: t, guests: map[string]*guest{}}
}

func (c *peopled) Secure(_ context.Context, _ string, groups []provider.Group) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.groups = groups
	return nil
}

func (c *peopled) Boot(ctx context.Context, order provider.Order, waiting func(string)) (provider.Machine, error) {
	m, err := c.acme.Boot(ctx, order, waiting)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !slices.ContainsFunc(c.groups, func(g provider.Group) bool { return g.Name == order.Group }) {
		return m, errors.New("there is no group " + order.Group)
	}
	if c.guests[order.Name] == nil {
		c.guests[order.Name] = newGuest(c.t, order.UserData)
	}
	if c.spoil != nil {
		c.spoil(&m)
	}
	return m, err
}

func (c *peopled) List(ctx context.Context, deployment string) ([]provider.Machine, error) {
	machines, err := c.acme.List(ctx, deployment)
	for i := range machines {
		if c.spoil != nil {
			c.spoil(&machines[i])
		}
	}
	return machines, err
}

func (c *peopled) Dial(ctx context.Context, m provider.Machine, _ int) (net.Conn, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return new(net.Dialer).DialContext(ctx, "tcp", c.guests[m.Name].listener.Addr().String())
}

// open returns an assistant as a new process would have it.
func (c *peopled) open(home string) *lipari.Assistant {
	kind := provider.Kind{Name: "custom-acme", Settings: []string{"region"}, Open: func(t provider.Target) (provider.Provider, error) {
		c.region = t.Settings["region"]
		return c, nil
	}}
	return open(c.t, home, kind)
}

func open(t *testing.T, home string, kinds ...provider.Kind) *lipari.Assistant {
	a := must(lipari.Open(t.Context(), lipari.Options{Home: home, Catalogs: []string{"testdata/components"}, Providers: kinds}))
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func planOn(t *testing.T, a *lipari.Assistant, target string) (*lipari.Plan, error) {
	design := must(a.ParseDesign("beacons.yaml", []byte("services: {beacon: {replicas: 2}}\ntarget: "+target)))
	return a.Plan(t.Context(), lipari.Request{Design: design, Answers: map[string]string{"beacon.message": "hello"}})
}

func launch(t *testing.T, a *lipari.Assistant, plan *lipari.Plan) (last lipari.Event, err error) {
	run, err := a.Launch(t.Context(), plan, lipari.LaunchOptions{})
	if err != nil {
		return last, err
	}
	for last, err = range run.Events(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
	}
	return last, run.Wait()
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

const north = "{custom-acme: {region: north, admin_from: 198.51.100.7}}"

func TestAnAddedProviderCarriesADeploymentFromLaunchToRemoval(t *testing.T) {
	cloud, home := newCloud(t), t.TempDir()
	first := cloud.open(home)
	plan := must(planOn(t, first, north))
	end, err := launch(t, first, plan)
	if err != nil || len(end.Endpoints) != 2 || !strings.HasPrefix(end.Endpoints[0].URL, "http://192.0.2.") || len(cloud.guests) != 2 {
		t.Fatalf("the run ended with %v and %+v, on %d machines", err, end, len(cloud.guests))
	}
	for name, g := range cloud.guests {
		g.mutex.Lock()
		if g.agent != agentProgram || g.files["/etc/beacon"] != "hello\n" || g.hostKey != g.nextKey {
			t.Errorf("%s has the agent %q and the files %q, or has kept its first host key", name, g.agent, g.files)
		}
		g.mutex.Unlock()
	}
	for _, rule := range []provider.Rule{{First: 22, Last: 22, FromRange: "198.51.100.7/32"}, {First: 8080, Last: 8080, FromRange: "0.0.0.0/0"}} {
		if !slices.ContainsFunc(cloud.groups, func(g provider.Group) bool { return slices.Contains(g.Rules, rule) }) {
			t.Errorf("%+v is not among %+v", rule, cloud.groups)
		}
	}
	if _, err := launch(t, first, plan); !errors.Is(err, lipari.ErrStalePlan) {
		t.Errorf("launching the plan again gave %v", err)
	}
	if again := must(planOn(t, cloud.open(home), north)); len(again.Steps) > 0 {
		t.Errorf("a new process finds work left: %+v", again.Steps)
	}

	_, err = planOn(t, cloud.open(home), "{custom-acme: {region: south}}")
	wantError(t, err, "the deployment is in north")
	_, err = open(t, home).PlanRemoval(t.Context(), "beacons")
	wantError(t, err, `this program has no provider for the target "custom-acme"`)

	last := cloud.open(home)
	if _, err := launch(t, last, must(last.PlanRemoval(t.Context(), "beacons"))); err != nil || len(cloud.machines) > 0 {
		t.Errorf("the removal ended with %v, and left %v", err, cloud.machines)
	}
}

func TestAMisspeltSettingOfAnAddedProviderIsNamed(t *testing.T) {
	_, err := planOn(t, newCloud(t).open(t.TempDir()), "{custom-acme: {regoin: north}}")
	wantError(t, err, `did you mean "region"?`)
}

func TestAMachineThatCannotBeUsedFailsTheRun(t *testing.T) {
	for want, spoil := range map[string]func(*provider.Machine){
		`its address "" is no IP address`:           func(m *provider.Machine) { m.Address = "" },
		`its public address "a b" is no IP address`: func(m *provider.Machine) { m.PublicAddress = "a b" },
		"only one of a user and a host key":         func(m *provider.Machine) { m.User = "root" },
	} {
		cloud := newCloud(t)
		cloud.spoil = spoil
		a := cloud.open(t.TempDir())
		_, err := launch(t, a, must(planOn(t, a, north)))
		wantError(t, err, want)
	}
}

func TestAMachineThatIsListedWithoutItsNameIsNotReplaced(t *testing.T) {
	cloud := newCloud(t)
	a := cloud.open(t.TempDir())
	must(launch(t, a, must(planOn(t, a, north))))
	cloud.spoil = func(m *provider.Machine) { m.Name = "" }
	_, err := planOn(t, a, north)
	wantError(t, err, "listed without its name")
}

func TestAKindThatOpensNothingIsNamed(t *testing.T) {
	kind := provider.Kind{Name: "custom-acme", Open: func(provider.Target) (provider.Provider, error) { return nil, nil }}
	_, err := planOn(t, open(t, t.TempDir(), kind), "custom-acme")
	wantError(t, err, "neither a provider nor an error")
}

type careless struct{ acme }

func (*careless) Offers(context.Context) ([]provider.Offer, error) {
	return []provider.Offer{{Name: "pebble", Cents: 400}}, nil
}

func TestAnIncompleteOfferIsNamed(t *testing.T) {
	kind := provider.Kind{Name: "custom-acme", Open: func(provider.Target) (provider.Provider, error) { return &careless{}, nil }}
	_, err := planOn(t, open(t, t.TempDir(), kind), "custom-acme")
	wantError(t, err, `cannot use the offer "pebble"`)
}

func TestAKindThatNoDesignCouldUseIsRefused(t *testing.T) {
	good := provider.Kind{Name: "custom-acme", Open: func(provider.Target) (provider.Provider, error) { return &acme{}, nil }}
	for want, kinds := range map[string][]provider.Kind{
		`name it "custom-"`: {{Name: "aws", Open: good.Open}},
		"an Open function":  {{Name: good.Name}},
		"twice":             {good, good},
	} {
		_, err := lipari.Open(t.Context(), lipari.Options{Providers: kinds})
		wantError(t, err, want)
	}
}
