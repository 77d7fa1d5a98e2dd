package providertest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// RunVolumes is the suite for a provider that is also a launcher.Volumes. It has two machines.
func RunVolumes(t *testing.T, subject Subject) {
	t.Helper()
	s := &volumeSuite{suite: &suite{Subject: subject, ours: NewDeployment(), theirs: NewDeployment(), orders: map[string]launcher.Order{}}}
	cleaner := subject.New(t)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("releasing %s: %v", s.ours, cleaner.Release(context.Background(), s.ours))
		}
	})
	_ = t.Run("a volume is made once, and attached", s.attachTwice) &&
		t.Run("it grows and does not shrink", s.grow) &&
		t.Run("it is not taken from another machine, nor made again when it is gone", s.refuse) &&
		t.Run("it outlives its machine", s.outlive) &&
		t.Run("it is detached and deleted", s.retire) &&
		t.Run("release leaves none", s.releaseVolumes)
}

type volumeSuite struct {
	*suite
	zone string
}

func (s *volumeSuite) volumes(t *testing.T) launcher.Volumes {
	t.Helper()
	volumes, ok := s.prepared(t, s.ours).(launcher.Volumes)
	if !ok {
		t.Fatal("the provider has no volumes")
	}
	return volumes
}

func (s *volumeSuite) attach(t *testing.T, name, machine string, gib int64, existing bool) (launcher.Volume, error) {
	t.Helper()
	return s.volumes(t).AttachVolume(t.Context(), launcher.VolumeOrder{
		Deployment: s.ours, Name: name, Token: "first", GiB: gib, Machine: machine, Zone: s.zone, Existing: existing,
	}, func(string) {})
}

func (s *volumeSuite) mustAttach(t *testing.T, name, machine string, gib int64, existing bool) {
	t.Helper()
	v, err := s.attach(t, name, machine, gib, existing)
	must(t, err)
	if v.Name != name || v.Machine != machine || v.GiB < gib || len(v.Devices) == 0 {
		t.Errorf("the order for %s on %s gave %+v", name, machine, v)
	}
}

// wantVolumes takes each as "NAME GIB MACHINE".
func (s *volumeSuite) wantVolumes(t *testing.T, deployment string, want ...string) {
	t.Helper()
	volumes, _ := s.New(t).(launcher.Volumes)
	listed, err := volumes.ListVolumes(t.Context(), deployment)
	must(t, err)
	var got []string
	for _, v := range listed {
		got = append(got, strings.TrimSpace(fmt.Sprint(v.Name, " ", v.GiB, " ", v.Machine)))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Fatalf("the volumes are %q, want %q", got, want)
	}
}

func (s *volumeSuite) attachTwice(t *testing.T) {
	s.offersAreComplete(t)
	provider := s.prepared(t, s.ours)
	must(t, provider.Secure(t.Context(), s.ours, oneTier("m1", "m2")))
	for _, name := range []string{"m1", "m2"} {
		order := s.order(t, s.ours, name, "front")
		s.zone = cmp.Or(s.zone, order.Zone)
		order.Zone = s.zone
		_, err := provider.Boot(t.Context(), order, func(string) {})
		must(t, err)
	}
	quote, err := s.volumes(t).QuoteVolume(t.Context(), 2)
	if err != nil || quote.Cents <= 0 {
		t.Fatalf("the quote is %+v (%v)", quote, err)
	}
	s.wantVolumes(t, s.ours)
	s.mustAttach(t, "v1", "m1", 2, false)
	if v, err := s.attach(t, "v1", "m1", 2, false); err != nil || v.Encrypted != quote.Encrypted {
		t.Errorf("attaching again gave %+v (%v), after the quote %+v", v, err, quote)
	}
	s.mustAttach(t, "v2", "m1", 1, false)
	s.wantVolumes(t, s.ours, "v1 2 m1", "v2 1 m1")
	s.wantVolumes(t, s.theirs)
	s.wantListed(t, s.ours, "m1", "m2")
}

func (s *volumeSuite) grow(t *testing.T) {
	s.mustAttach(t, "v1", "m1", 3, true)
	s.mustAttach(t, "v1", "m1", 2, true)
	s.wantVolumes(t, s.ours, "v1 3 m1", "v2 1 m1")
}

func (s *volumeSuite) refuse(t *testing.T) {
	for _, name := range []string{"v1", "v9"} {
		if v, err := s.attach(t, name, "m2", 3, true); err == nil {
			t.Errorf("m2 was given %+v", v)
		}
	}
	must(t, s.volumes(t).DeleteVolume(t.Context(), s.theirs, "v1"))
	s.wantVolumes(t, s.ours, "v1 3 m1", "v2 1 m1")
}

func (s *volumeSuite) outlive(t *testing.T) {
	must(t, s.prepared(t, s.ours).Destroy(t.Context(), s.ours, "m1"))
	s.wantVolumes(t, s.ours, "v1 3", "v2 1")
	s.mustAttach(t, "v1", "m2", 3, true)
	s.mustAttach(t, "v2", "m2", 1, true)
}

func (s *volumeSuite) retire(t *testing.T) {
	for range 2 {
		must(t, s.volumes(t).DetachVolume(t.Context(), s.ours, "v1"))
		must(t, s.volumes(t).DeleteVolume(t.Context(), s.ours, "v2"))
		s.wantVolumes(t, s.ours, "v1 3")
	}
}

func (s *volumeSuite) releaseVolumes(t *testing.T) {
	s.mustAttach(t, "v3", "m2", 1, false)
	must(t, s.New(t).Release(t.Context(), s.ours))
	s.wantVolumes(t, s.ours)
	s.wantNothing(t, s.ours)
}
