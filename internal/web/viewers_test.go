package web_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/internal/live"
)

// A stalledViewer never takes a byte. A real socket's buffers would hide that for a short run.
type stalledViewer struct {
	http.ResponseWriter
	released <-chan struct{}
}

func (v stalledViewer) Write([]byte) (int, error) {
	<-v.released
	return 0, io.ErrClosedPipe
}

// watch has viewers follow a run beside one that is stalled, and checks that each gets every line in
// order. It returns how many that is, and how long after the run's end the last viewer had it.
func watch(t testing.TB, design string, viewers int) (lines int, lag time.Duration) {
	s := newSite(t)
	stream := s.start(design).beside("stream")
	stalled, release := context.WithCancel(t.Context())
	defer release()
	request := httptest.NewRequestWithContext(stalled, http.MethodGet, s.url+stream, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	go s.server.ServeHTTP(stalledViewer{httptest.NewRecorder(), stalled.Done()}, request)

	got := make([][]int64, viewers)
	var group sync.WaitGroup
	for i := range got {
		group.Go(func() { got[i] = s.lineNumbers(stream) })
	}
	group.Wait()
	finished := time.Now()

	events, err := s.assistant.Events(t.Context(), 1, 0)
	must(t, err)
	last := events[len(events)-1]
	if last.State != report.RunDone {
		t.Fatalf("the run ended with %+v", last)
	}
	var want []int64
	for _, e := range events {
		if live.Tells(events[0].Plan.Steps, e, 0) {
			want = append(want, e.Seq)
		}
	}
	for i := range got {
		if !slices.Equal(got[i], want) {
			t.Fatalf("viewer %d got the events %v, want %v", i, got[i], want)
		}
	}
	return len(want), finished.Sub(last.Time)
}

func (s *site) lineNumbers(stream string) (numbers []int64) {
	response, err := s.client.Get(s.url + stream)
	if err != nil {
		s.t.Error(err)
		return nil
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for lines.Buffer(nil, 1<<24); lines.Scan(); {
		if line := lines.Bytes(); len(line) < 32 && strings.HasPrefix(string(line), "id: ") {
			number, _ := strconv.ParseInt(string(line[len("id: "):]), 10, 64)
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func TestViewersLoseNoEventBesideOneThatIsStalled(t *testing.T) {
	t.Setenv("LIPARI_SIMULATED_PACE", "0.05")
	watch(t, blog, 20)
}

func BenchmarkViewers(b *testing.B) {
	b.Setenv("LIPARI_SIMULATED_PACE", "0.3")
	for _, viewers := range []int{1, 200} {
		b.Run(fmt.Sprint(viewers), func(b *testing.B) {
			for b.Loop() {
				lines, lag := watch(b, farm(b), viewers)
				b.ReportMetric(float64(lines), "events/viewer")
				b.ReportMetric(float64(lag.Milliseconds()), "ms-behind")
			}
		})
	}
}
