package web

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

// alerts answers the banner of a page with the deployments that are in trouble, and those that have
// recovered since the page was opened.
func (s *Server) alerts(c echo.Context) error {
	all, err := s.assistant.Alerts(c.Request().Context())
	if err != nil {
		return err
	}
	var banner page.Banner
	if banner.Opened, err = strconv.ParseInt(c.QueryParam("opened"), 10, 64); err != nil {
		banner.Opened = lastAlert(all)
	}
	met := map[string]bool{}
	for _, alert := range slices.Backward(all) {
		if !met[alert.Deployment] && (alert.Open || alert.Seq > banner.Opened) {
			banner.Alerts = append(banner.Alerts, alert)
		}
		met[alert.Deployment] = true
	}
	if c.QueryParams().Has("opened") && c.QueryParam("shown") == banner.Shown() {
		return c.NoContent(http.StatusNoContent)
	}
	return show(c, banner.Part())
}

func lastAlert(all []report.Alert) int64 {
	if len(all) == 0 {
		return 0
	}
	return all[len(all)-1].Seq
}
