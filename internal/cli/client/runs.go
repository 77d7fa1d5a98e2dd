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
		return nil, amend(err, "the run may have begun, as the status of "+p.Report.Name+" will show")
	} else if err != nil {
		return nil, c.nameHolder(ctx, p.Report.Name, err)
	}
	return &Run{ID: run.ID, client: c}, nil
}

// Cancel asks the server to stop the run or its rollback, and keeps asking through an outage. It does
// not wait. A run that Follow has lost sight of is left to go on.
func (r *Run) Cancel() {
	r.cancelling.Do(func() {
		go func() {
			if err := r.client.cancel(r.ID); err != nil {
				r.client.options.Notice("The run was not cancelled: " + err.Error())
			}
		}()
	})
}

func (c *Client) cancel(run int64) error {
	if end, _ := c.endingOf(run); end.lost != nil {
		return nil //nolint:nilerr // Wait reports that the run was lost sight of
	}
	ctx := context.Background()
	err := c.persist(ctx, func(func()) error {
		_, err := c.read(ctx, http.MethodPost, fmt.Sprintf("/runs/%d/cancel", run), nil)
		return err
	})
	if _, ended := errors.AsType[*assistant.Refusal](err); !ended {
		return err
	}
	if rollback := c.awaitEnding(run).last.Rollback; rollback != 0 {
		return c.cancel(rollback)
	}
	return nil
}

// Wait returns once the run, and any rollback of it, has ended: nil if all its steps are done, or else
// an *assistant.RunFailed, unless the server was lost.
func (r *Run) Wait() error { return r.client.await(r.ID) }

func (c *Client) await(run int64) error {
	end := c.awaitEnding(run)
	if end.lost != nil {
		return end.lost
	}
	return assistant.Outcome(end.last, c.await)
}

func (c *Client) awaitEnding(run int64) ending {
	end, known := c.endingOf(run)
	if !known {
		for event, err := range c.Follow(context.Background(), run, 0) {
			end = ending{event, err}
		}
	}
	return end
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
