package web

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/web/internal/guard"
)

// viewerRoutes are all that a viewer may ask for, so a new route is the operators' until it is listed.
// Designs and drafts are left out since they may spell out a password, and with them all planning.
var viewerRoutes = []string{
	"GET /",
	"GET /*", // not found
	"POST /signout",
	"GET /alerts",
	"GET /catalog",
	"GET /catalog/:name",
	"GET /backups",
	"GET /history",
	"GET /runs/:id",
	"GET /runs/:id/stream",
	"GET /runs/:id/log",
	"GET /deployments/:name",
	"GET /deployments/:name/tile",
	"GET /deployments/:name/health",

	"GET /api/v1/*", // not found
	"GET /api/v1/openapi.yaml",
	"GET /api/v1/alerts",
	"GET /api/v1/catalog",
	"GET /api/v1/catalog/:name",
	"GET /api/v1/backups",
	"GET /api/v1/history",
	"GET /api/v1/runs/:id",
	"GET /api/v1/runs/:id/events",
	"GET /api/v1/deployments",
	"GET /api/v1/deployments/:name",
	"GET /api/v1/deployments/:name/runs",
	"GET /api/v1/deployments/:name/operations",
	"GET /api/v1/deployments/:name/revisions",
	"GET /api/v1/deployments/:name/graph",
	"GET /api/v1/deployments/:name/secrets", // their names
}

var errViewer = echo.NewHTTPError(http.StatusForbidden, "your token is a viewer's, and only an operator can do that; ask for an operator's token")

// admit is the one way in: it checks the visitor's token and role, and tells the assistant who calls.
func (s *Server) admit(frontEnd func(*http.Request) string) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return s.gate.Admit(func(c echo.Context) error {
			r := c.Request()
			visitor := guard.VisitorOf(r.Context())
			if !visitor.Operates() && !slices.Contains(viewerRoutes, r.Method+" "+c.Path()) {
				return errViewer
			}
			c.SetRequest(r.WithContext(assistant.As(r.Context(), assistant.Caller{Name: visitor.Name, FrontEnd: frontEnd(r)})))
			return next(c)
		})
	}
}

func pageClient(*http.Request) string { return "browser" }

// apiClient takes a client's word for being the command line, and for nothing else.
func apiClient(r *http.Request) string {
	if r.Header.Get("Lipari-Front-End") == "terminal" {
		return "terminal"
	}
	return "API"
}
