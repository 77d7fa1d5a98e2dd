package lipari_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lipari-deploy/lipari"
	"github.com/lipari-deploy/lipari/provider"
)

// A sluggish cloud never finishes a boot, nor in the region "mute" a list of its offers.
type sluggish struct {
	acme
	stuck chan struct{}
}

func (c *sluggish) hang(ctx context.Context) error {
	c.stuck <- struct{}{}
	<-ctx.Done()
	return errors.New("the request was aborted")
}

func (c *sluggish) Offers(ctx context.Context) ([]provider.Offer, error) {
	if c.region == "mute" {
		return nil, c.hang(ctx)
	}
	return c.acme.Offers(ctx)
}

func (c *sluggish) Boot(ctx context.Context, _ provider.Order, _ func(string)) (provider.Machine, error) {
	return provider.Machine{}, c.hang(ctx)
}

// openSluggish returns an assistant, and a channel that tells of each call that hangs.
func openSluggish(t *testing.T, home string) (*lipari.Assistant, <-chan struct{}) {
	stuck := make(chan struct{}, 16)
	return open(t, home, provider.Kind{Name: "custom-acme", Settings: []string{"region"}, Open: func(target provider.Target) (provider.Provider, error) {
		return &sluggish{acme{region: target.Settings["region"]}, stuck}, nil
	}}), stuck
}

func wantIs(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestACallEndsWithTheErrorOfItsContext(t *testing.T) {
	a, stuck := openSluggish(t, t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-stuck
		cancel()
	}()
	_, err := a.Solve(ctx, lipari.Request{Design: must(a.ParseDesign("a.yaml", []byte("{target: {custom-acme: {region: mute}}, services: [beacon]}")))})
	wantIs(t, err, context.Canceled)
	_, err = a.Launch(ctx, must(planOn(t, a, "simulated")), lipari.LaunchOptions{})
	wantIs(t, err, context.Canceled)
	_, err = lipari.Open(ctx, lipari.Options{Catalogs: []string{"file://" + t.TempDir() + "#0123456789012345678901234567890123456789"}})
	wantIs(t, err, context.Canceled)
}

func TestARunHoldsItsDeploymentUntilItIsCancelled(t *testing.T) {
	a, stuck := openSluggish(t, t.TempDir())
	first, second := must(planOn(t, a, north)), must(planOn(t, a, north))
	run := must(a.Launch(t.Context(), first, lipari.LaunchOptions{}))
	<-stuck
	_, err := launch(t, a, second)
	wantIs(t, err, lipari.ErrBusy)
	run.Cancel()
	wantIs(t, run.Wait(), context.Canceled)
	_, err = launch(t, a, second)
	wantIs(t, err, lipari.ErrStalePlan)
}

func TestAPlanThatIsLaunchedManyTimesAtOnceRunsOnce(t *testing.T) {
	a := open(t, t.TempDir())
	plan := must(planOn(t, a, "simulated"))
	var launching sync.WaitGroup
	var runs atomic.Int32
	for range 8 {
		launching.Go(func() {
			if _, err := launch(t, a, plan); err == nil {
				runs.Add(1)
			} else {
				wantIs(t, err, lipari.ErrStalePlan)
			}
		})
	}
	if launching.Wait(); runs.Load() != 1 {
		t.Errorf("it ran %d times", runs.Load())
	}
}

func TestCloseEndsTheCallsAndRunsThatAreUnderWay(t *testing.T) {
	a, stuck := openSluggish(t, t.TempDir())
	planned := make(chan error)
	go func() {
		_, err := planOn(t, a, "{custom-acme: {region: mute}}")
		planned <- err
	}()
	<-stuck
	run := must(a.Launch(t.Context(), must(planOn(t, a, north)), lipari.LaunchOptions{}))
	<-stuck
	wantIs(t, a.Close(), nil)
	wantIs(t, <-planned, lipari.ErrClosed)
	wantIs(t, run.Wait(), context.Canceled)
	var last error
	for _, err := range run.Events(t.Context()) {
		last = err
	}
	wantIs(t, last, lipari.ErrClosed)
}

func TestNothingIsLaunchedAfterClose(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	a := open(t, home)
	plan := must(planOn(t, a, "simulated"))
	wantIs(t, errors.Join(a.Close(), a.Close()), nil)
	_, err := launch(t, a, plan)
	wantIs(t, err, lipari.ErrClosed)
	_, err = os.Stat(home)
	wantIs(t, err, os.ErrNotExist)
}
