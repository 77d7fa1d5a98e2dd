package web

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

func (s *Server) review(c echo.Context, d *assistant.Draft) error {
	if d.Question != nil {
		return goTo(c, page.DraftPath(d.ID))
	}
	plan, err := s.assistant.Plan(c.Request().Context(), requestOf(c, d))
	if err == nil {
		err = s.assistant.CheckTarget(c.Request().Context(), plan)
	}
	return s.showReview(c, d, plan, err)
}

func proposalsIn(c echo.Context) page.Proposals {
	return page.Proposals{Repack: c.QueryParam("repack") != "", UpdateComponents: c.QueryParam("update_components") != ""}
}

func requestOf(c echo.Context, d *assistant.Draft) assistant.Request {
	r, taken := d.Request(), proposalsIn(c)
	r.Repack, r.UpdateComponents = taken.Repack, taken.UpdateComponents
	return r
}

func (s *Server) showReview(c echo.Context, d *assistant.Draft, plan *assistant.Plan, err error) error {
	status, problem := explain(err)
	linkToPolicy(problem, d, err)
	review := page.Review{Draft: d, Design: designText(d.Design), Problem: problem, Taken: proposalsIn(c)}
	if plan != nil {
		review.Plan, review.Idle = plan.Report, plan.Idle()
	}
	if recorded, err := s.assistant.Recorded(c.Request().Context(), d.Design.Name); err == nil && problem == nil && recorded.State == report.Changing {
		review.Holder = recorded.LastRun
	}
	return render(c, status, review.Page())
}

func (s *Server) reasons(c echo.Context, d *assistant.Draft) error {
	reasons, err := s.assistant.Reasons(c.Request().Context(), d.Design)
	if _, problem := explain(err); problem != nil {
		return show(c, page.Explanation(problem))
	}
	return show(c, page.Reasons(reasons))
}

func (s *Server) start(c echo.Context, d *assistant.Draft) error {
	if d.Question != nil {
		return goTo(c, page.DraftPath(d.ID))
	}
	ctx := committed(c)
	plan, err := s.assistant.Plan(ctx, requestOf(c, d))
	if err != nil {
		return s.showReview(c, d, nil, err)
	}
	run, err := s.startReviewed(c, plan, assistant.RunOptions{AllowDataLoss: c.FormValue("allow_data_loss") != ""})
	if err != nil {
		return s.showReview(c, d, plan, err)
	}
	// The run matters more than a draft that stays behind, which the home page offers to discard.
	_ = s.assistant.DiscardDraft(ctx, d.ID)
	return goTo(c, page.RunPath(run.ID))
}

// startReviewed starts a plan only if it is the one that the form's page showed.
func (s *Server) startReviewed(c echo.Context, plan *assistant.Plan, options assistant.RunOptions) (*assistant.Run, error) {
	if options.Reviewed = c.FormValue("reviewed"); options.Reviewed == "" {
		return nil, echo.NewHTTPError(http.StatusBadRequest, "the form does not say which plan was reviewed, so nothing was started")
	}
	return s.assistant.Start(committed(c), plan, options)
}

// committed is the context of work that was agreed to, and so goes on if the browser is closed.
func committed(c echo.Context) context.Context { return context.WithoutCancel(c.Request().Context()) }
