package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/web/internal/api"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

// headings gives each kind of failure its status and its title.
var headings = map[string]struct {
	status int
	title  string
}{
	"usage":           {http.StatusBadRequest, "That cannot be done"},
	"input":           {http.StatusBadRequest, "The design cannot be used as it is"},
	"no-placement":    {http.StatusUnprocessableEntity, "There is no placement"},
	"undecided":       {http.StatusUnprocessableEntity, "No placement was found in time"},
	"policy":          {http.StatusUnprocessableEntity, "The policy is not verified"},
	"unusable-target": {http.StatusUnprocessableEntity, "The target cannot be used"},
	"data-loss":       {http.StatusConflict, "Losing data needs your consent"},
	"protected":       {http.StatusConflict, "This deployment is protected"},
	"busy":            {http.StatusConflict, "Another run is under way"},
	"stale":           {http.StatusConflict, "The plan has changed since you reviewed it"},
}

// explain returns 200 and no problem for no error.
func explain(err error) (int, *page.Problem) {
	if err == nil {
		return http.StatusOK, nil
	}
	if refused, ok := errors.AsType[*echo.HTTPError](err); ok {
		p := &page.Problem{Title: http.StatusText(refused.Code), Message: fmt.Sprint(refused.Message)}
		if refused == echo.ErrNotFound {
			p.Message = "there is no page at this address"
		}
		return refused.Code, p
	}
	f := assistant.Explain(err)
	heading := headings[f.Code]
	p := &page.Problem{Title: cmp.Or(heading.title, "That did not work"), Message: f.Message, Causes: f.Causes, Remedies: f.Advice}
	switch f.Code {
	case "input":
		p.Message = ""
		for _, problem := range f.Problems {
			p.Causes = append(p.Causes, problem.String())
		}
	case "no-placement":
		p.Message = "These cannot all hold:"
	case "stale":
		p.Message = "Nothing was started. This page now shows the new plan."
	}
	if busy, ok := errors.AsType[*assistant.Busy](err); ok && busy.Run.ID != 0 {
		p.Link, p.LinkText = page.RunPath(busy.Run.ID), "Watch that run"
	}
	return cmp.Or(heading.status, http.StatusInternalServerError), p
}

// lookedUp takes the error of a call that the assistant refuses only if there is no such thing.
func lookedUp(err error) error {
	if unknown, ok := errors.AsType[*assistant.Refusal](err); ok {
		return echo.NewHTTPError(http.StatusNotFound, unknown.Message)
	}
	return err
}

func showError(err error, c echo.Context) {
	status, problem := explain(err)
	r := c.Request()
	if status == http.StatusUnauthorized {
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, `Bearer realm="Lipari"`)
	}
	// If the answer cannot be written, there is nobody left to tell.
	switch {
	case c.Response().Committed:
	case strings.HasPrefix(r.URL.Path, apiPrefix):
		_ = api.Refuse(c, status, problem.Message)
	case wantsPart(c):
		_ = c.String(status, cmp.Or(problem.Message, problem.Title))
	case status == http.StatusUnauthorized && r.Method == http.MethodGet:
		_ = render(c, status, page.SignIn(r.URL.RequestURI(), ""))
	case status == http.StatusUnauthorized:
		_ = render(c, status, page.SignIn("/", ""))
	default:
		_ = render(c, status, page.Failure(problem))
	}
}
