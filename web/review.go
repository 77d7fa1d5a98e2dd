package web

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/web/internal/page"
)

func (s *Server) review(c echo.Context, d *assistant.Draft) error {
	if d.Question != nil {
		return goTo(c, page.DraftPath(d.ID))
	}
	plan, err := s.assistant.Plan(c.Request().Context(), d.Request())
	if err == nil {
		err = s.assistant.CheckTarget(c.Request().Context(), plan)
	}
	return showReview(c, d, plan, err)
}

func showReview(c echo.Context, d *assistant.Draft, plan *assistant.Plan, err error) error {
	status, problem := explain(err)
	review := page.Review{Draft: d, Design: designText(d.Design), Problem: problem}
	if plan != nil {
		review.Plan = plan.Report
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
	plan, err := s.assistant.Plan(ctx, d.Request())
	if err != nil {
		return showReview(c, d, nil, err)
	}
	run, err := s.startReviewed(c, plan, assistant.RunOptions{AllowDataLoss: c.FormValue("allow_data_loss") != ""})
	if err != nil {
		return showReview(c, d, plan, err)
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
