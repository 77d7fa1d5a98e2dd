package web

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/internal/guard"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

func (s *Server) home(c echo.Context) error {
	ctx := c.Request().Context()
	deployments, err := s.deployments(ctx)
	if err != nil {
		return err
	}
	alerts, _ := s.assistant.Alerts(ctx) // the banner says why they cannot be read
	home := page.Home{Deployments: deployments, Seen: digest(alerts, deployments...), Catalog: page.Catalog{All: s.assistant.Catalog()}}
	if wantsPart(c) && c.QueryParam("seen") == home.Seen {
		return c.NoContent(http.StatusNoContent)
	}
	if guard.VisitorOf(ctx).Operates() {
		if home.Drafts, err = s.assistant.Drafts(ctx); err != nil {
			return err
		}
	}
	return show(c, home.Page())
}

// deployments lists one that cannot be read as failed, so that it does not hide the rest.
func (s *Server) deployments(ctx context.Context) ([]*report.Status, error) {
	names, err := s.assistant.Names(ctx)
	statuses := make([]*report.Status, len(names))
	for i, name := range names {
		status, unreadable := s.assistant.Recorded(ctx, name)
		if unreadable != nil {
			status = &report.Status{Name: name, State: report.Failed}
		}
		statuses[i] = status
	}
	return statuses, err
}

// digest changes whenever a run of one of the deployments starts or ends, and with each alert.
func digest(alerts []report.Alert, deployments ...*report.Status) string {
	runs := fmt.Appendln(nil, lastAlert(alerts))
	for _, d := range deployments {
		if d.LastRun != nil {
			runs = fmt.Appendln(runs, d.LastRun.ID, d.LastRun.State)
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(runs))
}

func (s *Server) catalog(c echo.Context) error {
	return show(c, page.Catalog{All: s.assistant.Catalog(), Query: c.QueryParam("q")}.Page())
}

func (s *Server) component(c echo.Context) error {
	component := s.assistant.Catalog().Component(c.Param("name"))
	if component == nil {
		return noComponent(c.Param("name"))
	}
	return show(c, page.Component(s.assistant.Catalog(), component))
}

func noComponent(name string) error {
	return echo.NewHTTPError(http.StatusNotFound, fmt.Sprintf("the catalog has no component %q", name))
}
