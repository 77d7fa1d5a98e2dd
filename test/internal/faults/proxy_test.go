package faults

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
)

// send returns the status of each request, or 0 where the reply was lost, and how many took effect.
func send(t *testing.T, options Options, paths ...string) (statuses []int, effects int64) {
	t.Helper()
	var served atomic.Int64
	api := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) }))
	defer api.Close()
	options.Upstream = api.URL
	proxy := httptest.NewServer(New(options))
	defer proxy.Close()
	for _, path := range paths {
		status := 0
		if response, err := proxy.Client().Post(proxy.URL+"/"+path, "", nil); err == nil {
			status = response.StatusCode
			response.Body.Close()
		}
		statuses = append(statuses, status)
	}
	return statuses, served.Load()
}

func TestARequestGetsThroughAtItsThirdAttempt(t *testing.T) {
	for fault, want := range map[Fault]struct {
		status  int
		effects int64
	}{Throttled: {429, 1}, Failed: {503, 1}, Lost: {0, 3}, FailedAfter: {503, 3}} {
		statuses, effects := send(t, Options{Rules: []Rule{{Fault: fault, Share: 1}}}, "a", "a", "a")
		if !slices.Equal(statuses, []int{want.status, want.status, 200}) || effects != want.effects {
			t.Errorf("%s: statuses %v, and %d took effect", fault, statuses, effects)
		}
	}
}

func TestTheSeedDecidesTheFaults(t *testing.T) {
	var paths []string
	for i := range 20 {
		paths = append(paths, strconv.Itoa(i))
	}
	with := func(seed uint64) []int {
		statuses, _ := send(t, Options{Seed: seed, Rules: []Rule{{Fault: Failed, Share: 0.5}}}, paths...)
		return statuses
	}
	if first, again, other := with(1), with(1), with(2); !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Errorf("one seed gave %v and %v, and another %v", first, again, other)
	}
}
