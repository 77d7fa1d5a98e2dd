package providertest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

func (s *suite) prepared(t *testing.T, deployment string) launcher.Provider {
	t.Helper()
	provider := s.New(t)
	must(t, provider.Prepare(t.Context(), deployment))
	return provider
}

// wantListed returns the machines in the order of their names.
func (s *suite) wantListed(t *testing.T, deployment string, want ...string) []launcher.Machine {
	t.Helper()
	machines, err := s.New(t).List(t.Context(), deployment)
	must(t, err)
	slices.SortFunc(machines, func(a, b launcher.Machine) int { return strings.Compare(a.Name, b.Name) })
	if !slices.EqualFunc(machines, want, func(m launcher.Machine, name string) bool { return m.Name == name && m.Deployment == deployment }) {
		t.Fatalf("deployment %s lists %+v, want %q", deployment, machines, want)
	}
	return machines
}

func (s *suite) wantSameBoot(t *testing.T, before launcher.Machine) {
	t.Helper()
	order := s.orders[before.Deployment+before.Name]
	order.Image = before.Image
	after, err := s.prepared(t, before.Deployment).Boot(t.Context(), order, func(string) {})
	must(t, err)
	if after.Address != before.Address || after.Image != before.Image || after.HostKey != before.HostKey || !after.Running {
		t.Errorf("the machine was %+v, and is now %+v", before, after)
	}
}

func (s *suite) remains(t *testing.T, deployment string) []string {
	t.Helper()
	if s.Remains == nil {
		return nil
	}
	return slices.Sorted(slices.Values(s.Remains(t, deployment)))
}

func (s *suite) wantNothing(t *testing.T, deployment string) {
	t.Helper()
	s.wantListed(t, deployment)
	if remains := s.remains(t, deployment); len(remains) > 0 {
		t.Errorf("left behind: %q", remains)
	}
}

// wantNoChange notes what a deployment has, and returns a check that it still has just that.
func (s *suite) wantNoChange(t *testing.T, deployment string) func() {
	t.Helper()
	before := s.remains(t, deployment)
	return func() {
		t.Helper()
		if after := s.remains(t, deployment); !slices.Equal(before, after) {
			t.Errorf("deployment %s had %q, and now has %q", deployment, before, after)
		}
	}
}

func (s *suite) wantRules(t *testing.T, groups []launcher.Group) {
	t.Helper()
	if s.Rules == nil {
		return
	}
	byText := func(a, b launcher.Rule) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }
	for _, group := range groups {
		want := slices.SortedFunc(slices.Values(group.Rules), byText)
		for _, machine := range group.Machines {
			if got := slices.SortedFunc(slices.Values(s.Rules(t, s.ours, machine)), byText); !slices.Equal(got, want) {
				t.Errorf("machine %s lets in %+v, want %+v", machine, got, want)
			}
		}
	}
}

func eventually(t *testing.T, what string, holds func(context.Context) bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	for !holds(ctx) {
		select {
		case <-ctx.Done():
			t.Fatalf("gave up waiting for %s", what)
		case <-time.After(250 * time.Millisecond):
		}
	}
}
