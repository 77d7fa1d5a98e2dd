package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

// An ending is the last event of a run, or why the client lost sight of it before that.
type ending struct {
	last report.Event
	lost error
}

func (c *Client) noteEnding(run int64, end ending) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ends[run] = end
}

func (c *Client) endingOf(run int64) (end ending, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	end, known = c.ends[run]
	return end, known
}

// Follow yields a run's events from the one after seq, up to one of kind RunEnded. When the
// connection breaks it resumes after the last, so none is missed or repeated.
func (c *Client) Follow(ctx context.Context, run, seq int64) iter.Seq2[report.Event, error] {
	return func(yield func(report.Event, error) bool) {
		last := report.Event{Seq: seq}
		err := c.persist(ctx, func(answered func()) error {
			return stream(ctx, c, fmt.Sprintf("/runs/%d/events?after=%d", run, last.Seq), answered, func(e report.Event) bool {
				if e.Time.IsZero() { // the end of a run that could not log one, on a connection that saw no other
					e.Time, e.Simulated = last.Time, last.Simulated
				}
				if last = e; e.Kind == report.RunEnded {
					c.noteEnding(run, ending{last: e})
				}
				return yield(e, nil) && e.Kind != report.RunEnded
			})
		})
		if err != nil && ctx.Err() == nil {
			err = amend(err, fmt.Sprintf("run %d may still be going", run))
			c.noteEnding(run, ending{lost: err})
		}
		if err != nil {
			yield(report.Event{}, err)
		}
	}
}

// ServiceLogs calls show with the lines of a service's replicas. They have no numbers to resume from,
// so those written while a follower is cut off are not shown.
func (c *Client) ServiceLogs(ctx context.Context, r assistant.LogRequest, show func(report.LogLine)) error {
	attempt := func(answered func()) error {
		path := fmt.Sprintf("%s/logs?service=%s&lines=%d&follow=%t", deploymentPath(r.Deployment), url.QueryEscape(r.Service), r.Lines, r.Follow)
		return stream(ctx, c, path, answered, func(line report.LogLine) bool {
			r.Lines = 0
			show(line)
			return true
		})
	}
	if !r.Follow {
		return attempt(func() {})
	}
	if _, err := c.Recorded(ctx, r.Deployment); err != nil { // a server that was never there is not waited for
		return err
	}
	return c.persist(ctx, attempt)
}

// persist repeats an attempt through an outage. The attempt calls answered whenever the server shows
// that it works, which renews the client's patience.
func (c *Client) persist(ctx context.Context, attempt func(answered func()) error) error {
	var since time.Time
	for {
		err := attempt(func() { since = time.Time{} })
		if !mayPass(err) {
			return err
		}
		if since.IsZero() {
			since = time.Now()
			c.options.Notice(fmt.Sprintf("Waiting up to %.0f minutes for the server to answer again: %v", c.patience.Minutes(), err))
		} else if time.Since(since) > c.patience {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(c.pause):
		}
		c.http.CloseIdleConnections() // HTTP/2 would try the same dead one again
	}
}

// stream passes on the data of server-sent events, until take wants no more or the server says that
// there is none. Any other end is an error.
func stream[T any](ctx context.Context, c *Client, path string, answered func(), take func(T) bool) error {
	listening, stop := context.WithCancel(ctx)
	defer stop()
	silence := time.AfterFunc(c.silence, stop)
	defer silence.Stop()
	broken := func(err error) error {
		if listening.Err() != nil {
			err = errors.New("it has gone silent")
		}
		return c.unreachable(ctx, err)
	}
	body, err := c.open(listening, http.MethodGet, path, "text/event-stream", nil)
	if err != nil && listening.Err() != nil {
		return broken(err)
	} else if err != nil {
		return err
	}
	defer body.Close()
	for lines, kind := bufio.NewReader(body), ""; ; {
		silence.Reset(c.silence)
		line, err := lines.ReadBytes('\n')
		silence.Stop() // a slow reader of the output is not the server's silence
		if err != nil {
			return broken(err)
		}
		switch field, value, _ := bytes.Cut(bytes.TrimSpace(line), []byte(": ")); {
		case line[0] == ':':
			answered()
		case string(field) == "event":
			kind = string(value)
		case string(field) != "data":
		case kind == "end":
			return nil
		case kind == "error":
			var reply wire.ErrorReply
			if err := json.Unmarshal(value, &reply); err != nil {
				return broken(err)
			}
			return rebuild(reply.Error)
		default:
			var item T
			if err := json.Unmarshal(value, &item); err != nil {
				return broken(err)
			}
			if answered(); !take(item) {
				return nil
			}
		}
	}
}
