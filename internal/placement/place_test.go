package placement

import (
	"strings"
	"sync"
	"testing"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/topology"
)

var builtIn = sync.OnceValues(func() (*knowledgebase.Catalog, error) { return knowledgebase.Load() })

// placeSite places WordPress and its database under a rule. One machine has room for both.
func placeSite(t *testing.T, rule string, running *inventory.Inventory) (*Layout, error) {
	t.Helper()
	catalog, err := builtIn()
	if err != nil {
		t.Fatal(err)
	}
	d, err := design.Parse("site.yaml", []byte("services: {wordpress: {}}\nplacement: {rules: ['"+rule+"']}"))
	if err != nil {
		t.Fatal(err)
	}
	resolved, err := topology.Resolve(catalog, d)
	if err != nil {
		t.Fatal(err)
	}
	return Place(t.Context(), Input{Topology: resolved, Running: running, Offers: []Offer{{Target: "local", Offer: launcher.Offer{
		Name: "large", Cents: 1000, Zones: []string{"east", "west"}, Architecture: "amd64", Systems: []string{debian.Default.System()},
		Resources: map[string]int64{"cpu": 4000, "memory": 8 << 30, "disk": 100 << 30},
	}}}})
}

func plainSite(t *testing.T) *Layout {
	t.Helper()
	l, err := placeSite(t, "true", inventory.New())
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestARuleMovesAnInstanceOffTheRunningMachineThatItNames(t *testing.T) {
	before, running := plainSite(t), inventory.New()
	for _, m := range before.Machines {
		running.Machines[m.Name] = m
	}
	for _, i := range before.Instances {
		running.Instances[i.Name] = i
	}
	for _, b := range before.Bindings {
		running.Bindings[b.Key()] = b
	}
	after, err := placeSite(t, "at{m1}(#wordpress = 0)", running)
	if err != nil {
		t.Fatal(err)
	}
	if front, db := after.Replicas("wordpress")[0], after.Replicas("mariadb")[0]; front.Machine != "m2" || db.Machine != "m1" {
		t.Errorf("wordpress is on %s and mariadb on %s; want m2 and m1", front.Machine, db.Machine)
	}
}

func TestANameThatWouldSelectNoMachineIsRefused(t *testing.T) {
	system := debian.Default.System()
	for rule, want := range map[string]string{
		"at{west}(#wordpress = 0)":           `"west" is a zone`,
		"at{m1}(#wordpress = 0)":             `"m1" is no machine`,
		"at{" + system + "}(#wordpress = 0)": "is a system, which at{} does not take",
		"#(_){large : #wordpress > 0} = 0":   `"large" is not a system`,
	} {
		if _, err := placeSite(t, rule, inventory.New()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", rule, err, want)
		}
	}
	if _, err := placeSite(t, "#(_){"+system+" : #wordpress > 0} = 1", inventory.New()); err != nil {
		t.Errorf("a filter on a system is refused: %v", err)
	}
}

func TestParallelStepsSeeAllTheInstancesOfAMachine(t *testing.T) {
	placed := plainSite(t)
	for range 200 {
		l, err := placed.Lists().Layout(placed.Topology)
		if err != nil {
			t.Fatal(err)
		}
		var steps sync.WaitGroup
		for range 4 {
			steps.Go(func() {
				if got := len(l.On("m1")); got != len(placed.Instances) {
					t.Errorf("m1 has %d instances, want %d", got, len(placed.Instances))
				}
			})
		}
		steps.Wait()
	}
}
