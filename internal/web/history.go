package web

import (
	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

// How many deeds the page of the history shows, and how many that of a deployment.
const (
	maxDeeds    = 500
	latestDeeds = 8
)

func (s *Server) history(c echo.Context) error {
	view, err := s.historyOf(c, c.QueryParam("deployment"), maxDeeds)
	if err != nil {
		return err
	}
	return show(c, view.Page())
}

func (s *Server) historyOf(c echo.Context, deployment string, limit int) (page.History, error) {
	deeds, err := s.assistant.History(c.Request().Context(), deployment, limit+1)
	return page.History{Deployment: deployment, Deeds: deeds[:min(len(deeds), limit)], More: len(deeds) > limit}, lookedUp(err)
}
