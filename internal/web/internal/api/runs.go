package api

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

var errUnreviewed = refuse(http.StatusBadRequest, `"reviewed" is missing; plan first, and send the plan's "fingerprint"`)

func reviewed(o wire.RunOptions, fingerprint string) assistant.RunOptions {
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
	request, err := decode[wire.RunRequest](readUpload(c))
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
	if err := s.start(c, plan, reviewed(request.RunOptions, request.Reviewed)); err != nil || request.Draft == "" {
		return err
	}
	return s.assistant.DiscardDraft(context.WithoutCancel(ctx), request.Draft)
}

func (s server) planOf(ctx context.Context, request wire.RunRequest) (*assistant.Plan, error) {
	if (request.Draft == "") == (request.Design == "") {
		return nil, refuse(http.StatusBadRequest, `give either "draft" or "design"`)
	}
	if request.Draft == "" {
		return s.planSent(ctx, request.PlanRequest)
	}
	if request.File+request.Target != "" || request.Set != nil || request.Enclosures != nil || request.Translation != nil {
		return nil, refuse(http.StatusBadRequest, `"file", "target", "set", "enclosures" and "translation" are only for a "design"`)
	}
	d, err := s.assistant.Draft(ctx, request.Draft)
	if err != nil {
		return nil, err
	}
	return s.plan(ctx, d.Request(), request.PlanOptions)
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
	options, err := readJSON[wire.RunOptions](c)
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
	return s.start(c, plan, reviewed(options, ""))
}
