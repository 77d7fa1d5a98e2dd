package assistant

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// maxAlerts is how many are kept, besides those that are open.
const maxAlerts = 200

// A watchLog is what watching must remember across a restart.
type watchLog struct {
	Seq    int64          `json:"seq"`
	Alerts []report.Alert `json:"alerts"`
	// Charts are by the deployment's name.
	Charts map[string]chart `json:"charts"`
}

// A chart is what has been told and tried of one deployment.
type chart struct {
	// Deployment is its id, since a name can be used again.
	Deployment string `json:"deployment"`
	// Told lists the alerts since it last recovered, and Open is the Seq of the last.
	Told []report.AlertKind `json:"told,omitempty"`
	Open int64              `json:"open,omitempty"`
	// Troubles holds the Seq of the open alert of each reading.
	Troubles map[string]int64 `json:"troubles,omitempty"`
	// Outbox holds what is still to be sent by mail or webhook, oldest first.
	Outbox []letter `json:"outbox,omitempty"`
	// Run is the last run that was seen.
	Run     int64   `json:"run,omitempty"`
	Repairs repairs `json:"repairs,omitzero"`
}

// A logbook holds the log of the process that watches, so that alerts go out even if the disk is full.
type logbook struct {
	mu sync.Mutex
	// log is nil in any other process.
	log *watchLog
}

// watchNote is the log's name in the store.
const watchNote = "watch"

func (a *Assistant) storedLog(ctx context.Context) (log watchLog, err error) {
	data, err := orNothing(read(ctx, a, func(s *store.Store) ([]byte, error) { return s.Note(ctx, watchNote) }))
	if data != nil {
		err = json.Unmarshal(data, &log)
	}
	return log, err
}

func (a *Assistant) watchLog(ctx context.Context) (watchLog, error) {
	a.logbook.mu.Lock()
	if a.logbook.log == nil {
		a.logbook.mu.Unlock()
		return a.storedLog(ctx)
	}
	defer a.logbook.mu.Unlock()
	return watchLog{a.logbook.log.Seq, slices.Clone(a.logbook.log.Alerts), maps.Clone(a.logbook.log.Charts)}, nil
}

// Alerts lists the latest that Watch has raised in any process, oldest first, of the deployments that exist.
func (a *Assistant) Alerts(ctx context.Context) ([]report.Alert, error) {
	log, err := a.watchLog(ctx)
	if err != nil || len(log.Alerts) == 0 {
		return nil, err
	}
	names, err := a.Names(ctx)
	for i, alert := range log.Alerts {
		log.Alerts[i].Open = log.isOpen(alert)
	}
	return slices.DeleteFunc(log.Alerts, func(alert report.Alert) bool { return !slices.Contains(names, alert.Deployment) }), err
}

func (l *watchLog) isOpen(alert report.Alert) bool {
	c := l.Charts[alert.Deployment]
	return c.Open == alert.Seq || c.Troubles[alert.Subject] == alert.Seq
}

// put records a chart with its new alerts, which are owed to the channels, and returns those with their numbers.
func (l *watchLog) put(name string, c chart, alerts []report.Alert, channels []string, now time.Time) []report.Alert {
	if l.Charts[name].Deployment != c.Deployment {
		l.forget(name)
	}
	for i := range alerts {
		l.Seq++
		alert := &alerts[i]
		alert.Seq, alert.Time = l.Seq, now
		if alert.Subject == "" {
			c.Open = l.Seq
		} else {
			c.noteTrouble(*alert)
		}
		for _, channel := range channels {
			c.Outbox = append(slices.Clip(c.Outbox), letter{channel, *alert})
		}
	}
	if len(c.Told) == 0 {
		c.Open = 0
	}
	if l.Charts == nil {
		l.Charts = map[string]chart{}
	}
	l.Charts[name] = c
	l.Alerts = slices.DeleteFunc(append(l.Alerts, alerts...), func(old report.Alert) bool { return old.Seq <= l.Seq-maxAlerts && !l.isOpen(old) })
	return alerts
}

func (l *watchLog) forget(name string) {
	delete(l.Charts, name)
	l.Alerts = slices.DeleteFunc(l.Alerts, func(alert report.Alert) bool { return alert.Deployment == name })
}

// amendLog changes the log in memory, and then in the store.
func (a *Assistant) amendLog(ctx context.Context, change func(*watchLog)) error {
	a.logbook.mu.Lock()
	defer a.logbook.mu.Unlock()
	change(a.logbook.log)
	data, err := json.Marshal(a.logbook.log)
	if err != nil {
		return err
	}
	s, err := a.store(ctx)
	if err != nil {
		return err
	}
	// What was sent must be noted even if the watching has just ended, and no check may wait long for a store that is away.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return s.PutNote(ctx, watchNote, data)
}

func (a *Assistant) holdLog(log *watchLog) {
	a.logbook.mu.Lock()
	defer a.logbook.mu.Unlock()
	a.logbook.log = log
}
