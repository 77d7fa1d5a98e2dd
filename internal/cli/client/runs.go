package client

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"sync"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

// A Run is a plan that the server is executing.
type Run struct {
	ID         int64
	client     *Client
	cancelling sync.Once
}

// Start begins a run, if the server still comes to the same plan.
func (c *Client) Start(ctx context.Context, p *assistant.Plan, options assistant.RunOptions) (*Run, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// Leaving now would lose the id of a run that begins all the same, and with it the means to cancel it.
	ctx = context.WithoutCancel(ctx)
	o, reviewed, how := c.orderOf(p), p.Report.Fingerprint, wire.RunOptions{
		AllowDataLoss: options.AllowDataLoss, ForceRemoval: options.ForceRemoval, NoRollback: options.NoRollback,
		Parallel: uint16(min(options.Parallel, math.MaxUint16)),
	}
	var run report.Run
	var err error
	if o.design != nil {
		run, err = post[report.Run](ctx, c, "/runs", wire.RunRequest{PlanRequest: *o.design, Reviewed: reviewed, RunOptions: how})
	} else {
		run, err = post[report.Run](ctx, c, deploymentPath(o.deployment)+"/runs", wire.ChoreRequest{Chore: o.chore, Reviewed: reviewed, RunOptions: how})
	}
	if _, unanswered := errors.AsType[outage](err); unanswered {
		return nil, fmt.Errorf(`%w; the run may have begun, as "lipari status %s" will show`, err, p.Report.Name)
	} else if err != nil {
		return nil, err
	}
	return &Run{ID: run.ID, client: c}, nil
}

// latest follows a run to its rollback, as far as their events were seen. end is nil while that one goes on.
func (r *Run) latest() (id int64, end *report.Event) {
	r.client.mu.Lock()
	defer r.client.mu.Unlock()
	for id = r.ID; ; id = end.Rollback {
		last, ended := r.client.ends[id]
		if end = &last; !ended {
			return id, nil
		} else if end.Rollback == 0 {
			return id, end
		}
	}
}

// Cancel asks the server to stop the run or its rollback, and keeps asking through an outage. It does not wait.
func (r *Run) Cancel() {
	r.cancelling.Do(func() { go r.cancel() })
}

func (r *Run) cancel() {
	ctx := context.Background()
	err := r.client.persist(ctx, func(func()) error {
		id, _ := r.latest()
		_, err := r.client.read(ctx, http.MethodPost, fmt.Sprintf("/runs/%d/cancel", id), nil)
		return err
	})
	if _, ended := errors.AsType[*assistant.Refusal](err); err != nil && !ended {
		r.client.options.Notice("The run was not cancelled: " + err.Error())
	}
}

// Wait returns once the run, and any rollback of it, has ended: nil if all its steps are done, or else
// an *assistant.RunFailed, unless the server was lost.
func (r *Run) Wait() error {
	id, end := r.latest()
	for ; end == nil; id, end = r.latest() {
		for _, err := range r.client.Follow(context.Background(), id, 0) {
			if err != nil {
				return err
			}
		}
	}
	switch {
	case end.State == report.RunDone && id == r.ID:
		return nil
	case end.State == report.RunDone:
		return &assistant.RunFailed{State: report.RunFailed, Message: "the run failed, and the previous values are back"}
	}
	return &assistant.RunFailed{State: end.State, Message: end.Text}
}

// Events returns what a run has logged so far, from the event after seq.
func (c *Client) Events(ctx context.Context, run, seq int64) (events []report.Event, err error) {
	for {
		page, err := get[wire.EventPage](ctx, c, fmt.Sprintf("/runs/%d/events?after=%d", run, seq))
		if events, seq = append(events, page.Events...), page.Next; err != nil || page.Ended || len(page.Events) == 0 {
			return events, err
		}
	}
}
