package guard

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
)

const (
	sessionLife = 7 * 24 * time.Hour
	onceLife    = 2 * time.Minute
	// maxCookies bounds the queries that one request can cause. Other sites of the host may set the name too.
	maxCookies = 8
)

// A session is what a browser's cookie stands for. It is a stored format.
type session struct {
	// Token is the named one that signed in. It is empty for a server's own.
	Token assistant.KeyDigest `json:"token,omitempty"`
	CSRF  string              `json:"csrf"`
}

// csrfOf depends on the token alone, so that signing in again spoils no form that is open.
func csrfOf(token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("csrf"))
	return hex.EncodeToString(mac.Sum(nil))
}

func (g *Gate) ownSession() session { return session{CSRF: csrfOf(g.token)} }

// OneTimeKey signs in once, and soon. It suits a command line, which other users can read.
func (g *Gate) OneTimeKey(ctx context.Context) (string, error) {
	return g.once.Issue(ctx, g.ownSession())
}

// SignIn sets the cookie, if the key is right.
func (g *Gate) SignIn(c echo.Context, key string) error {
	s, err := g.sessionFor(c, key)
	if err != nil {
		return err
	}
	cookie, err := g.sessions.Issue(c.Request().Context(), s)
	if err == nil {
		g.setCookie(c, cookie, int(sessionLife.Seconds()))
	}
	return err
}

func (g *Gate) sessionFor(c echo.Context, key string) (session, error) {
	ctx, own := c.Request().Context(), equal(key, g.token) || equal(key, g.linkKey)
	if !own {
		named := session{Token: assistant.DigestOf(key), CSRF: csrfOf(key)}
		if v, err := g.holder(ctx, named); v != nil || err != nil {
			return named, Unchecked(err)
		}
		if linked, err := g.once.Spend(ctx, key); err != nil {
			return session{}, Unchecked(err)
		} else if linked != nil {
			return *linked, nil
		}
	}
	return g.ownSession(), g.attempt(c, own)
}

// SignOut has the browser forget the cookie, and makes any copy of it worthless.
func (g *Gate) SignOut(c echo.Context) (err error) {
	g.setCookie(c, "", -1)
	for _, cookie := range cookies(c.Request()) {
		_, failure := g.sessions.Spend(c.Request().Context(), cookie.Value)
		err = errors.Join(err, failure)
	}
	return err
}

// signedIn returns who one of the cookies stands for, or nil.
func (g *Gate) signedIn(ctx context.Context, borne []*http.Cookie) (*Visitor, error) {
	for _, cookie := range borne {
		s, err := g.sessions.Peek(ctx, cookie.Value)
		if err != nil {
			return nil, err
		}
		if s == nil {
			continue
		}
		if v, err := g.holder(ctx, *s); v != nil || err != nil {
			return v, err
		}
	}
	return nil, nil
}

func cookies(r *http.Request) []*http.Cookie {
	named := r.CookiesNamed(cookieName(r))
	return named[:min(len(named), maxCookies)]
}

func (g *Gate) setCookie(c echo.Context, value string, seconds int) {
	c.SetCookie(&http.Cookie{
		Name: cookieName(c.Request()), Value: value, Path: "/", MaxAge: seconds,
		HttpOnly: true, Secure: g.secure, SameSite: http.SameSiteLaxMode,
	})
}

// cookieName holds the port, since a browser shares cookies between the servers of one host.
func cookieName(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Host)
	return "lipari" + port
}
