package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

// planChore plans the chore that the page's address names.
func (s *Server) planChore(ctx context.Context, c echo.Context) (*assistant.Plan, page.ChoreReview, error) {
	review := page.ChoreReview{Chore: page.ChoreIn(c.QueryParams())}
	status, err := s.assistant.Recorded(ctx, c.Param("name"))
	if err != nil {
		return nil, review, lookedUp(err)
	}
	review.Name = status.Name
	plan, err := s.assistant.PlanChore(ctx, review.Name, review.Chore)
	if err == nil {
		review.Plan, review.Idle = plan.Report, plan.Idle()
	}
	return plan, review, err
}

func showChore(c echo.Context, review page.ChoreReview, err error) error {
	if review.Name == "" {
		return err
	}
	var status int
	status, review.Problem = explain(err)
	return render(c, status, review.Page())
}

func (s *Server) reviewChore(c echo.Context) error {
	_, review, err := s.planChore(c.Request().Context(), c)
	return showChore(c, review, err)
}

func (s *Server) startChore(c echo.Context) error {
	plan, review, err := s.planChore(committed(c), c)
	if err != nil {
		return showChore(c, review, err)
	}
	run, err := s.startReviewed(c, plan, assistant.RunOptions{AllowDataLoss: c.FormValue("allow_data_loss") != ""})
	if err != nil {
		return showChore(c, review, err)
	}
	return goTo(c, page.RunPath(run.ID))
}
