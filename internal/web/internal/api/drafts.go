package api

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

func describeDraft(d *assistant.Draft) wire.Draft {
	shown := wire.Draft{ID: d.ID, Name: d.Design.Name, Updated: d.Updated, Question: d.Question, Answered: []wire.Answered{}, Fields: []wire.Field{}}
	for _, a := range d.Answered {
		shown.Answered = append(shown.Answered, wire.Answered(a))
	}
	for _, f := range d.Fields {
		shown.Fields = append(shown.Fields, wire.Field(f))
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
	shown := make([]wire.Draft, len(all))
	for i, d := range all {
		shown[i] = describeDraft(d)
	}
	return reply(c, http.StatusOK, shown)
}

func (s server) createDraft(c echo.Context) error {
	request, err := readJSON[wire.DraftRequest](c)
	if err != nil {
		return err
	}
	d, err := s.newDraft(c.Request().Context(), request)
	if err != nil {
		return err
	}
	return reply(c, http.StatusCreated, describeDraft(d))
}

func (s server) newDraft(ctx context.Context, request wire.DraftRequest) (*assistant.Draft, error) {
	switch {
	case request.Design != "" && request.Deployment != "":
		return nil, refuse(http.StatusBadRequest, `give "design" or "deployment", not both`)
	case request.Target != "" && request.Design+request.Deployment != "":
		return nil, refuse(http.StatusBadRequest, `"target" is for a draft that starts from nothing`)
	case request.Revisit && (request.Design == "" || request.Finished):
		return nil, refuse(http.StatusBadRequest, `"revisit" needs a "design" that is not "finished"`)
	case request.Deployment != "" && request.Finished:
		return s.assistant.Revise(ctx, request.Deployment)
	case request.Design == "" && request.Finished:
		return nil, refuse(http.StatusBadRequest, `"finished" needs a "design" or a "deployment"`)
	case request.Deployment != "":
		return s.assistant.Change(ctx, request.Deployment)
	}
	options := assistant.DraftOptions{Finished: request.Finished, Revisit: request.Revisit}
	var err error
	switch {
	case request.Revisit:
		// Its author may plan it on a host that has what it reads.
		options.From, err = s.assistant.ParseDesign("", []byte(request.Design))
	case request.Design != "":
		options.From, err = s.sentDesign(wire.PlanRequest{Design: request.Design})
	case request.Target != "":
		options.From, err = &design.Design{Target: design.Target{Kind: request.Target}}, checkTarget(request.Target)
	}
	if err != nil {
		return nil, err
	}
	return s.assistant.NewDraft(ctx, options)
}

func (s server) discardDraft(c echo.Context, d *assistant.Draft) error {
	if err := s.assistant.DiscardDraft(c.Request().Context(), d.ID); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s server) answer(c echo.Context, d *assistant.Draft) error {
	request, err := readJSON[wire.AnswerRequest](c)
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
