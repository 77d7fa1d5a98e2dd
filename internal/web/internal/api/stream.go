package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

const (
	streamType = "text/event-stream"
	// heartbeat keeps proxies from closing a quiet stream.
	heartbeat = 15 * time.Second
	// stallLimit is how long a reader may take nothing before it is dropped. It can resume.
	stallLimit = time.Minute
)

// stream replies with the server-sent events that produce posts, and then with its error, if any.
// Posting does nothing once the reader has gone, which also ends the context.
func stream(c echo.Context, produce func(ctx context.Context, post func(message string)) error) error {
	ctx, stop := context.WithCancel(c.Request().Context())
	defer stop()
	c.Response().Header().Set(echo.HeaderContentType, streamType)
	c.Response().Header().Set("X-Accel-Buffering", "no")
	messages := make(chan string)
	post := func(message string) {
		select {
		case messages <- message:
		case <-ctx.Done():
		}
	}
	go func() {
		defer close(messages)
		if err := produce(ctx, post); err != nil {
			_, failure := explain(err)
			post("event: error\n" + dataField(wire.Failed(failure)))
		}
	}()
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	// After the context has ended a message may have been dropped, so no later one is sent.
	for message, open := "retry: 1000\n\n", true; open && ctx.Err() == nil; {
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

func dataField[T report.Event | report.LogLine | wire.ErrorReply](value T) string {
	data, _ := json.Marshal(value) // these always encode, and on one line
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
