package web

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

func (s *Server) deployment(c echo.Context) error {
	return s.showDeployment(c, page.Deployment{Checked: c.QueryParams().Has("check")})
}

func (s *Server) showDeployment(c echo.Context, d page.Deployment) (err error) {
	ctx, name, look := c.Request().Context(), c.Param("name"), s.assistant.Recorded
	if d.Checked {
		look = s.assistant.Status
	}
	if d.Status, err = look(ctx, name); err != nil {
		if wantsPart(c) { // It has been removed, and the whole page is to say so.
			c.Response().Header().Set("HX-Refresh", "true")
		}
		return lookedUp(err)
	}
	alerts, _ := s.assistant.Alerts(ctx) // the banner says why they cannot be read
	d.Alerts = slices.DeleteFunc(alerts, func(alert report.Alert) bool { return alert.Deployment != d.Status.Name })
	if d.Seen = digest(d.Alerts, d.Status); wantsPart(c) && c.QueryParam("seen") == d.Seen {
		return c.NoContent(http.StatusNoContent)
	}
	if d.History, err = s.historyOf(c, d.Status.Name, latestDeeds); err != nil {
		return err
	}
	if d.Secrets, err = s.assistant.SecretNames(ctx, name); err != nil {
		return err
	}
	if d.Upkeep, err = s.assistant.Upkeep(ctx, name); err != nil {
		return err
	}
	d.HasPolicy = s.hasPolicy(ctx, name)
	return show(c, d.Page())
}

func (s *Server) tile(c echo.Context) error {
	status, err := s.assistant.Status(c.Request().Context(), c.Param("name"))
	if err != nil {
		return lookedUp(err)
	}
	return show(c, page.Tile(status, true))
}

func (s *Server) check(c echo.Context) error {
	status, err := s.assistant.Status(c.Request().Context(), c.Param("name"))
	if err != nil {
		return lookedUp(err)
	}
	return show(c, page.Deployment{Status: status, Checked: true}.Health())
}

func (s *Server) reveal(c echo.Context) error {
	variable := c.FormValue("variable")
	value, err := s.assistant.Secret(c.Request().Context(), c.Param("name"), variable)
	if err != nil {
		return lookedUp(err)
	}
	if wantsPart(c) {
		return show(c, page.Secret(value))
	}
	return s.showDeployment(c, page.Deployment{Revealed: map[string]string{variable: value}})
}

func (s *Server) change(c echo.Context) error {
	d, err := s.assistant.Change(c.Request().Context(), c.Param("name"))
	if err != nil {
		return lookedUp(err)
	}
	return goTo(c, page.DraftPath(d.ID))
}

// revise leads to one of the pages of a new draft, which holds a deployment's design as it stands.
func (s *Server) revise(further string) echo.HandlerFunc {
	return func(c echo.Context) error { return s.draftOf(c, c.Param("name"), further) }
}

func (s *Server) draftOf(c echo.Context, name, further string) error {
	d, err := s.assistant.Revise(c.Request().Context(), name)
	if err != nil {
		return lookedUp(err)
	}
	return goTo(c, page.DraftPath(d.ID, further))
}
