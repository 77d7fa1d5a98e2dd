package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/agent/internal/relay"
	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
)

// A Stream says which of a script's standard streams leads to the controller.
type Stream string

// The streams. A script whose input cannot all be delivered is killed, and never sees its end.
const (
	StreamOut Stream = "out" // its standard output goes to Transfer.To
	StreamIn  Stream = "in"  // Transfer.From is its standard input
)

// A Transfer is the controller's end of the one script of a task that has a Stream. Data of any
// length passes a few megabytes at a time, and is checked against a SHA-256. The transfer keeps its
// place, so the same one must be given when a task is run again after a broken connection.
type Transfer struct {
	// Exactly one is set.
	To   io.Writer
	From io.Reader

	packer   *relay.Packer
	unpacker *relay.Unpacker
	// next is the first frame that has not passed, and unsent holds those from there that were read.
	next   int
	unsent [][]byte
	// failure is one of the controller's own, which no new connection would mend.
	failure error
}

// attend follows a task that has started, and moves its data meanwhile.
func (c *Client) attend(ctx context.Context, task Task, onLine func(Line)) (Result, error) {
	t := task.Transfer
	if t == nil {
		return c.follow(ctx, task.Key, onLine)
	}
	move := c.give
	if t.To != nil {
		move = c.take
	}
	attending, stop := context.WithCancelCause(ctx)
	moved := make(chan struct{})
	go func() {
		defer close(moved)
		if err := move(attending, task.Key, t); err != nil {
			stop(err)
		}
	}()
	result, err := c.follow(attending, task.Key, onLine)
	if err != nil && attending.Err() != nil {
		err = context.Cause(attending)
	}
	stop(nil)
	<-moved
	switch {
	case t.failure != nil:
		return Result{Error: t.failure.Error()}, c.Cancel(ctx, task.Key)
	case err == nil && result.Error == "" && t.To != nil && !t.unpacker.Ended():
		result.Error = "the task ended before all its data had come"
	}
	return result, err
}

func (c *Client) take(ctx context.Context, key string, t *Transfer) error {
	if t.unpacker == nil {
		t.unpacker = relay.NewUnpacker(t.To)
	}
	for t.failure == nil {
		frames := make([][]byte, relay.Batch)
		var group errgroup.Group
		for i := range frames {
			group.Go(func() (err error) {
				frames[i], err = c.askAt(ctx, wire.Take, wire.Place{Key: key, Index: t.next + i, Taken: t.next}, nil)
				return err
			})
		}
		// The round after the last frame only tells the machine that it came.
		if err := group.Wait(); err != nil || t.unpacker.Ended() {
			return err
		}
		for _, frame := range frames {
			if string(frame) == relay.None || t.failure != nil {
				break
			}
			t.next, t.failure = t.next+1, t.unpacker.Take(frame)
		}
	}
	return t.failure
}

func (c *Client) give(ctx context.Context, key string, t *Transfer) error {
	if t.packer == nil {
		t.packer = relay.NewPacker(t.From)
	}
	for {
		for t.failure == nil && len(t.unsent) < relay.Batch {
			var frame []byte
			if frame, t.failure = t.packer.Next(); frame == nil {
				break
			}
			t.unsent = append(t.unsent, frame)
		}
		if t.failure != nil || len(t.unsent) == 0 {
			return t.failure
		}
		accepted := make([]bool, len(t.unsent)+1)
		var group errgroup.Group
		for i, frame := range t.unsent {
			group.Go(func() error {
				answer, err := c.askAt(ctx, wire.Give, wire.Place{Key: key, Index: t.next + i}, frame)
				accepted[i] = string(answer) == "true"
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		passed := slices.Index(accepted, false)
		t.next, t.unsent = t.next+passed, slices.Delete(t.unsent, 0, passed)
	}
}

// askAt sends a place and any frame, and returns the answer as it came.
func (c *Client) askAt(ctx context.Context, operation string, place wire.Place, frame []byte) ([]byte, error) {
	heading, err := json.Marshal(place)
	if err != nil {
		return nil, err
	}
	answer, err := c.exchange(ctx, operation, slices.Concat(heading, []byte("\n"), frame))
	if err != nil {
		return nil, fmt.Errorf("cannot move its data: %w", err)
	}
	return answer, nil
}
