package api

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

// maxTimeLimit keeps one caller from holding a shared controller's processor for long.
const maxTimeLimit = 5 * time.Minute

type preview struct {
	Plan     *report.Plan            `json:"plan,omitempty"`
	Obstacle *report.Failure         `json:"obstacle,omitempty"`
	Extra    map[string]report.Money `json:"extra"`
}

func (s server) planDesign(c echo.Context) error {
	request, err := readPlanRequest(c)
	if err != nil {
		return err
	}
	plan, err := s.planSent(c.Request().Context(), request)
	return showPlan(c, plan, err)
}

// readPlanRequest takes an object that has a "design", or else a bare design file, which may be JSON too.
func readPlanRequest(c echo.Context) (request wire.PlanRequest, err error) {
	body, err := readUpload(c)
	if err != nil {
		return request, err
	}
	var wrapper struct{ Design *string }
	switch wrapped := json.Unmarshal(body, &wrapper) == nil && wrapper.Design != nil; {
	case wrapped && c.QueryString() != "":
		return request, refuse(http.StatusBadRequest, `beside "design", give the parameters as members`)
	case wrapped:
		return decode[wire.PlanRequest](body, nil)
	case len(body) > design.MaxFileSize:
		return request, tooLarge(design.MaxFileSize)
	}
	request.Design = string(body)
	request.PlanOptions, err = planParameters(c)
	return request, err
}

func planParameters(c echo.Context) (options wire.PlanOptions, err error) {
	options.Rotate = c.QueryParams()["rotate"]
	if options.Repack, err = truth(c, "repack"); err == nil {
		options.UpdateComponents, err = truth(c, "update_components")
	}
	return options, err
}

func (s server) planDraft(c echo.Context, d *assistant.Draft) error {
	options, err := planParameters(c)
	if err != nil {
		return err
	}
	plan, err := s.plan(c.Request().Context(), d.Request(), options)
	return showPlan(c, plan, err)
}

func showPlan(c echo.Context, plan *assistant.Plan, err error) error {
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wire.PlanReply{Plan: *plan.Report, Missing: plan.Missing})
}

func (s server) planSent(ctx context.Context, request wire.PlanRequest) (*assistant.Plan, error) {
	d, err := s.sentDesign(request)
	if err != nil {
		return nil, err
	}
	if d.Enclosures != nil {
		// The plan has its values. A rollback plans the same design again, and must get the old ones.
		defer func() { *d.Enclosures = design.Enclosures{} }()
	}
	return s.plan(ctx, assistant.Request{Design: d, Answers: request.Set}, request.PlanOptions)
}

func (s server) plan(ctx context.Context, r assistant.Request, o wire.PlanOptions) (plan *assistant.Plan, err error) {
	r.Rotate, r.Repack, r.UpdateComponents, r.Why = o.Rotate, o.Repack, o.UpdateComponents, o.Why
	if o.TimeLimit != "" {
		if r.TimeLimit, err = time.ParseDuration(o.TimeLimit); err != nil || r.TimeLimit <= 0 || r.TimeLimit > maxTimeLimit {
			return nil, refuse(http.StatusBadRequest, "the time limit cannot be %q on a server; give one such as 30s, up to 5m", o.TimeLimit)
		}
	}
	if plan, err = s.assistant.Plan(ctx, r); err == nil && o.NoBackup {
		plan = plan.WithoutBackup()
	}
	return plan, err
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
