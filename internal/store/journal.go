package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/report"
)

// flushDelay bounds how long an entry waits for others to share its transaction.
const flushDelay = 40 * time.Millisecond

// A Journal writes the events and records of one run, in order. Entries are on disk after the next
// Flush, and soon in any case. Those of concurrent steps share a transaction. It is safe for
// concurrent use.
type Journal struct {
	store      *Store
	deployment string
	base       report.Event
	// shared marks the run of a team, which this journal may write only during its turn.
	shared bool
	turn   int
	// writing outlasts the run's own context, since the end of a cancelled run must be written too.
	writing     context.Context
	stopWriting context.CancelFunc

	// flushing is held from taking the queue until it is written, so that a Flush which finds the
	// queue empty knows that its entries are on disk.
	flushing sync.Mutex
	mu       sync.Mutex
	events   []report.Event
	records  map[recordID][]byte
	timer    *time.Timer
	// broken is set when a record cannot be encoded or the run is left, after which nothing more is written.
	broken error
}

func (s *Store) newJournal(shared bool) *Journal {
	j := &Journal{store: s, shared: shared}
	j.writing, j.stopWriting = context.WithCancel(context.Background())
	return j
}

// Run is the id of the journal's run.
func (j *Journal) Run() int64 { return j.base.Run }

func (j *Journal) stamp(e report.Event) report.Event {
	e.Deployment, e.Run, e.Simulated, e.Time = j.base.Deployment, j.base.Run, j.base.Simulated, time.Now()
	return e
}

// Post queues an event.
func (j *Journal) Post(e report.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.events = append(j.events, j.stamp(e))
	j.arm()
}

// Put queues records as they are now. They are written in one transaction.
func (j *Journal) Put(records ...inventory.Record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, r := range records {
		data, err := json.Marshal(r)
		if err != nil {
			j.broken = err
		}
		j.queue(identify(r), data)
	}
}

// Delete queues the removal of a record.
func (j *Journal) Delete(r inventory.Record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.queue(identify(r), nil)
}

func (j *Journal) queue(id recordID, data []byte) {
	if j.records == nil {
		j.records = map[recordID][]byte{}
	}
	j.records[id] = data
	j.arm()
}

func (j *Journal) arm() {
	if j.timer == nil {
		// A failed write leaves its entries queued, so the next Flush reports it.
		j.timer = time.AfterFunc(flushDelay, func() { _ = j.Flush() })
	}
}

// Flush returns once everything queued so far is on disk.
func (j *Journal) Flush() error {
	j.flushing.Lock()
	defer j.flushing.Unlock()
	events, records, err := j.take()
	if err != nil || len(events)+len(records) == 0 {
		return err
	}
	ctx := j.writing
	if len(events) > 0 && events[len(events)-1].Kind == report.RunEnded {
		defer j.store.SpendReserve()() // or a full disk would keep a run from saying so
	}
	defer j.store.wake(j.Run())
	err = j.store.write(ctx, func(tx *sql.Tx) error {
		if err := j.checkTurn(ctx, tx); err != nil {
			return err
		}
		if err := j.store.writeRecords(ctx, tx, j.deployment, records); err != nil {
			return err
		}
		return j.store.writeEvents(ctx, tx, events)
	})
	if err != nil {
		j.putBack(events, records)
	}
	return err
}

func (j *Journal) take() ([]report.Event, map[recordID][]byte, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.timer != nil {
		j.timer.Stop()
	}
	events, records := j.events, j.records
	j.events, j.records, j.timer = nil, nil, nil
	return events, records, j.broken
}

// putBack queues again what could not be written, such as on a full disk, ahead of what came since.
func (j *Journal) putBack(events []report.Event, records map[recordID][]byte) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.events = append(events, j.events...)
	if records == nil {
		return
	}
	for id, data := range j.records {
		records[id] = data
	}
	j.records = records
}
