package assistant

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

const (
	// checksAtOnce bounds the deployments that are being checked.
	checksAtOnce = 8
	// checkTimeout bounds a check, with the planning and the start of a repair.
	checkTimeout = 5 * time.Minute
)

// WatchOptions say how to watch. Alerted and Failed may be called from several goroutines.
type WatchOptions struct {
	Interval time.Duration
	// Alerted is given each new alert.
	Alerted func(report.Alert)
	// Failed is given what goes wrong with the watching itself, once until something else does.
	Failed func(error)
}

// A watcher checks the deployments of a home.
type watcher struct {
	*Assistant
	WatchOptions
	now func() time.Time
	// lock is nil in a team, whose scheduler chooses who watches. leading is set once that is this process.
	lock     *flock.Flock
	leading  bool
	patients map[string]*patient
	slots    chan struct{}
	checking sync.WaitGroup

	failing     sync.Mutex
	lastFailure string
}

// Watch checks every deployment at each interval until ctx ends. It raises alerts, and repairs
// those whose design says so. One process watches a home or a team at a time, and any other stands by.
func (a *Assistant) Watch(ctx context.Context, options WatchOptions) {
	if a.options.Team == nil {
		a.watch(ctx, options)
	} else if err := a.options.Team.Scheduler.Alone(ctx, "watch", func(ctx context.Context) { a.watch(ctx, options) }); err != nil {
		options.Failed(err)
	}
}

func (a *Assistant) watch(ctx context.Context, options WatchOptions) {
	w := a.newWatcher(options)
	defer w.close()
	tick := time.NewTicker(options.Interval)
	defer tick.Stop()
	for {
		w.note(ctx, w.round(ctx))
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

func (a *Assistant) newWatcher(options WatchOptions) *watcher {
	w := &watcher{Assistant: a, WatchOptions: options, now: time.Now, patients: map[string]*patient{}, slots: make(chan struct{}, checksAtOnce)}
	if a.options.Team == nil {
		w.lock = flock.New(filepath.Join(a.options.Home, store.LockFolder, ".watch"))
	}
	return w
}

func (w *watcher) close() {
	w.checking.Wait()
	if w.leading {
		w.holdLog(nil)
	}
	if w.leading = false; w.lock != nil {
		w.lock.Close()
	}
}

// round starts a check of each deployment whose last one is over, so that a slow one delays no other.
func (w *watcher) round(ctx context.Context) error {
	names, err := w.Names(ctx)
	if err != nil || len(names)+len(w.patients) == 0 {
		return err
	}
	if leading, err := w.lead(ctx); !leading {
		return err
	}
	for _, name := range names {
		if w.patients[name] == nil {
			w.patients[name] = &patient{watcher: w, name: name}
		}
	}
	for name, p := range w.patients {
		switch {
		case !p.busy.TryLock():
		case !slices.Contains(names, name):
			delete(w.patients, name)
			err = errors.Join(err, w.amendLog(ctx, func(l *watchLog) { l.forget(name) }))
		default:
			w.checking.Go(func() {
				defer p.busy.Unlock()
				w.slots <- struct{}{}
				defer func() { <-w.slots }()
				w.note(ctx, p.check(ctx))
			})
		}
	}
	return err
}

// lead reports whether this process is the one that watches, and takes over if none does.
func (w *watcher) lead(ctx context.Context) (bool, error) {
	if w.leading {
		return true, nil
	}
	if w.lock != nil {
		if taken, err := w.lock.TryLock(); !taken {
			return false, err
		}
	}
	w.leading = true
	log, err := w.storedLog(ctx)
	w.note(ctx, err) // to repeat an alert is better than to raise none
	for name := range log.Charts {
		w.patients[name] = &patient{watcher: w, name: name}
	}
	w.holdLog(&log)
	return true, nil
}

func (w *watcher) note(ctx context.Context, err error) {
	w.failing.Lock()
	defer w.failing.Unlock()
	if err != nil && ctx.Err() == nil && err.Error() != w.lastFailure {
		w.lastFailure = err.Error()
		w.Failed(err)
	}
}
