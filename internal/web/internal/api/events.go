package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

const maxPage = 1000

func (s server) events(c echo.Context, run report.Run) error {
	after, err := wholeNumber("after or Last-Event-ID", cmp.Or(c.Request().Header.Get("Last-Event-ID"), c.QueryParam("after")))
	if err != nil {
		return err
	}
	if strings.Contains(c.Request().Header.Get(echo.HeaderAccept), streamType) {
		return s.streamEvents(c, run, after)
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
	page := wire.EventPage{Events: listed(events[:n]), Next: after, Ended: run.State != report.RunRunning && n == len(events)}
	if n > 0 {
		page.Next, page.Ended = events[n-1].Seq, page.Ended || events[n-1].Kind == report.RunEnded
	}
	return reply(c, http.StatusOK, page)
}

func (s server) streamEvents(c echo.Context, run report.Run, after int64) error {
	if c.Request().Header.Get("Last-Event-ID") != "" && after > 0 && run.State != report.RunRunning {
		rest, err := s.assistant.Events(c.Request().Context(), run.ID, after)
		if err != nil {
			return err
		}
		if len(rest) == 0 {
			return c.NoContent(http.StatusNoContent) // which tells a browser to stop reconnecting
		}
	}
	return stream(c, func(ctx context.Context, post func(string)) error {
		for event, err := range s.assistant.Follow(ctx, run.ID, after) {
			if err != nil {
				return err
			}
			post(fmt.Sprintf("id: %d\n%s", event.Seq, dataField(event)))
		}
		return nil
	})
}

func (s server) serviceLogs(c echo.Context) error {
	request := assistant.LogRequest{Deployment: c.Param("name"), Service: c.QueryParam("service")}
	lines, err := wholeNumber("lines", cmp.Or(c.QueryParam("lines"), "100"))
	if err != nil {
		return err
	}
	if request.Lines = int(lines); lines > wire.MaxLogLines || request.Service == "" {
		return refuse(http.StatusBadRequest, "name a service, and ask for %d lines at most", wire.MaxLogLines)
	}
	if request.Follow, err = truth(c, "follow"); err != nil {
		return err
	}
	if err := s.checkExists(c); err != nil {
		return err
	}
	return stream(c, func(ctx context.Context, post func(string)) error {
		err := s.assistant.ServiceLogs(ctx, request, func(line report.LogLine) { post(dataField(line)) })
		if err == nil {
			post("event: end\ndata: {}\n\n")
		}
		return err
	})
}
