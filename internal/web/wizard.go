package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

func (s *Server) withDraft(handle func(echo.Context, *assistant.Draft) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		d, err := s.assistant.Draft(c.Request().Context(), c.Param("id"))
		if err != nil {
			return lookedUp(err)
		}
		return handle(c, d)
	}
}

func (s *Server) newDraft(c echo.Context) error {
	var from design.Design
	if name := c.FormValue("component"); name != "" {
		if s.assistant.Catalog().Component(name) == nil {
			return noComponent(name)
		}
		from.Services = []design.Service{{Name: name, Component: name}}
	}
	// The wizard does not ask for a target while local machines are the only ones that it can find.
	from.Target.Kind = c.FormValue("target")
	if err := design.CheckTargetKind(from.Target.Kind); err != nil {
		return echo.NewHTTPError(http.StatusBadRequest, err.Error())
	}
	d, err := s.assistant.NewDraft(c.Request().Context(), assistant.DraftOptions{From: &from})
	if err != nil {
		return err
	}
	return goTo(c, page.DraftPath(d.ID))
}

// designing reports whether the next question is about the design, rather than about a value.
func designing(d *assistant.Draft) bool { return d.Question != nil && d.Fields == nil }

// wizardAt stands at an earlier question if there is one of that id, or else at the next. It is nil
// if the design has no question left.
func wizardAt(d *assistant.Draft, id string) *page.Wizard {
	for _, earlier := range d.Answered {
		if earlier.Question.ID == id {
			return &page.Wizard{Draft: d, Question: earlier.Question, Value: earlier.Value}
		}
	}
	if !designing(d) {
		return nil
	}
	return &page.Wizard{Draft: d, Question: *d.Question, Value: d.Question.Default}
}

func (s *Server) question(c echo.Context, d *assistant.Draft) error {
	w := wizardAt(d, c.QueryParam("question"))
	if w == nil {
		return goTo(c, page.DraftPath(d.ID, "variables"))
	}
	return s.ask(c, http.StatusOK, w)
}

func (s *Server) ask(c echo.Context, status int, w *page.Wizard) error {
	preview, err := s.assistant.Preview(c.Request().Context(), w.Draft)
	if err != nil {
		return err
	}
	w.Sketch = sketchOf(preview)
	if next := w.Draft.Question; next != nil && next.ID == w.Question.ID {
		w.Extra = preview.Extra
	}
	return render(c, status, w.Page())
}

func sketchOf(preview *assistant.Preview) page.Sketch {
	_, obstacle := explain(preview.Obstacle)
	return page.Sketch{Plan: preview.Plan, Obstacle: obstacle}
}

// answerIn returns the question that a form answers, and its answer.
func answerIn(c echo.Context) (question, value string) {
	form := c.Request().Form
	return form.Get("question"), strings.Join(form["value"], ",")
}

// sketch shows what a choice would come to, before it is made.
func (s *Server) sketch(c echo.Context) error {
	question, value := answerIn(c)
	preview, err := s.assistant.Suppose(c.Request().Context(), c.Param("id"), question, value)
	if err != nil {
		return lookedUp(err)
	}
	return show(c, sketchOf(preview).Part())
}

func (s *Server) answer(c echo.Context) error {
	question, value := answerIn(c)
	_, err := s.assistant.Answer(c.Request().Context(), c.Param("id"), question, value)
	if refusal, refused := errors.AsType[*assistant.Refusal](err); refused {
		return s.withDraft(func(c echo.Context, d *assistant.Draft) error {
			w := wizardAt(d, question)
			if w == nil || w.Question.ID != question { // the draft has moved on elsewhere
				return goTo(c, page.DraftPath(d.ID))
			}
			w.Value, w.Fault = value, refusal.Message
			return s.ask(c, http.StatusBadRequest, w)
		})(c)
	}
	if err != nil {
		return err
	}
	return goTo(c, page.DraftPath(c.Param("id")))
}

func (s *Server) back(c echo.Context) error {
	d, err := s.assistant.Back(c.Request().Context(), c.Param("id"))
	if err != nil {
		return lookedUp(err)
	}
	return goTo(c, page.DraftPath(d.ID))
}

func (s *Server) discard(c echo.Context) error {
	if err := s.assistant.DiscardDraft(c.Request().Context(), c.Param("id")); err != nil {
		return err
	}
	return goTo(c, "/")
}
