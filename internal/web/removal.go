package web

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

func (s *Server) planRemoval(c echo.Context) (*assistant.Plan, page.Removal, error) {
	plan, err := s.assistant.PlanRemoval(c.Request().Context(), c.Param("name"))
	if err != nil {
		return nil, page.Removal{}, lookedUp(err)
	}
	runs, err := s.assistant.Runs(c.Request().Context(), c.Param("name"))
	stuck := len(runs) > 0 && runs[len(runs)-1].Removal && runs[len(runs)-1].State == report.RunFailed
	return plan, page.Removal{Plan: plan.Report, Stuck: stuck}, err
}

func (s *Server) offerRemoval(c echo.Context) error {
	_, removal, err := s.planRemoval(c)
	if err != nil {
		return err
	}
	return show(c, removal.Page())
}

func (s *Server) remove(c echo.Context) error {
	plan, removal, err := s.planRemoval(c)
	if err != nil {
		return err
	}
	if removal.Typed = c.FormValue("confirm"); strings.TrimSpace(removal.Typed) != plan.Report.Name {
		removal.Fault = "that is not the deployment's name, so nothing was removed"
		return render(c, http.StatusBadRequest, removal.Page())
	}
	run, err := s.startReviewed(c, plan, assistant.RunOptions{ForceRemoval: c.FormValue("force") != ""})
	if status, problem := explain(err); problem != nil {
		removal.Problem = problem
		return render(c, status, removal.Page())
	}
	return goTo(c, page.RunPath(run.ID))
}
