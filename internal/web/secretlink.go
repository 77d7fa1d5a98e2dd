package web

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/web/internal/guard"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

const secretLinkLife = 15 * time.Minute

// A secretField is what a secret link grants. It is a stored format.
type secretField struct {
	Draft    string `json:"draft"`
	Question string `json:"question"`
}

var errSpentLink = echo.NewHTTPError(http.StatusGone, "this link has been used or has expired; ask in the chat for a new one")

// SecretLink leads to a page that needs no sign-in, and takes one secret of a draft, once. It is
// empty if the store cannot keep it.
func (s *Server) SecretLink(draftID, questionID string) string {
	key, err := s.secrets.Issue(context.Background(), secretField{draftID, questionID})
	if err != nil {
		return ""
	}
	return s.url.JoinPath("secret", key).String()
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
	if field, err := s.secrets.Spend(c.Request().Context(), c.Param("ticket")); field == nil || err != nil {
		return cmp.Or[error](guard.Unchecked(err), errSpentLink)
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
	field, err := s.secrets.Peek(c.Request().Context(), c.Param("ticket"))
	if field == nil || err != nil {
		return nil, design.Question{}, cmp.Or[error](guard.Unchecked(err), errSpentLink)
	}
	d, err := s.assistant.Draft(c.Request().Context(), field.Draft)
	if err != nil {
		return nil, design.Question{}, lookedUp(err)
	}
	for _, f := range d.Fields {
		if f.Question.ID == field.Question && f.Question.Kind == design.AskSecret {
			return d, f.Question, nil
		}
	}
	return nil, design.Question{}, errSpentLink
}
