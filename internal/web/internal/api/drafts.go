package api

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/report"
)

// A draft is an assistant.Draft without the secrets that were typed.
type draft struct {
	ID       string           `json:"id"`
	Name     string           `json:"name"`
	Updated  time.Time        `json:"updated"`
	Question *design.Question `json:"question,omitempty"`
	Answered []answered       `json:"answered"`
	Fields   []field          `json:"fields"`
}

type answered struct {
	Question design.Question `json:"question"`
	Value    string          `json:"value"`
}

type field struct {
	Question design.Question `json:"question"`
	Value    report.Value    `json:"value"`
}

type draftRequest struct {
	Design     string `json:"design,omitempty"`
	Deployment string `json:"deployment,omitempty"`
	Finished   bool   `json:"finished,omitempty"`
}

type answerRequest struct {
	Question string `json:"question"`
	Value    string `json:"value,omitempty"`
}

func describeDraft(d *assistant.Draft) draft {
	shown := draft{ID: d.ID, Name: d.Design.Name, Updated: d.Updated, Question: d.Question, Answered: []answered{}, Fields: []field{}}
	for _, a := range d.Answered {
		shown.Answered = append(shown.Answered, answered{a.Question, a.Value})
	}
	for _, f := range d.Fields {
		shown.Fields = append(shown.Fields, field{f.Question, f.Value})
	}
	return shown
}

func (s server) withDraft(handler func(echo.Context, *assistant.Draft) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		d, err := s.assistant.Draft(c.Request().Context(), c.Param("id"))
		if err != nil {
			return lookedUp(err)
		}
		return handler(c, d)
	}
}

func showDraft(c echo.Context, d *assistant.Draft) error {
	return reply(c, http.StatusOK, describeDraft(d))
}

func (s server) drafts(c echo.Context) error {
	all, err := s.assistant.Drafts(c.Request().Context())
	if err != nil {
		return err
	}
	shown := make([]draft, len(all))
	for i, d := range all {
		shown[i] = describeDraft(d)
	}
	return reply(c, http.StatusOK, shown)
}

func (s server) createDraft(c echo.Context) error {
	request, err := readJSON[draftRequest](c)
	if err != nil {
		return err
	}
	d, err := s.newDraft(c.Request().Context(), request)
	if err != nil {
		return err
	}
	return reply(c, http.StatusCreated, describeDraft(d))
}

func (s server) newDraft(ctx context.Context, request draftRequest) (*assistant.Draft, error) {
	switch {
	case request.Design != "" && request.Deployment != "":
		return nil, refuse(http.StatusBadRequest, `give "design" or "deployment", not both`)
	case request.Deployment != "" && request.Finished:
		return s.assistant.Revise(ctx, request.Deployment)
	case request.Design == "" && request.Finished:
		return nil, refuse(http.StatusBadRequest, `"finished" needs a "design" or a "deployment"`)
	case request.Deployment != "":
		return s.assistant.Change(ctx, request.Deployment)
	case request.Design == "":
		return s.assistant.NewDraft(ctx, assistant.DraftOptions{})
	}
	from, err := s.parseDesign([]byte(request.Design))
	if err != nil {
		return nil, err
	}
	return s.assistant.NewDraft(ctx, assistant.DraftOptions{From: from, Finished: request.Finished})
}

func (s server) discardDraft(c echo.Context, d *assistant.Draft) error {
	if err := s.assistant.DiscardDraft(c.Request().Context(), d.ID); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s server) answer(c echo.Context, d *assistant.Draft) error {
	request, err := readJSON[answerRequest](c)
	if err != nil {
		return err
	}
	if d, err = s.assistant.Answer(c.Request().Context(), d.ID, request.Question, request.Value); err != nil {
		return err
	}
	return showDraft(c, d)
}

func (s server) back(c echo.Context, d *assistant.Draft) error {
	d, err := s.assistant.Back(c.Request().Context(), d.ID)
	if err != nil {
		return err
	}
	return showDraft(c, d)
}

func (s server) setValues(c echo.Context, d *assistant.Draft) error {
	values, err := readJSON[map[string]string](c)
	if err != nil {
		return err
	}
	d, faults, err := s.assistant.SetValues(c.Request().Context(), d.ID, values)
	if err != nil {
		return err
	}
	var problems diag.List
	for _, name := range slices.Sorted(maps.Keys(faults)) {
		problems.Add(diag.Position{}, name+": "+faults[name], "")
	}
	if err := problems.Err(); err != nil {
		return err
	}
	return showDraft(c, d)
}

func draftDesign(c echo.Context, d *assistant.Draft) error { return showDesign(c, d.Design) }

// showDesign keeps the comments of a design that has them.
func showDesign(c echo.Context, d *design.Design) error {
	if d.Source != nil {
		return c.Blob(http.StatusOK, yamlType, d.Source)
	}
	return c.Blob(http.StatusOK, yamlType, d.Marshal())
}

func (s server) rewrite(c echo.Context, d *assistant.Draft) error {
	edited, err := s.readDesign(c)
	if err != nil {
		return err
	}
	if d, err = s.assistant.Rewrite(c.Request().Context(), d.ID, edited); err != nil {
		return err
	}
	return showDraft(c, d)
}
