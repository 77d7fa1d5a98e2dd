package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/report"
)

const (
	streamType = "text/event-stream"
	maxPage    = 1000
	// heartbeat keeps proxies from closing a quiet stream.
	heartbeat = 15 * time.Second
	// stallLimit is how long a reader may take nothing before it is dropped. It can resume.
	stallLimit = time.Minute
)

type eventPage struct {
	Events []report.Event `json:"events"`
	// Next is the "after" of the next page.
	Next int64 `json:"next"`
	// Ended means that there will be no next page.
	Ended bool `json:"ended"`
}

func (s server) events(c echo.Context, run report.Run) error {
	after, err := wholeNumber("after or Last-Event-ID", cmp.Or(c.Request().Header.Get("Last-Event-ID"), c.QueryParam("after")))
	if err != nil {
		return err
	}
	if strings.Contains(c.Request().Header.Get(echo.HeaderAccept), streamType) {
		return s.stream(c, run, after)
	}
	limit, err := wholeNumber("limit", c.QueryParam("limit"))
	if err != nil {
		return err
	}
	events, err := s.assistant.Events(c.Request().Context(), run.ID, after)
	if err != nil {
		return err
	}
	n := min(len(events), int(min(cmp.Or(limit, maxPage), maxPage)))
	page := eventPage{Events: listed(events[:n]), Next: after, Ended: run.State != report.RunRunning && n == len(events)}
	if n > 0 {
		page.Next, page.Ended = events[n-1].Seq, page.Ended || events[n-1].Kind == report.RunEnded
	}
	return reply(c, http.StatusOK, page)
}

func (s server) stream(c echo.Context, run report.Run, after int64) error {
	ctx, stop := context.WithCancel(c.Request().Context())
	defer stop()
	if after > 0 && run.State != report.RunRunning {
		rest, err := s.assistant.Events(ctx, run.ID, after)
		if err != nil {
			return err
		}
		if len(rest) == 0 {
			return c.NoContent(http.StatusNoContent) // which tells a browser to stop reconnecting
		}
	}
	c.Response().Header().Set(echo.HeaderContentType, streamType)
	c.Response().Header().Set("X-Accel-Buffering", "no")
	messages := make(chan string)
	go s.follow(ctx, run.ID, after, messages)
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for message, open := "retry: 1000\n\n", true; open; {
		if err := send(c.Response(), message); err != nil {
			return err
		}
		select {
		case message, open = <-messages:
		case <-ticker.C:
			message = ": waiting for the next event\n\n"
		}
	}
	return nil
}

// follow words a run's events as messages, and closes the channel after the last.
func (s server) follow(ctx context.Context, run, after int64, messages chan<- string) {
	defer close(messages)
	for event, err := range s.assistant.Follow(ctx, run, after) {
		message := fmt.Sprintf("id: %d\n%s", event.Seq, dataField(event))
		if err != nil {
			_, failure := explain(err)
			message = "event: error\n" + dataField(failed(failure))
		}
		select {
		case messages <- message:
		case <-ctx.Done():
			return
		}
	}
}

func dataField[T report.Event | errorReply](value T) string {
	data, _ := json.Marshal(value) // both always encode, and on one line
	return "data: " + string(data) + "\n\n"
}

func send(w http.ResponseWriter, message string) error {
	control := http.NewResponseController(w)
	// A writer that has no deadlines streams all the same.
	_ = control.SetWriteDeadline(time.Now().Add(stallLimit))
	if _, err := io.WriteString(w, message); err != nil {
		return err
	}
	return control.Flush()
}
