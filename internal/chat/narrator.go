package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

const (
	// progressEvery is the least time between two corrections of a progress message.
	progressEvery = 2 * time.Second
	// maxFailures bounds the messages about the failed steps of one run.
	maxFailures = 5
	// maxOutput bounds the lines of an operation's output that are shown.
	maxOutput = 30
)

// A narrator tells one person or one room of one run.
type narrator struct {
	*service
	to      xmpp.JID
	private bool

	run      progress.Run
	failures int
	// output holds the last lines that an operation printed.
	output []string
	// progressID is that of the message that is corrected, and shown its text.
	progressID, shown string
}

func (n *narrator) narrate(ctx context.Context, run int64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events, failed := n.follow(ctx, run)
	tick := time.NewTicker(progressEvery)
	defer tick.Stop()
	for {
		var err error
		select {
		case err = <-failed:
			return err
		case <-tick.C:
			err = n.showProgress(ctx)
			tick.Reset(progressEvery)
		case e := <-events:
			if err = n.tell(ctx, e); n.run.Over() {
				return err
			}
		}
		if err != nil {
			return err
		}
	}
}

func (n *narrator) follow(ctx context.Context, run int64) (<-chan report.Event, <-chan error) {
	events, ended := make(chan report.Event), make(chan error, 1)
	n.working.Go(func() {
		for e, err := range n.Assistant.Follow(ctx, run, 0) {
			if err != nil {
				ended <- err
				return
			}
			select {
			case events <- e:
			case <-ctx.Done():
			}
		}
		ended <- ctx.Err()
	})
	return events, ended
}

func (n *narrator) tell(ctx context.Context, e report.Event) error {
	n.run.Apply(e)
	switch e.Kind {
	case report.RunStarted:
		return n.showProgress(ctx)
	case report.StepOutput:
		if n.run.Plan.Errand == report.Operating {
			n.output = append(n.output[max(len(n.output)+1-maxOutput, 0):], e.Machine+": "+e.Text)
		}
	case report.StepFailed:
		if n.failures++; n.failures <= maxFailures {
			return n.deliver(ctx, xmpp.Message{Body: wording.Failure(e, n.private)})
		}
	case report.RunEnded:
		// An ending that stands in for a missing one repeats the last number, and so is not applied.
		n.run.Deployment, n.run.State, n.run.Message = e.Deployment, e.State, e.Text
		return n.conclude(ctx)
	default:
	}
	return nil
}

func (n *narrator) showProgress(ctx context.Context) error {
	text := wording.Progress(&n.run)
	if text == n.shown {
		return nil
	}
	m := xmpp.Message{ID: rand.Text(), Body: text, Replaces: n.progressID}
	if n.shown = text; n.progressID == "" {
		n.progressID = m.ID
	}
	return n.deliver(ctx, m)
}

func (n *narrator) conclude(ctx context.Context) error {
	if err := n.showProgress(ctx); err != nil {
		return err
	}
	if n.run.State == report.RunDone && !n.run.Plan.Removal && n.run.Plan.Errand == "" && n.run.Plan.RollbackOf == 0 {
		if url, text, err := n.draw(ctx, n.run.Deployment); err == nil {
			if err := n.deliver(ctx, xmpp.Message{Body: cmp.Or(url, text), URL: url}); err != nil {
				return err
			}
		}
	}
	return n.deliver(ctx, xmpp.Message{Body: wording.Result(&n.run, n.output, n.private)})
}

// deliver sends a message again, under the same id, until the server has been seen to outlive it.
func (n *narrator) deliver(ctx context.Context, m xmpp.Message) error {
	m.To, m.ID, m.Body = n.to, cmp.Or(m.ID, rand.Text()), wording.Fit(m.Body)
	for {
		if err := n.conn.Await(ctx); err != nil {
			return err
		}
		err := n.send(ctx, m)
		if !errors.Is(err, xmpp.ErrDisconnected) && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(progressEvery):
		}
	}
}

func (n *narrator) send(ctx context.Context, m xmpp.Message) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if !n.private {
		m.Type = xmpp.GroupChat
		if err := n.conn.Join(ctx, n.to.With(nickname)); err != nil {
			return err
		}
	} else if n.roleOf(n.to) == stranger {
		return errors.New("they are no longer a user")
	}
	if _, err := n.conn.Send(m); err != nil {
		return err
	}
	return n.conn.Flush(ctx)
}
