package web

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

func (s *Server) variables(c echo.Context, d *assistant.Draft) error {
	return s.showVariables(c, http.StatusOK, page.Variables{Draft: d})
}

func (s *Server) showVariables(c echo.Context, status int, v page.Variables) error {
	if designing(v.Draft) {
		return goTo(c, page.DraftPath(v.Draft.ID))
	}
	preview, err := s.assistant.Preview(c.Request().Context(), v.Draft)
	if err != nil {
		return err
	}
	v.Sketch = sketchOf(preview)
	return render(c, status, v.Page())
}

// setVariables passes on only what was changed, so that a default stays a default.
func (s *Server) setVariables(c echo.Context, d *assistant.Draft) error {
	form, typed := c.Request().PostForm, map[string]string{}
	for _, f := range d.Fields {
		id := f.Question.ID
		if value := strings.ReplaceAll(form.Get(id), "\r\n", "\n"); form.Has(id) && value != f.Value.Value {
			typed[id] = value
		}
	}
	d, faults, err := s.assistant.SetValues(c.Request().Context(), d.ID, typed)
	if err != nil {
		return err
	}
	for _, f := range d.Fields {
		id := f.Question.ID
		switch value, changed := typed[id]; {
		case faults[id] != "":
		case f.Value.Origin == "missing":
			faults[id] = "a value is needed"
		case changed && value == "" && f.Value.Origin == "design":
			faults[id] = "the design file sets this; give another value, or remove it from that file"
		}
	}
	if len(faults) > 0 {
		return s.showVariables(c, http.StatusBadRequest, page.Variables{Draft: d, Typed: typed, Faults: faults})
	}
	return goTo(c, page.DraftPath(d.ID, "review"))
}
