package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/internal/guard"
	"github.com/lipari-deploy/lipari/internal/web/internal/live"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

// stallLimit drops a viewer that takes nothing. Its browser connects again, and resumes where it was.
const stallLimit = 30 * time.Second

// stream sends a viewer each line of output, each part of the page that changes, and the end.
func (s *Server) stream(c echo.Context, run report.Run) error {
	var v viewer
	v.step, _ = strconv.Atoi(c.QueryParam("step"))
	v.seq, _ = strconv.ParseInt(cmp.Or(c.Request().Header.Get("Last-Event-ID"), c.QueryParam("after")), 10, 64)
	response := c.Response()
	response.Header().Set(echo.HeaderContentType, "text/event-stream")
	response.Header().Set("X-Accel-Buffering", "no")
	connection := http.NewResponseController(response.Writer)
	defer func() { _ = connection.SetWriteDeadline(time.Time{}) }()
	ctx := c.Request().Context()
	for view := range s.hubs[guard.VisitorOf(ctx).Role].Watch(ctx, run.ID) {
		_ = connection.SetWriteDeadline(time.Now().Add(stallLimit)) // not every connection has deadlines
		if _, err := response.Write(v.catchUp(view)); err != nil {
			return err
		}
		if err := connection.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// A viewer is what one browser has been sent.
type viewer struct {
	step  int
	seq   int64
	parts []string
}

func (v *viewer) catchUp(view *live.View) []byte {
	if live.LastSeq(view.Events) < v.seq && !view.Over {
		return nil // the hub is still reading what the page already shows
	}
	var messages bytes.Buffer
	for _, e := range live.After(view.Events, v.seq) {
		if v.seq = e.Seq; live.Tells(view.Planned, e, v.step) {
			fmt.Fprintf(&messages, "event: line\nid: %d\n%s", e.Seq, data(context.Background(), page.Line(e)))
		}
	}
	for i, part := range view.Parts {
		if v.parts == nil || part != v.parts[i] {
			messages.WriteString("event: part\n")
			messages.WriteString(part)
		}
	}
	v.parts = view.Parts
	if view.Over {
		messages.WriteString("event: end\ndata:\n\n")
	}
	return messages.Bytes()
}

func frameDrawer(role report.Role) func(run int64, log *live.Log) []string {
	ctx := guard.WithVisitor(context.Background(), guard.Visitor{Role: role})
	return func(run int64, log *live.Log) []string {
		var parts []string
		for _, part := range frameOf(run, log).Parts() {
			parts = append(parts, data(ctx, part))
		}
		return parts
	}
}

// lineEnds keeps a line end in a step's output from ending the message that carries it.
var lineEnds = strings.NewReplacer("\r\n", "\ndata: ", "\r", "\ndata: ", "\n", "\ndata: ")

// data is the rest of a message that holds some HTML.
func data(ctx context.Context, component templ.Component) string {
	var html strings.Builder
	_ = component.Render(ctx, &html) // only writing can fail, and a Builder never does
	return "data: " + lineEnds.Replace(html.String()) + "\n\n"
}
