// Package combinations solves and plans every combination of choices that the catalog offers.
package combinations

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/topology"
)

func requiresPort(c *knowledgebase.Component, port string) bool {
	return slices.ContainsFunc(c.Requires, func(r knowledgebase.Requirement) bool { return r.Port == port })
}

// choices returns a service of the component with each number of replicas and each provider, or none
// where it can do without, for each requirement.
func choices(catalog *knowledgebase.Catalog, c *knowledgebase.Component) (all []design.Service) {
	counts := []int{0}
	if c.Port("http") != nil && c.Replicas.Max != 1 {
		counts = []int{1, 2}
	}
	for _, replicas := range counts {
		services := []design.Service{{Name: c.Name, Component: c.Name, Replicas: replicas}}
		for i := range c.Requires {
			need := &c.Requires[i]
			var next []design.Service
			for _, s := range services {
				if need.Optional || need.WhenReplicated && replicas < 2 {
					next = append(next, s)
				}
				for _, provider := range topology.Candidates(catalog, c, need) {
					if !need.WhenReplicated || replicas > 1 {
						chosen := s
						chosen.Use = append(slices.Clone(s.Use), design.Use{Requirement: need.Name, Provider: provider.Name})
						next = append(next, chosen)
					}
				}
			}
			services = next
		}
		all = append(all, services...)
	}
	return all
}

// inFront returns a site alone, behind each balancer, and each of those behind what ends TLS.
func inFront(catalog *knowledgebase.Catalog, site design.Service) [][]design.Service {
	chains := [][]design.Service{{site}}
	for _, outermost := range []bool{false, true} {
		for _, chain := range slices.Clone(chains) {
			for _, c := range catalog.Components() {
				if requiresPort(c, "http") && (c.Port("http") == nil) == outermost {
					front := design.Service{Name: c.Name, Component: c.Name, Use: []design.Use{{Requirement: c.Requires[0].Name, Provider: chain[0].Name}}}
					chains = append(chains, append([]design.Service{front}, chain...))
				}
			}
		}
	}
	return chains
}

func combinations(catalog *knowledgebase.Catalog) (all [][]design.Service) {
	for _, c := range catalog.Components() {
		if c.Managed != "" || c.Adapter() || c.Everywhere || requiresPort(c, "http") {
			continue
		}
		for _, s := range choices(catalog, c) {
			if c.Port("http") != nil {
				all = append(all, inFront(catalog, s)...)
			} else {
				all = append(all, []design.Service{s})
			}
		}
	}
	return all
}

func TestEveryCombinationHasAProvedPlacementAndAPlan(t *testing.T) {
	catalog, err := knowledgebase.Load()
	if err != nil {
		t.Fatal(err)
	}
	a, err := assistant.Open(t.Context(), assistant.Options{Home: t.TempDir(), Cache: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "index.html"), []byte("Hello"), 0o600); err != nil {
		t.Fatal(err)
	}
	all, stride := combinations(catalog), 1
	if testing.Short() {
		stride = 97
	}
	t.Logf("%d combinations", len(all))
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for n := 0; n < len(all) && ctx.Err() == nil; n += stride {
		d := &design.Design{Name: "site", Target: design.Target{Kind: "simulated"}, Services: all[n], System: design.System{Name: []string{"debian-12", "debian-13", "debian-13"}[n%3]}}
		// Every third mixes the two systems.
		if n%3 == 2 {
			d.Services[len(d.Services)-1].System.Name = "debian-12"
		}
		group.Go(func() error {
			p, err := a.Plan(ctx, assistant.Request{Design: d, Answers: files(catalog, d, folder), Local: true})
			if err == nil {
				err = judge(p.Report)
			}
			if err != nil {
				return fmt.Errorf("%w\n%s", err, d.Marshal())
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Error(err)
	}
}

// files answers each variable that takes the user's own with a folder.
func files(catalog *knowledgebase.Catalog, d *design.Design, folder string) map[string]string {
	answers := map[string]string{}
	for _, s := range d.Services {
		for _, v := range catalog.Component(s.Component).Variables {
			if v.Type == knowledgebase.Files && v.Default == nil {
				answers[s.Name+"."+v.Name] = folder
			}
		}
	}
	return answers
}

// judge checks that the steps bring every instance to its goal, and make every binding.
func judge(p *report.Plan) error {
	if p.Status != report.Optimal {
		return fmt.Errorf("the placement is only %s", p.Status)
	}
	done := map[string]bool{}
	for _, s := range p.Steps {
		done[s.Do+" "+s.Instance+s.Requirer+" "+s.To+s.Provider] = true
	}
	for _, m := range p.Machines {
		for _, i := range m.Instances {
			if !done["change "+i.Name+" "+i.State] {
				return fmt.Errorf("no step makes %s %s", i.Name, i.State)
			}
		}
	}
	for _, b := range p.Bindings {
		if !done["bind "+b.Requirer+" "+b.Provider] {
			return fmt.Errorf("no step binds %s to %s", b.Requirer, b.Provider)
		}
	}
	return nil
}
