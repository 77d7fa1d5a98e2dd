package web

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

func designText(d *design.Design) string {
	if d.Source != nil {
		return string(d.Source)
	}
	return string(d.Marshal())
}

func downloadDesign(c echo.Context, d *design.Design) error {
	return download(c, d.Name+".yaml", "application/yaml", designText(d))
}

func downloadDraft(c echo.Context, d *assistant.Draft) error { return downloadDesign(c, d.Design) }

func (s *Server) downloadDeployment(c echo.Context) error {
	last, err := s.assistant.Design(c.Request().Context(), c.Param("name"))
	if err != nil {
		return lookedUp(err)
	}
	return downloadDesign(c, last.Design)
}

func offerUpload(c echo.Context) error { return show(c, page.Editor{}.Page()) }

func offerEdit(c echo.Context, d *assistant.Draft) error {
	return show(c, page.Editor{Draft: d.ID, File: d.Design.Name + ".yaml", Text: designText(d.Design)}.Page())
}

func (s *Server) upload(c echo.Context) error {
	return s.receive(c, page.Editor{}, nil, func(d *design.Design) (*assistant.Draft, error) {
		return s.assistant.NewDraft(c.Request().Context(), assistant.DraftOptions{From: d, Finished: true})
	})
}

func (s *Server) edit(c echo.Context, draft *assistant.Draft) error {
	return s.receive(c, page.Editor{Draft: draft.ID}, draft.Design.Bundle, func(d *design.Design) (*assistant.Draft, error) {
		return s.assistant.Rewrite(c.Request().Context(), draft.ID, d)
	})
}

// receive keeps the design that a form holds, or hands it back with its faults.
func (s *Server) receive(c echo.Context, editor page.Editor, bundle *design.Bundle, keep func(*design.Design) (*assistant.Draft, error)) error {
	d, err := s.readDesign(c, &editor, bundle)
	if err != nil {
		status, problem := explain(err)
		editor.Problem = problem
		return render(c, status, editor.Page())
	}
	draft, err := keep(d)
	if err != nil {
		return err
	}
	return goTo(c, page.DraftPath(draft.ID, "review"))
}

// readDesign prefers a file to the text, and leaves in the editor what it read. An edited
// design keeps the bundle that it had.
func (s *Server) readDesign(c echo.Context, editor *page.Editor, bundle *design.Bundle) (*design.Design, error) {
	editor.File, editor.Text = cmp.Or(c.FormValue("name"), "design.yaml"), c.FormValue("design")
	if file, header, err := c.Request().FormFile("file"); err == nil {
		defer file.Close()
		data, err := io.ReadAll(file)
		if err == nil && assistant.IsTOSCA(data) && bytes.ContainsRune(data, 0) { // an archive, which the editor cannot hold
			return s.checkDesign(c, header.Filename, data, nil)
		}
		if err == nil {
			data, err = yamlfile.Decode(header.Filename, data)
		}
		if err != nil {
			return nil, err
		}
		editor.File, editor.Text = header.Filename, string(data)
	}
	if strings.TrimSpace(editor.Text) == "" {
		return nil, echo.NewHTTPError(http.StatusBadRequest, "the design is empty; choose a file, or write one")
	}
	return s.checkDesign(c, editor.File, []byte(editor.Text), bundle)
}

func (s *Server) checkDesign(c echo.Context, name string, data []byte, bundle *design.Bundle) (*design.Design, error) {
	d, err := s.assistant.ParseDesign(name, data)
	if err != nil {
		return nil, err
	}
	d.Bundle = cmp.Or(d.Bundle, bundle)
	// Only planning finds every fault in the text. Other obstacles are for the review to show.
	_, err = s.assistant.Plan(c.Request().Context(), assistant.Request{Design: d})
	if faults, found := errors.AsType[diag.List](err); found {
		return nil, faults
	}
	return d, nil
}
