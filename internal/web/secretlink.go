package web

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

const secretLinkLife = 15 * time.Minute

type secretField struct{ draft, question string }

var errSpentLink = echo.NewHTTPError(http.StatusGone, "this link has been used or has expired; ask in the chat for a new one")

// SecretLink leads to a page that needs no sign-in, and takes one secret of a draft, once.
func (s *Server) SecretLink(draftID, questionID string) string {
	return s.url.JoinPath("secret", s.secrets.Issue(secretField{draftID, questionID})).String()
}

// askSecret does not spend the link, since chat clients fetch links to preview them.
func (s *Server) askSecret(c echo.Context) error {
	d, q, err := s.linkedSecret(c)
	if err != nil {
		return err
	}
	return show(c, page.SecretForm(d.Design.Name, q, "", ""))
}

func (s *Server) takeSecret(c echo.Context) error {
	d, q, err := s.linkedSecret(c)
	if err != nil {
		return err
	}
	typed := c.Request().PostForm.Get("value")
	q.Default = "" // an empty form gives no secret
	if _, err := q.Accept(typed); err != nil {
		return render(c, http.StatusBadRequest, page.SecretForm(d.Design.Name, q, typed, err.Error()))
	}
	if !s.secrets.Spend(c.Param("ticket")) {
		return errSpentLink
	}
	_, faults, err := s.assistant.SetValues(c.Request().Context(), d.ID, map[string]string{q.ID: typed})
	if err != nil {
		return err
	}
	if len(faults) > 0 { // the draft has changed meanwhile
		return errSpentLink
	}
	return show(c, page.SecretTaken())
}

func (s *Server) linkedSecret(c echo.Context) (*assistant.Draft, design.Question, error) {
	field, valid := s.secrets.Peek(c.Param("ticket"))
	if !valid {
		return nil, design.Question{}, errSpentLink
	}
	d, err := s.assistant.Draft(c.Request().Context(), field.draft)
	if err != nil {
		return nil, design.Question{}, lookedUp(err)
	}
	for _, f := range d.Fields {
		if f.Question.ID == field.question && f.Question.Kind == design.AskSecret {
			return d, f.Question, nil
		}
	}
	return nil, design.Question{}, errSpentLink
}
