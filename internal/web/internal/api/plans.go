package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
)

type preview struct {
	Plan     *report.Plan            `json:"plan,omitempty"`
	Obstacle *report.Failure         `json:"obstacle,omitempty"`
	Extra    map[string]report.Money `json:"extra"`
}

// planOptions are parameters of a plan, and members of the request that runs it.
type planOptions struct {
	Rotate           []string `json:"rotate,omitempty"`
	Repack           bool     `json:"repack,omitempty"`
	UpdateComponents bool     `json:"update_components,omitempty"`
}

func (o planOptions) amend(r assistant.Request) assistant.Request {
	r.Rotate, r.Repack, r.UpdateComponents = o.Rotate, o.Repack, o.UpdateComponents
	return r
}

func (s server) planDesign(c echo.Context) error {
	d, err := s.readDesign(c)
	if err != nil {
		return err
	}
	return s.plan(c, assistant.Request{Design: d})
}

func (s server) planDraft(c echo.Context, d *assistant.Draft) error { return s.plan(c, d.Request()) }

func (s server) plan(c echo.Context, request assistant.Request) error {
	options := planOptions{Rotate: c.QueryParams()["rotate"]}
	var err error
	if options.Repack, err = truth(c, "repack"); err != nil {
		return err
	}
	if options.UpdateComponents, err = truth(c, "update_components"); err != nil {
		return err
	}
	plan, err := s.assistant.Plan(c.Request().Context(), options.amend(request))
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, plan.Report)
}

func (s server) preview(c echo.Context, d *assistant.Draft) error {
	p, err := s.assistant.Preview(c.Request().Context(), d)
	if err != nil {
		return err
	}
	shown := preview{Plan: p.Plan, Extra: p.Extra}
	if p.Obstacle != nil {
		shown.Obstacle = new(assistant.Explain(p.Obstacle))
	}
	return reply(c, http.StatusOK, shown)
}
