// Package providertest is the conformance suite that every launcher.Provider passes.
package providertest

import (
	"bufio"
	"context"
	"crypto/rand"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// A Subject is a provider under test. The suite has at most three machines, of two deployments, at
// one time.
type Subject struct {
	// New returns the provider as a new process would have it. All that it returns share an account.
	New func(t *testing.T) launcher.Provider
	// Offer is the one to order. If it is empty the cheapest is taken, and of owned offers one that
	// is free.
	Offer string
	// Remains, if set, names all that exists of a deployment, found without the provider's help. A
	// resource that exists twice is named twice, and no two others share a name.
	Remains func(t *testing.T, deployment string) []string
	// Rules, if set, returns the rules in force for a machine, found without the provider's help.
	Rules func(t *testing.T, deployment, machine string) []launcher.Rule
	// Stop, if set, powers a machine off behind the provider's back.
	Stop func(t *testing.T, machine launcher.Machine)
	// Live says that machines really run, with an SSH server on port 22.
	Live bool
}

// Run runs the suite. Its steps build on each other, since machines are slow to make, so it ends at
// the first that fails.
func Run(t *testing.T, subject Subject) {
	t.Helper()
	s := &suite{Subject: subject, ours: NewDeployment(), theirs: NewDeployment(), orders: map[string]launcher.Order{}}
	cleaner := subject.New(t)
	t.Cleanup(func() {
		for _, deployment := range []string{s.ours, s.theirs} {
			if t.Failed() {
				t.Logf("releasing %s: %v", deployment, cleaner.Release(context.Background(), deployment))
			}
		}
	})
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"offers are complete and the scope is steady", s.offersAreComplete},
		{"an unknown deployment is empty", s.unknownIsEmpty},
		{"machines boot side by side", s.bootSideBySide},
		{"booting again adopts", s.bootAgain},
		{"a new process lists and reaches the machines", s.listAndDial},
		{"securing again changes nothing", s.secureAgain},
		{"securing with less removes the rest", s.secureWithLess},
		{"an exposed address stays the same", s.expose},
		{"a stopped machine is started again", s.restart},
		{"another deployment may use the same names", s.bootTheirs},
		{"destroy removes one machine", s.destroy},
		{"release leaves nothing and spares others", s.release},
		{"release clears a half-built deployment", s.releaseHalfBuilt},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

// NewDeployment returns an id that no other deployment has.
func NewDeployment() string { return "t" + strings.ToLower(rand.Text()[:9]) }

type suite struct {
	Subject
	ours, theirs string
	offers       []launcher.Offer
	// orders are keyed by deployment and name. machines are m1 and m2 of ours.
	orders   map[string]launcher.Order
	machines []launcher.Machine
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *suite) offersAreComplete(t *testing.T) {
	provider := s.New(t)
	offers, err := provider.Offers(t.Context())
	must(t, err)
	if len(offers) == 0 {
		t.Fatal("there are no offers")
	}
	seen := map[string]bool{}
	for _, o := range offers {
		if o.Name == "" || seen[o.Name] || o.Cents < 0 || o.Resources["cpu"] <= 0 || o.Resources["memory"] <= 0 ||
			o.Architecture == "" || len(o.Systems) == 0 {
			t.Errorf("offer %+v is incomplete or listed twice", o)
		}
		seen[o.Name] = true
	}
	s.offers = slices.SortedStableFunc(slices.Values(offers), func(a, b launcher.Offer) int { return int(a.Cents - b.Cents) })
	scope, err := provider.Scope(t.Context())
	must(t, err)
	if again, err := s.New(t).Scope(t.Context()); err != nil || again != scope {
		t.Errorf("the scope was %q, then %q (%v)", scope, again, err)
	}
}

func (s *suite) unknownIsEmpty(t *testing.T) {
	provider := s.New(t)
	s.wantListed(t, s.ours)
	must(t, provider.Destroy(t.Context(), s.ours, "m1"))
	must(t, provider.Release(t.Context(), s.ours))
	s.wantNothing(t, s.ours)
}

func (s *suite) bootSideBySide(t *testing.T) {
	provider := s.New(t)
	first, second := s.order(t, s.ours, "m1", "front"), s.order(t, s.ours, "m2", "back")
	must(t, provider.Prepare(t.Context(), s.ours))
	must(t, provider.Admit(t.Context(), []launcher.Order{first, second}))
	s.wantListed(t, s.ours)
	must(t, provider.Secure(t.Context(), s.ours, twoTiers()))

	orders := []launcher.Order{first, second, first}
	machines, failures := make([]launcher.Machine, len(orders)), make([]error, len(orders))
	var group sync.WaitGroup
	for i, order := range orders {
		group.Go(func() { machines[i], failures[i] = provider.Boot(t.Context(), order, func(string) {}) })
	}
	group.Wait()
	for i, m := range machines {
		must(t, failures[i])
		if _, err := netip.ParseAddr(m.Address); err != nil || m.Deployment != s.ours || m.Name != orders[i].Name || m.User == "" || !m.Running {
			t.Errorf("the order for %s gave %+v", orders[i].Name, m)
		}
	}
	if machines[0] != machines[2] || machines[0].Address == machines[1].Address {
		t.Errorf("m1, m2 and m1 again are %+v", machines)
	}
	s.machines = machines[:2]
	s.wantListed(t, s.ours, "m1", "m2")
	s.wantRules(t, twoTiers())
	if remains := s.remains(t, s.ours); len(slices.Compact(slices.Clone(remains))) != len(remains) {
		t.Errorf("something exists twice: %q", remains)
	}
}

func (s *suite) bootAgain(t *testing.T) {
	defer s.wantNoChange(t, s.ours)()
	s.wantSameBoot(t, s.machines[0])
	s.wantListed(t, s.ours, "m1", "m2")
}

func (s *suite) listAndDial(t *testing.T) {
	provider := s.New(t)
	for i, listed := range s.wantListed(t, s.ours, "m1", "m2") {
		listed.HostKey = s.machines[i].HostKey
		if listed != s.machines[i] {
			t.Errorf("booted %+v, but listed %+v", s.machines[i], listed)
		}
		if !s.Live {
			continue
		}
		eventually(t, "an SSH greeting from "+listed.Name, func(ctx context.Context) bool {
			conn, err := provider.Dial(ctx, listed, 22)
			if err != nil {
				return false
			}
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			greeting, _ := bufio.NewReader(conn).ReadString('\n')
			return strings.HasPrefix(greeting, "SSH-2.0-")
		})
	}
}

func (s *suite) secureAgain(t *testing.T) {
	defer s.wantNoChange(t, s.ours)()
	must(t, s.prepared(t, s.ours).Secure(t.Context(), s.ours, twoTiers()))
	s.wantRules(t, twoTiers())
}

func (s *suite) secureWithLess(t *testing.T) {
	groups := oneTier("m1", "m2")
	must(t, s.prepared(t, s.ours).Secure(t.Context(), s.ours, groups))
	s.wantRules(t, groups)
	moved := s.orders[s.ours+"m2"]
	moved.Group = "front"
	s.orders[s.ours+"m2"] = moved
}

func (s *suite) expose(t *testing.T) {
	provider := s.prepared(t, s.ours)
	address, err := provider.Expose(t.Context(), s.machines[0], 80)
	must(t, err)
	if again, err := s.prepared(t, s.ours).Expose(t.Context(), s.machines[0], 80); err != nil || again != address || address == "" {
		t.Errorf("port 80 was at %q, then at %q (%v)", address, again, err)
	}
	for range 2 {
		must(t, provider.Conceal(t.Context(), s.machines[0], 80))
	}
}

func (s *suite) restart(t *testing.T) {
	if s.Stop == nil {
		t.Skip("the subject cannot stop a machine")
	}
	s.Stop(t, s.machines[1])
	eventually(t, "m2 to be listed as stopped", func(context.Context) bool {
		return !s.wantListed(t, s.ours, "m1", "m2")[1].Running
	})
	s.wantSameBoot(t, s.machines[1])
	if !s.wantListed(t, s.ours, "m1", "m2")[1].Running {
		t.Error("m2 is still stopped")
	}
}

func (s *suite) bootTheirs(t *testing.T) {
	defer s.wantNoChange(t, s.ours)()
	provider := s.prepared(t, s.theirs)
	must(t, provider.Secure(t.Context(), s.theirs, oneTier("m1")))
	_, err := provider.Boot(t.Context(), s.order(t, s.theirs, "m1", "front"), func(string) {})
	must(t, err)
	s.wantListed(t, s.theirs, "m1")
	s.wantListed(t, s.ours, "m1", "m2")
}

func (s *suite) destroy(t *testing.T) {
	defer s.wantNoChange(t, s.theirs)()
	provider := s.prepared(t, s.ours)
	for range 2 {
		must(t, provider.Destroy(t.Context(), s.ours, "m1"))
	}
	s.wantListed(t, s.ours, "m2")
	s.wantListed(t, s.theirs, "m1")
}

func (s *suite) release(t *testing.T) {
	unchanged := s.wantNoChange(t, s.theirs)
	for range 2 {
		must(t, s.New(t).Release(t.Context(), s.ours))
		s.wantNothing(t, s.ours)
	}
	unchanged()
	s.wantListed(t, s.theirs, "m1")
	must(t, s.New(t).Release(t.Context(), s.theirs))
	s.wantNothing(t, s.theirs)
}

// releaseHalfBuilt abandons a boot at its first wait, as a run that is interrupted would.
func (s *suite) releaseHalfBuilt(t *testing.T) {
	provider := s.prepared(t, s.ours)
	must(t, provider.Secure(t.Context(), s.ours, twoTiers()))
	must(t, s.New(t).Release(t.Context(), s.ours))
	s.wantNothing(t, s.ours)

	provider = s.prepared(t, s.ours)
	must(t, provider.Secure(t.Context(), s.ours, twoTiers()))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := provider.Boot(ctx, s.orders[s.ours+"m1"], func(string) { cancel() }); ctx.Err() == nil {
		must(t, err)
	}
	must(t, s.New(t).Release(t.Context(), s.ours))
	s.wantNothing(t, s.ours)
}
