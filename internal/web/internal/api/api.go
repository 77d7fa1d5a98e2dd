// Package api serves the HTTP API that openapi.yaml describes. It leaves it to whoever mounts it to
// decide who may call, and to tell the assistant who does.
package api

import (
	_ "embed" // for the description
	"encoding/json"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

//go:embed openapi.yaml
var description []byte

const yamlType = "application/yaml"

type server struct{ assistant *assistant.Assistant }

// Register adds the API to a group, which should be at /api/v1. Its handlers answer errors themselves.
func Register(g *echo.Group, a *assistant.Assistant) {
	s := server{a}
	add := func(method, path string, handler echo.HandlerFunc) { g.Add(method, path, handler, serve) }

	add(http.MethodGet, "/openapi.yaml", func(c echo.Context) error { return c.Blob(http.StatusOK, yamlType, description) })
	add(http.MethodGet, "/catalog", s.catalog)
	add(http.MethodGet, "/catalog/:name", s.component)
	add(http.MethodGet, "/targets", s.targets)
	add(http.MethodPost, "/plan", s.planDesign)

	add(http.MethodGet, "/drafts", s.drafts)
	add(http.MethodPost, "/drafts", s.createDraft)
	add(http.MethodGet, "/drafts/:id", s.withDraft(showDraft))
	add(http.MethodDelete, "/drafts/:id", s.withDraft(s.discardDraft))
	add(http.MethodPost, "/drafts/:id/answer", s.withDraft(s.answer))
	add(http.MethodPost, "/drafts/:id/back", s.withDraft(s.back))
	add(http.MethodPatch, "/drafts/:id/values", s.withDraft(s.setValues))
	add(http.MethodGet, "/drafts/:id/design", s.withDraft(draftDesign))
	add(http.MethodPut, "/drafts/:id/design", s.withDraft(s.rewrite))
	add(http.MethodGet, "/drafts/:id/preview", s.withDraft(s.preview))
	add(http.MethodGet, "/drafts/:id/plan", s.withDraft(s.planDraft))

	add(http.MethodPost, "/runs", s.startRun)
	add(http.MethodGet, "/runs/:id", s.withRun(showRun))
	add(http.MethodPost, "/runs/:id/cancel", s.withRun(s.cancel))
	add(http.MethodPost, "/runs/:id/retry", s.withRun(s.retry))
	add(http.MethodGet, "/runs/:id/events", s.withRun(s.events))

	add(http.MethodGet, "/backups", s.backups)
	add(http.MethodGet, "/backups/:name", s.backupFile)
	add(http.MethodGet, "/alerts", s.alerts)
	add(http.MethodGet, "/history", s.history)
	add(http.MethodGet, "/deployments", s.deployments)
	add(http.MethodGet, "/deployments/:name", s.deployment)
	add(http.MethodDelete, "/deployments/:name", s.remove)
	add(http.MethodGet, "/deployments/:name/runs", s.runs)
	add(http.MethodPost, "/deployments/:name/plan", s.planChore)
	add(http.MethodPost, "/deployments/:name/runs", s.startChore)
	add(http.MethodGet, "/deployments/:name/operations", s.operations)
	add(http.MethodGet, "/deployments/:name/revisions", s.revisions)
	add(http.MethodGet, "/deployments/:name/logs", s.serviceLogs)
	add(http.MethodPost, "/deployments/:name/alerts/test", s.tryAlerts)
	add(http.MethodPost, "/deployments/:name/destination/list", s.scheduledBackups)
	add(http.MethodGet, "/deployments/:name/design", s.deploymentDesign)
	add(http.MethodGet, "/deployments/:name/graph", s.graph)
	add(http.MethodGet, "/deployments/:name/secrets", s.secretNames)
	add(http.MethodGet, "/deployments/:name/secrets/:variable", s.secret)

	add(echo.RouteNotFound, "/*", func(c echo.Context) error {
		return refuse(http.StatusNotFound, "the API has no %s %s; openapi.yaml lists what it has", c.Request().Method, c.Request().URL.Path)
	})
}

func serve(handler echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
		c.Response().Header().Set(echo.HeaderXContentTypeOptions, "nosniff")
		if err := handler(c); err != nil && !c.Response().Committed {
			status, failure := explain(err)
			return reply(c, status, wire.Failed(failure))
		}
		return nil
	}
}

// reply spells JSON as the command does, where Echo would escape <, > and &.
func reply[T any](c echo.Context, status int, body T) error {
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	c.Response().WriteHeader(status)
	encoder := json.NewEncoder(c.Response())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(body)
}

// listed keeps an empty list from being written as null.
func listed[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
