package api

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

// checkExists tells a deployment that does not exist from a request that makes no sense.
func (s server) checkExists(c echo.Context) error {
	_, err := s.assistant.MachineNames(c.Request().Context(), c.Param("name"))
	return lookedUp(err)
}

// chorePlan also returns the revision that a rollback goes back to.
func (s server) chorePlan(c echo.Context, chore wire.Chore) (plan *assistant.Plan, revision int, err error) {
	if err := errors.Join(s.checkExists(c), checkChore(chore)); err != nil {
		return nil, 0, err
	}
	switch ctx, name := c.Request().Context(), c.Param("name"); {
	case chore.Do == wire.DoDown:
		plan, err = s.assistant.PlanRemoval(ctx, name)
	case chore.Do == wire.DoRollback:
		plan, revision, err = s.assistant.PlanReturn(ctx, name, chore.Service, chore.To)
	case chore.Reboot:
		plan, err = s.assistant.PlanUpgrade(ctx, assistant.UpgradeRequest{Deployment: name, Reboot: true})
	case chore.Now:
		plan, err = s.assistant.PlanScheduledBackup(ctx, name)
	case len(chore.Services) > 0:
		plan, err = s.assistant.PlanRestore(ctx, assistant.RestoreRequest{
			Deployment: name, BackupSource: assistant.BackupSource{Backup: chore.Backup}, Services: chore.Services,
		})
	default:
		plan, err = s.assistant.PlanChore(ctx, name, chore.Chore)
	}
	if err == nil && chore.NoBackup {
		plan = plan.WithoutBackup()
	}
	return plan, revision, err
}

// checkChore refuses a member of another chore, which would otherwise be ignored.
func checkChore(c wire.Chore) error {
	for _, member := range []struct {
		name    string
		given   bool
		allowed []string
	}{
		{"reboot", c.Reboot, []string{assistant.DoUpgrade}},
		{"to", c.To != 0, []string{wire.DoRollback}},
		{"now", c.Now, []string{assistant.DoBackup}},
		{"services", len(c.Services) > 0, []string{assistant.DoRestore}},
		{"backup", c.Backup != "", []string{assistant.DoRestore}},
		{"secrets", len(c.Secrets) > 0, []string{assistant.DoRotate}},
		{"service", c.Service != "", []string{assistant.DoRun, wire.DoRollback}},
		{"operation", c.Operation != "", []string{assistant.DoRun}},
		{"instance", c.Instance != "", []string{assistant.DoRun}},
	} {
		if member.given && !slices.Contains(member.allowed, c.Do) {
			return refuse(http.StatusBadRequest, "%q is for %s, and no other chore takes it", member.name, strings.Join(member.allowed, " and "))
		}
	}
	return nil
}

func (s server) planChore(c echo.Context) error {
	chore, err := readJSON[wire.Chore](c)
	if err != nil {
		return err
	}
	plan, revision, err := s.chorePlan(c, chore)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wire.PlanReply{Plan: *plan.Report, Missing: plan.Missing, Revision: revision})
}

func (s server) startChore(c echo.Context) error {
	request, err := readJSON[wire.ChoreRequest](c)
	if err != nil {
		return err
	}
	if request.Reviewed == "" {
		return errUnreviewed
	}
	plan, _, err := s.chorePlan(c, request.Chore)
	if err != nil {
		return err
	}
	return s.start(c, plan, reviewed(request.RunOptions, request.Reviewed))
}

func (s server) operations(c echo.Context) error {
	operations, err := s.assistant.Operations(c.Request().Context(), c.Param("name"), c.QueryParam("service"))
	if err != nil {
		return lookedUp(err)
	}
	return reply(c, http.StatusOK, listed(operations))
}

func (s server) revisions(c echo.Context) error {
	revisions, err := s.assistant.Revisions(c.Request().Context(), c.Param("name"), c.QueryParam("service"))
	if err != nil {
		return lookedUp(err)
	}
	return reply(c, http.StatusOK, revisions)
}

// scheduledBackups is not a GET, since the machine that reads the destination may first install restic.
func (s server) scheduledBackups(c echo.Context) error {
	backups, err := s.assistant.ScheduledBackups(c.Request().Context(), c.Param("name"), assistant.BackupSource{})
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, backups)
}

func (s server) backups(c echo.Context) error {
	backups, err := s.assistant.Backups(c.Request().Context(), c.QueryParam("deployment"))
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, backups)
}

func (s server) backupFile(c echo.Context) error {
	backup, err := s.assistant.DownloadBackup(c.Request().Context(), c.Param("name"))
	if err != nil {
		return lookedUp(err)
	}
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEOctetStream)
	return c.Attachment(backup.File, backup.Name)
}
