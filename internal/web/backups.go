package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

func (s *Server) backups(c echo.Context) (err error) {
	ctx, view := c.Request().Context(), page.Backups{Into: c.QueryParam("into"), Folder: s.assistant.BackupFolder()}
	if view.All, err = s.assistant.Backups(ctx, ""); err != nil {
		return err
	}
	if view.Deployments, err = s.assistant.Names(ctx); err != nil {
		return err
	}
	return show(c, view.Page())
}

// chooseRestore leads from the list's form to the review.
func chooseRestore(c echo.Context) error {
	return goTo(c, page.ChorePath(c.QueryParam("into"), assistant.Chore{Do: assistant.DoRestore, Backup: c.QueryParam("backup")}))
}

func (s *Server) downloadBackup(c echo.Context) error {
	backup, err := s.assistant.DownloadBackup(c.Request().Context(), c.QueryParam("backup"))
	if err != nil {
		return lookedUp(err)
	}
	return c.Attachment(backup.File, backup.Name)
}

// redeploy offers the design that a backup was taken from, to be given another name or target.
func (s *Server) redeploy(c echo.Context) error {
	backup, err := s.assistant.Backup(c.Request().Context(), assistant.BackupSource{Backup: c.FormValue("backup")})
	if err != nil {
		return lookedUp(err)
	}
	if backup.Contents.Design == "" {
		return echo.NewHTTPError(http.StatusBadRequest, "that backup holds Lipari's own state, and no single design")
	}
	from, err := s.assistant.ParseDesign(backup.Contents.Deployment+".yaml", []byte(backup.Contents.Design))
	if from == nil { // Any lesser fault can be mended in the editor.
		return err
	}
	d, err := s.assistant.NewDraft(c.Request().Context(), assistant.DraftOptions{From: from, Finished: true})
	if err != nil {
		return err
	}
	return goTo(c, page.DraftPath(d.ID, "edit"))
}
