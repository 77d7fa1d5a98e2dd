package assistant

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/simulated"
	"github.com/lipari-deploy/lipari/internal/target"
)

// A cloner is a simulation that notes the layers of each order, and how each member joins its group.
type cloner struct {
	*simulated.Simulation
	launcher.Cache
	mu     sync.Mutex
	layers map[string][]launcher.Layer
	unused []string
}

func (c *cloner) Boot(ctx context.Context, order launcher.Order, waiting func(string)) (launcher.Machine, error) {
	c.mu.Lock()
	c.layers[order.Name] = order.Layers
	c.mu.Unlock()
	return c.Simulation.Boot(ctx, order, waiting)
}

type clonerSession struct {
	target.Session
	c *cloner
}

func (c *cloner) Connect(ctx context.Context, credentials target.Credentials, m *inventory.Machine, waiting func(string)) (target.Session, error) {
	session, err := c.Simulation.Connect(ctx, credentials, m, waiting)
	return clonerSession{session, c}, err
}

func (s clonerSession) Perform(ctx context.Context, job target.Job, onLine func(agent.Line)) (agent.Result, error) {
	s.c.mu.Lock()
	for _, action := range job.Task.Actions {
		if action.Run != nil && action.Run.Env["UNUSED"] != "" {
			s.c.unused = append(s.c.unused, action.Run.Env["UNUSED"])
		}
	}
	s.c.mu.Unlock()
	return s.Session.Perform(ctx, job, onLine)
}

func newCloner(t *testing.T) (*cloner, *rig) {
	c := &cloner{Simulation: simulated.New(simulated.Options{Folder: t.TempDir(), Offers: local.Offers()}), layers: map[string][]launcher.Layer{}}
	a, err := Open(t.Context(), Options{Home: t.TempDir(), Cache: t.TempDir(), Targets: []*target.Target{{Kind: "local", Provider: c, Agents: c, Cache: c}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	return c, &rig{Assistant: a, t: t}
}

func clonedFarm(title string, web, database int) string {
	return fmt.Sprintf(`services:
  varnish: {}
  wordpress: {replicas: %d, use: {database: galera, files: nfs-server}, set: {title: %s}}
  galera: {replicas: %d}
placement:
  apart: [[wordpress, galera], [wordpress, nfs-server], [wordpress, varnish]]
  together: [[varnish, galera], [nfs-server, varnish]]
`, web, title, database)
}

// stacks counts the machines that have each stack of layers, by its components and in full.
func (c *cloner) stacks(t *testing.T) (brief map[string]int, full []string) {
	brief = map[string]int{}
	for _, layers := range c.layers {
		var names []string
		for _, l := range layers {
			names = append(names, strings.Join(l.Components, "+"))
			if len(l.Actions) != 1 {
				t.Errorf("the layer of %s has %d actions, want one installation", l.Components, len(l.Actions))
			}
		}
		encoded, _ := json.Marshal(layers)
		brief[strings.Join(names, " < ")]++
		full = append(full, string(encoded))
	}
	slices.Sort(full)
	return brief, slices.Compact(full)
}

func TestMachinesThatAreAlikeShareLayersWhateverTheValues(t *testing.T) {
	c, r := newCloner(t)
	r.up(clonedFarm("One", 2, 3))
	brief, full := c.stacks(t)
	want := map[string]int{"galera": 2, "galera < nfs-server+varnish": 1, "apache+haproxy+nfs-client+wordpress": 2}
	if !maps.Equal(brief, want) {
		t.Errorf("the stacks are %v, want %v", brief, want)
	}
	other, r := newCloner(t)
	r.up(clonedFarm("Another", 3, 2))
	if _, again := other.stacks(t); !slices.Equal(again, full) {
		t.Errorf("other values and counts gave other layers:\n%s\n%s", full, again)
	}
}

func TestAGroupIsUnusedOnlyUntilARequirerReliesOnIt(t *testing.T) {
	c, r := newCloner(t)
	r.up(clonedFarm("One", 2, 3))
	if got := strings.Join(c.unused, " "); got != "true true true" {
		t.Errorf("the first members were told %s", got)
	}
	if again := r.plan(clonedFarm("One", 2, 3)); len(again.Report.Steps) > 0 {
		t.Errorf("a second plan has %d steps", len(again.Report.Steps))
	}
	c.unused = nil
	r.up(clonedFarm("One", 2, 4))
	if len(c.unused) == 0 || slices.Contains(c.unused, "true") {
		t.Errorf("the members of a group in use were told %s", c.unused)
	}
}
