package assistant

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/report"
)

func (w *ward) disk(level agent.Level, text string) {
	w.measures = map[string]agent.Measure{"disk": {Level: level, Text: text}}
}

func TestAReadingIsToldOfOnceAndNeverRepaired(t *testing.T) {
	w := newWard(t, automaticSite)
	machines := len(w.status().Machines)
	each := func(kind string) string { return strings.Join(slices.Repeat([]string{kind}, machines), " ") }
	w.disk(agent.Warning, "/ is 81% full")
	w.checks(3, "")
	if s := w.status(); s.State != report.Ready || s.Readings[0].Level != report.Warning {
		t.Fatalf("with a warning the status is %+v", s)
	}
	w.disk(agent.Trouble, "/ is 95% full")
	w.checks(1, "")
	w.checks(4, each("trouble"))
	if s := w.status(); s.State != report.Degraded || !strings.Contains(s.Problems[0], "95% full") {
		t.Fatalf("with trouble the status is %+v", s)
	}
	w.restart()
	w.checks(3, "")
	w.wantRepairs(0)

	w.offline.Store(true)
	w.checks(3, "out-of-reach")
	w.offline.Store(false)
	w.checks(2, "recovered")
	if alerts, err := w.Alerts(t.Context()); err != nil || !alerts[0].Open {
		t.Fatalf("the disk's alert is closed: %+v, %v", alerts, err)
	}
	w.disk(agent.Unknown, "no answer")
	w.checks(checksToDoubt+1, "")
	w.disk(agent.Fine, "")
	w.checks(4, each("recovered"))
	w.disk(agent.Unknown, "no answer")
	w.checks(checksToDoubt-1, "")
	w.checks(3, each("trouble"))
}

func (w *ward) status() *report.Status {
	w.t.Helper()
	s, err := w.Status(w.t.Context(), "site")
	if err != nil {
		w.t.Fatal(err)
	}
	return s
}

func TestAlertsWaitForAWebhookThatIsDownAndArriveOnceInOrder(t *testing.T) {
	var mu sync.Mutex
	var kinds []report.AlertKind
	down := true
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var body struct{ Alert report.Alert }
		if down || json.NewDecoder(r.Body).Decode(&body) != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		kinds = append(kinds, body.Alert.Kind)
	}))
	defer hook.Close()
	w := newWard(t, manualSite+"\nalerts: {webhook: '"+hook.URL+"/s3cret'}")
	w.sick[w.machine] = true
	w.checks(3, "unhealthy")
	w.sick[w.machine] = false
	w.checks(3, "recovered")
	if failure := w.watcher.lastFailure; !strings.Contains(failure, "502") || strings.Contains(failure, "s3cret") {
		t.Errorf("the failure reads %q", failure)
	}
	w.restart()
	mu.Lock()
	down = false
	mu.Unlock()
	w.checks(3, "")
	if !slices.Equal(kinds, []report.AlertKind{report.Unhealthy, report.Recovered}) {
		t.Errorf("the webhook got %v", kinds)
	}

	// After a long outage, only what is still so is worth sending.
	mu.Lock()
	down, kinds = true, nil
	mu.Unlock()
	w.sick[w.machine] = true
	w.checks(2, "unhealthy")
	w.sick[w.machine] = false
	w.checks(2, "recovered")
	w.sick[w.machine] = true
	w.checks(2, "unhealthy")
	w.ahead = 3 * letterLife
	w.checks(1, "")
	mu.Lock()
	down = false
	mu.Unlock()
	w.checks(2, "")
	if !slices.Equal(kinds, []report.AlertKind{report.Unhealthy}) {
		t.Errorf("after three days the webhook got %v", kinds)
	}
}
