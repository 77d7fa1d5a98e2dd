package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/picture"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

func (s server) deployments(c echo.Context) error {
	recorded, err := truth(c, "recorded")
	if err != nil {
		return err
	}
	var all []*report.Status
	if recorded {
		all, err = s.allRecorded(c.Request().Context())
	} else {
		all, err = s.assistant.Statuses(c.Request().Context())
	}
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, all)
}

func (s server) allRecorded(ctx context.Context) ([]*report.Status, error) {
	names, err := s.assistant.Names(ctx)
	all := make([]*report.Status, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		all[i], err = s.assistant.Recorded(ctx, names[i])
	}
	return all, err
}

func (s server) targets(c echo.Context) error {
	return reply(c, http.StatusOK, s.assistant.Doctor(c.Request().Context()))
}

func (s server) tryAlerts(c echo.Context) error {
	if err := s.checkExists(c); err != nil {
		return err
	}
	deliveries, err := s.assistant.TryAlerts(c.Request().Context(), c.Param("name"))
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, listed(deliveries))
}

func (s server) alerts(c echo.Context) error {
	after, err := wholeNumber("after", c.QueryParam("after"))
	if err != nil {
		return err
	}
	all, err := s.assistant.Alerts(c.Request().Context())
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, listed(slices.DeleteFunc(all, func(alert report.Alert) bool { return alert.Seq <= after })))
}

func (s server) deployment(c echo.Context) error {
	look := s.assistant.Status
	if recorded, err := truth(c, "recorded"); err != nil {
		return err
	} else if recorded {
		look = s.assistant.Recorded
	}
	status, err := look(c.Request().Context(), c.Param("name"))
	if err != nil {
		return lookedUp(err)
	}
	return reply(c, http.StatusOK, status)
}

func (s server) runs(c echo.Context) error {
	runs, err := s.assistant.Runs(c.Request().Context(), c.Param("name"))
	if err != nil {
		return lookedUp(err)
	}
	return reply(c, http.StatusOK, listed(runs))
}

func (s server) deploymentDesign(c echo.Context) error {
	request, err := s.assistant.Design(c.Request().Context(), c.Param("name"))
	if err != nil {
		return lookedUp(err)
	}
	return showDesign(c, request.Design)
}

var graphFormats = map[string]struct {
	contentType string
	draw        func(picture.Input) []byte
}{
	"svg": {"image/svg+xml", picture.Standalone},
	"dot": {"text/vnd.graphviz; charset=utf-8", picture.DOT},
}

func (s server) graph(c echo.Context) error {
	format, known := graphFormats[cmp.Or(c.QueryParam("format"), "svg")]
	if !known {
		return refuse(http.StatusBadRequest, "there is no format %q; use svg or dot", c.QueryParam("format"))
	}
	status, err := s.assistant.Status(c.Request().Context(), c.Param("name"))
	if err != nil {
		return lookedUp(err)
	}
	// The file carries its style sheet, which the pages' policy would block.
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, "default-src 'none'; style-src 'unsafe-inline'; sandbox")
	return c.Blob(http.StatusOK, format.contentType, format.draw(picture.FromStatus(status)))
}

func (s server) secretNames(c echo.Context) error {
	names, err := s.assistant.SecretNames(c.Request().Context(), c.Param("name"))
	if err != nil {
		return lookedUp(err)
	}
	return reply(c, http.StatusOK, listed(names))
}

func (s server) secret(c echo.Context) error {
	value, err := s.assistant.Secret(c.Request().Context(), c.Param("name"), c.Param("variable"))
	if err != nil {
		return lookedUp(err)
	}
	return reply(c, http.StatusOK, wire.Secret{Name: c.Param("variable"), Value: value})
}

func (s server) remove(c echo.Context) error {
	plan, err := s.assistant.PlanRemoval(c.Request().Context(), c.Param("name"))
	if err != nil {
		return lookedUp(err)
	}
	if name := plan.Report.Name; !strings.EqualFold(c.QueryParam("confirm"), name) {
		return refuse(http.StatusBadRequest, "removing %s destroys its machines and their data; to go on, add ?confirm=%[1]s", name)
	}
	force, err := truth(c, "force_removal")
	if err != nil {
		return err
	}
	return s.start(c, plan, assistant.RunOptions{ForceRemoval: force})
}
