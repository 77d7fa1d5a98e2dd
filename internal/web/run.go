package web

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/internal/live"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

// maxLines bounds the output on a page. The download has it all.
const maxLines = 2000

func (s *Server) withRun(handle func(echo.Context, report.Run) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		id, err := strconv.ParseInt(c.Param("id"), 10, 64)
		if err != nil {
			return echo.ErrNotFound
		}
		run, err := s.assistant.Run(c.Request().Context(), id)
		if err != nil {
			return lookedUp(err)
		}
		return handle(c, run)
	}
}

// readLog returns the log so far. That of a run that is over always has an ending.
func (s *Server) readLog(ctx context.Context, run report.Run) (*live.Log, error) {
	log := &live.Log{}
	if run.State == report.RunRunning {
		events, err := s.assistant.Events(ctx, run.ID, 0)
		log.Add(events...)
		return log, err
	}
	for e, err := range s.assistant.Follow(ctx, run.ID, 0) {
		if err != nil {
			return nil, err
		}
		log.Add(e)
	}
	return log, nil
}

func (s *Server) run(c echo.Context, run report.Run) error {
	log, err := s.readLog(c.Request().Context(), run)
	if err != nil {
		return err
	}
	view := page.Run{Frame: frameOf(run.ID, log), Record: run, Seq: live.LastSeq(log.Events)}
	if log.Run.Over() {
		rewind(&view, log, c.QueryParam("moment"))
	}
	step, _ := strconv.Atoi(c.QueryParam("step")) // with none, the whole run
	view.Output = outputOf(view.Frame, step)
	return show(c, view.Page())
}

func frameOf(run int64, log *live.Log) page.Frame {
	return page.Frame{ID: run, Run: &log.Run, Events: log.Events, Now: time.Now()}
}

// rewind takes the view of a finished run back to a moment, if one is given.
func rewind(view *page.Run, log *live.Log, moment string) {
	moments := log.Moments()
	view.LastMoment = len(moments) - 1
	view.Moment = view.LastMoment
	if at, err := strconv.Atoi(moment); err == nil && at >= 0 && at < view.LastMoment {
		var then live.Log
		then.Add(log.Events[:moments[at]]...)
		view.Moment, view.Frame = at, frameOf(view.ID, &then)
		view.Now, view.Whole = log.Events[moments[at]-1].Time, max(log.Run.Elapsed(view.Now), time.Millisecond)
	}
}

func outputOf(f page.Frame, step int) page.Output {
	output := page.Output{Step: f.Run.Step(step)}
	if output.Step == nil {
		step = 0
	}
	for _, e := range f.Events {
		if live.Tells(f.Run.Plan.Steps, e, step) {
			output.Events = append(output.Events, e)
		}
	}
	output.Earlier = max(len(output.Events)-maxLines, 0)
	output.Events = output.Events[output.Earlier:]
	return output
}

func (s *Server) downloadLog(c echo.Context, run report.Run) error {
	log, err := s.readLog(c.Request().Context(), run)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, e := range log.Events {
		fmt.Fprintf(&text, "%s\t%s\t%s\n", e.Time.Format(time.RFC3339), e.Machine, page.LineText(e))
	}
	return download(c, fmt.Sprintf("%s-run-%d.log", run.Deployment, run.ID), echo.MIMETextPlainCharsetUTF8, text.String())
}

func (s *Server) cancel(c echo.Context, run report.Run) error {
	if run.State == report.RunRunning {
		if err := s.assistant.Cancel(c.Request().Context(), run.ID); err != nil {
			return err
		}
	}
	return goTo(c, page.RunPath(run.ID))
}

// retry carries on at once if that asks for no more than the run was allowed. Anything else is reviewed.
func (s *Server) retry(c echo.Context, run report.Run) error {
	if run.Removal {
		return goTo(c, page.DeploymentPath(run.Deployment, "remove"))
	}
	if run.Errand != "" {
		return goTo(c, page.DeploymentPath(run.Deployment))
	}
	ctx := committed(c)
	plan, err := s.assistant.PlanRetry(ctx, run)
	if err != nil || len(plan.Report.DataLoss) > 0 {
		return s.draftOf(c, run.Deployment, "review")
	}
	next, err := s.assistant.Start(ctx, plan, assistant.RunOptions{})
	if err != nil {
		return err
	}
	return goTo(c, page.RunPath(next.ID))
}
