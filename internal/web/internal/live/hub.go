package live

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

const (
	// frameInterval bounds how often a run is drawn, and clockInterval how long a frame may stand.
	frameInterval = 200 * time.Millisecond
	clockInterval = 800 * time.Millisecond
)

// A View is a run as it stood at some time. It never changes.
type View struct {
	Planned []report.Step
	// Events are all of them so far, so a viewer that skips a view loses none.
	Events []report.Event
	Parts  []string
	Over   bool
}

// A Hub follows each run once, however many watch it. It never waits for a viewer.
type Hub struct {
	// Follow is the assistant's, and Draw makes a view's parts.
	Follow func(ctx context.Context, run, seq int64) iter.Seq2[report.Event, error]
	Draw   func(run int64, log *Log) []string

	mu    sync.Mutex
	feeds map[int64]*feed
}

// A feed's fields are guarded by the hub's lock.
type feed struct {
	viewers int
	stop    context.CancelFunc
	view    *View
	ended   bool
	changed chan struct{}
}

// Watch yields the latest view whenever there is a newer one, until the run or ctx ends or the log
// cannot be read.
func (h *Hub) Watch(ctx context.Context, run int64) iter.Seq[*View] {
	return func(yield func(*View) bool) {
		f := h.join(run)
		defer h.leave(run, f)
		for {
			h.mu.Lock()
			view, ended, changed := f.view, f.ended, f.changed
			h.mu.Unlock()
			if view != nil && !yield(view) || ended {
				return
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}
}

func (h *Hub) join(run int64) *feed {
	h.mu.Lock()
	defer h.mu.Unlock()
	f := h.feeds[run]
	if f == nil || f.ended {
		ctx, stop := context.WithCancel(context.Background())
		f = &feed{stop: stop, changed: make(chan struct{})}
		if h.feeds == nil {
			h.feeds = map[int64]*feed{}
		}
		h.feeds[run] = f
		go h.produce(ctx, run, f)
	}
	f.viewers++
	return f
}

func (h *Hub) leave(run int64, f *feed) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if f.viewers--; f.viewers == 0 {
		f.stop()
		if h.feeds[run] == f {
			delete(h.feeds, run)
		}
	}
}

func (h *Hub) produce(ctx context.Context, run int64, f *feed) {
	events := make(chan report.Event)
	go func() {
		defer close(events)
		for e, err := range h.Follow(ctx, run, 0) {
			if err != nil {
				return // each browser connects again
			}
			events <- e
		}
	}()
	ticker := time.NewTicker(frameInterval)
	defer ticker.Stop()
	var log Log
	for drawn, drawnAt := 0, time.Now(); ; {
		select {
		case e, more := <-events:
			if !more {
				h.publish(run, f, &log, true)
				return
			}
			log.Add(e)
		case now := <-ticker.C:
			if !log.Run.Over() && (len(log.Events) > drawn || now.Sub(drawnAt) >= clockInterval) {
				h.publish(run, f, &log, false)
				drawn, drawnAt = len(log.Events), now
			}
		}
	}
}

func (h *Hub) publish(run int64, f *feed, log *Log, last bool) {
	view := &View{Planned: log.Run.Plan.Steps, Events: log.Events, Parts: h.Draw(run, log), Over: log.Run.Over()}
	h.mu.Lock()
	defer h.mu.Unlock()
	close(f.changed)
	f.view, f.ended, f.changed = view, last, make(chan struct{})
}
