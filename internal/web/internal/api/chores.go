package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
)

type choreRequest struct {
	assistant.Chore
	Reviewed string `json:"reviewed"`
	runOptions
}

// chorePlan tells a deployment that does not exist from a chore that makes no sense.
func (s server) chorePlan(c echo.Context, chore assistant.Chore) (*assistant.Plan, error) {
	if _, err := s.assistant.Recorded(c.Request().Context(), c.Param("name")); err != nil {
		return nil, lookedUp(err)
	}
	return s.assistant.PlanChore(c.Request().Context(), c.Param("name"), chore)
}

func (s server) planChore(c echo.Context) error {
	chore, err := readJSON[assistant.Chore](c)
	if err != nil {
		return err
	}
	plan, err := s.chorePlan(c, chore)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, plan.Report)
}

func (s server) startChore(c echo.Context) error {
	request, err := readJSON[choreRequest](c)
	if err != nil {
		return err
	}
	if request.Reviewed == "" {
		return errUnreviewed
	}
	plan, err := s.chorePlan(c, request.Chore)
	if err != nil {
		return err
	}
	return s.start(c, plan, request.reviewed(request.Reviewed))
}

func (s server) operations(c echo.Context) error {
	operations, err := s.assistant.Operations(c.Request().Context(), c.Param("name"), "")
	if err != nil {
		return lookedUp(err)
	}
	return reply(c, http.StatusOK, operations)
}

func (s server) backups(c echo.Context) error {
	backups, err := s.assistant.Backups(c.Request().Context(), c.QueryParam("deployment"))
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, backups)
}

func (s server) backupFile(c echo.Context) error {
	backup, err := s.assistant.Backup(c.Request().Context(), assistant.BackupSource{Backup: c.Param("name")})
	if err != nil {
		return lookedUp(err)
	}
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEOctetStream)
	return c.Attachment(backup.File, backup.Name)
}
