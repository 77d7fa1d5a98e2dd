package web

import (
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/web/internal/page"
)

// SignInLink signs a browser in for as long as the server lasts. It holds the token only if the server
// made that up.
func (s *Server) SignInLink() string { return s.signInWith(s.linkKey) }

// OneTimeLink signs in one browser, within two minutes. If the store cannot keep its key it leads to
// the form, where signing in says why.
func (s *Server) OneTimeLink() string {
	key, err := s.gate.OneTimeKey(context.Background())
	if err != nil {
		return s.signInWith("")
	}
	return s.signInWith(key)
}

func (s *Server) signInWith(key string) string {
	return s.url.JoinPath("signin").String() + "?token=" + key
}

// ownPath matches no path that a browser would take for another site's.
var ownPath = lazy.Regexp(`^/[a-z][\w/.%?=&+-]*$`)

func (s *Server) signIn(c echo.Context) error {
	next, token := c.FormValue("next"), strings.TrimSpace(c.FormValue("token"))
	if !ownPath().MatchString(next) {
		next = "/"
	}
	if token == "" {
		return render(c, http.StatusOK, page.SignIn(next, ""))
	}
	if err := s.gate.SignIn(c, token); err != nil {
		status, problem := explain(err)
		return render(c, status, page.SignIn(next, problem.Message))
	}
	return goTo(c, next)
}

func (s *Server) signOut(c echo.Context) error {
	if err := s.gate.SignOut(c); err != nil {
		return err
	}
	return goTo(c, "/signin")
}
