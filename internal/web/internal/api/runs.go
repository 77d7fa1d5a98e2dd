package api

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
)

type runOptions struct {
	AllowDataLoss bool   `json:"allow_data_loss,omitempty"`
	ForceRemoval  bool   `json:"force_removal,omitempty"`
	NoRollback    bool   `json:"no_rollback,omitempty"`
	Parallel      uint16 `json:"parallel,omitempty"`
}

type runRequest struct {
	Draft    string `json:"draft,omitempty"`
	Design   string `json:"design,omitempty"`
	Reviewed string `json:"reviewed"`
	planOptions
	runOptions
}

var errUnreviewed = refuse(http.StatusBadRequest, `"reviewed" is missing; plan first, and send the plan's "fingerprint"`)

func (o runOptions) reviewed(fingerprint string) assistant.RunOptions {
	return assistant.RunOptions{
		Reviewed: fingerprint, AllowDataLoss: o.AllowDataLoss, ForceRemoval: o.ForceRemoval, NoRollback: o.NoRollback, Parallel: int(o.Parallel),
	}
}

func (s server) withRun(handler func(echo.Context, report.Run) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		id, err := strconv.ParseInt(c.Param("id"), 10, 64)
		if err != nil {
			return refuse(http.StatusNotFound, "there is no run %q; a run's id is a number", c.Param("id"))
		}
		run, err := s.assistant.Run(c.Request().Context(), id)
		if err != nil {
			return lookedUp(err)
		}
		return handler(c, run)
	}
}

func showRun(c echo.Context, run report.Run) error { return reply(c, http.StatusOK, run) }

func (s server) startRun(c echo.Context) error {
	ctx := c.Request().Context()
	request, err := readJSON[runRequest](c)
	if err != nil {
		return err
	}
	plan, err := s.planOf(ctx, request)
	if err != nil {
		return err
	}
	if request.Reviewed == "" {
		return errUnreviewed
	}
	if err := s.start(c, plan, request.reviewed(request.Reviewed)); err != nil || request.Draft == "" {
		return err
	}
	return s.assistant.DiscardDraft(context.WithoutCancel(ctx), request.Draft)
}

func (s server) planOf(ctx context.Context, request runRequest) (*assistant.Plan, error) {
	if (request.Draft == "") == (request.Design == "") {
		return nil, refuse(http.StatusBadRequest, `give either "draft" or "design"`)
	}
	if request.Draft != "" {
		d, err := s.assistant.Draft(ctx, request.Draft)
		if err != nil {
			return nil, err
		}
		return s.assistant.Plan(ctx, request.amend(d.Request()))
	}
	d, err := s.parseDesign([]byte(request.Design))
	if err != nil {
		return nil, err
	}
	return s.assistant.Plan(ctx, request.amend(assistant.Request{Design: d}))
}

func (s server) start(c echo.Context, plan *assistant.Plan, options assistant.RunOptions) error {
	started, err := s.assistant.Start(c.Request().Context(), plan, options)
	if err != nil {
		return err
	}
	run, err := s.assistant.Run(c.Request().Context(), started.ID)
	if err != nil {
		return err
	}
	return reply(c, http.StatusAccepted, run)
}

func (s server) cancel(c echo.Context, run report.Run) error {
	if run.State != report.RunRunning {
		return refuse(http.StatusConflict, "cannot cancel run %d: it has ended, as %q", run.ID, run.State)
	}
	if err := s.assistant.Cancel(c.Request().Context(), run.ID); err != nil {
		return err
	}
	return reply(c, http.StatusAccepted, run)
}

func (s server) retry(c echo.Context, run report.Run) error {
	options, err := readJSON[runOptions](c)
	if err != nil {
		return err
	}
	plan, err := s.assistant.PlanRetry(c.Request().Context(), run)
	if refused, ok := errors.AsType[*assistant.Refusal](err); ok {
		return &refusal{http.StatusConflict, refused.Message}
	}
	if err != nil {
		return err
	}
	return s.start(c, plan, options.reviewed(""))
}
