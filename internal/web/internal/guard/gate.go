package guard

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/jsonfile"
)

const (
	sessionLife = 7 * 24 * time.Hour
	onceLife    = 2 * time.Minute
)

// A Gate admits those who have the token, or the cookie that signing in with it gives.
type Gate struct {
	token, linkKey string
	secure         bool
	once           *Tickets[struct{}]
	failures       failures
	revoked        revocations
}

// NewGate returns a gate that takes token everywhere, and linkKey for signing in. A secure gate's
// cookie travels only over TLS. The sessions that were signed out are kept in the file at path.
func NewGate(token, linkKey string, secure bool, path string) *Gate {
	return &Gate{
		token: token, linkKey: linkKey, secure: secure, once: NewTickets[struct{}](onceLife),
		revoked: revocations{file: jsonfile.At[map[string]time.Time](path)},
	}
}

// OneTimeKey signs in once, and soon. It suits a command line, which other users can read.
func (g *Gate) OneTimeKey() string { return g.once.Issue(struct{}{}) }

// SignIn sets the cookie, if the key is right.
func (g *Gate) SignIn(c echo.Context, key string) error {
	err := g.attempt(c, func() bool {
		return equal(key, g.token) || equal(key, g.linkKey) || g.once.Spend(key)
	})
	if err != nil {
		return err
	}
	session := strconv.FormatInt(time.Now().Add(sessionLife).Unix(), 10) + "-" + rand.Text()
	g.setCookie(c, session+"."+g.sign("session", session), int(sessionLife.Seconds()))
	return nil
}

// SignOut has the browser forget the cookie, and makes any copy of it worthless.
func (g *Gate) SignOut(c echo.Context) (err error) {
	g.setCookie(c, "", -1)
	for session, expiry := range g.sessions(c.Request()) {
		err = errors.Join(err, g.revoked.add(session, expiry))
	}
	return err
}

// Admit lets a request through that bears the token or the cookie. A change that relies on the cookie
// must also repeat CSRFToken, in the header X-CSRF-Token or in the field csrf of a form already read.
func (g *Gate) Admit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
			if err := g.attempt(c, func() bool { return equal(strings.TrimSpace(token), g.token) }); err != nil {
				return err
			}
			return next(c)
		}
		if has, err := g.hasSession(r); err != nil {
			return err
		} else if !has {
			return echo.NewHTTPError(http.StatusUnauthorized, "sign in with the link that \"lipari serve\" printed, or send its token as a bearer token")
		}
		// It does not depend on the session, so that signing in again spoils no form that is open.
		csrf := g.sign("csrf", "")
		safe := r.Method == http.MethodGet || r.Method == http.MethodHead
		if !safe && !equal(cmp.Or(r.Header.Get("X-CSRF-Token"), r.PostForm.Get("csrf")), csrf) {
			return echo.NewHTTPError(http.StatusForbidden, "the form is out of date, so nothing was changed; load its page again")
		}
		c.SetRequest(r.WithContext(context.WithValue(r.Context(), csrfKey{}, csrf)))
		return next(c)
	}
}

type csrfKey struct{}

// CSRFToken is what the forms of a page must carry. It is empty unless the request had the cookie.
func CSRFToken(ctx context.Context) string {
	token, _ := ctx.Value(csrfKey{}).(string)
	return token
}

// attempt does not even try a key from an address that has failed too often.
func (g *Gate) attempt(c echo.Context, right func() bool) error {
	switch ok, tried := g.failures.try(c.Request().RemoteAddr, right); {
	case !tried:
		c.Response().Header().Set("Retry-After", strconv.Itoa(int(failureWindow.Seconds())))
		return echo.NewHTTPError(http.StatusTooManyRequests, "too many wrong tokens came from your address; wait a minute")
	case !ok:
		return echo.NewHTTPError(http.StatusUnauthorized, "that is not this server's token; use the one that \"lipari serve\" printed when it last started")
	}
	return nil
}

func (g *Gate) hasSession(r *http.Request) (bool, error) {
	for session := range g.sessions(r) {
		if revoked, err := g.revoked.has(session); !revoked {
			return err == nil, err
		}
	}
	return false, nil
}

// sessions gives the expiry of each that a request bears, if it is signed and has not expired.
func (g *Gate) sessions(r *http.Request) map[string]time.Time {
	sessions := map[string]time.Time{}
	for _, cookie := range r.CookiesNamed(cookieName(r)) {
		session, signature, _ := strings.Cut(cookie.Value, ".")
		seconds, _, _ := strings.Cut(session, "-")
		expiry, err := strconv.ParseInt(seconds, 10, 64)
		if err == nil && time.Now().Unix() < expiry && equal(signature, g.sign("session", session)) {
			sessions[session] = time.Unix(expiry, 0)
		}
	}
	return sessions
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

func (g *Gate) sign(purpose, text string) string {
	mac := hmac.New(sha256.New, []byte(g.token))
	mac.Write([]byte(purpose + "\x00" + text))
	return hex.EncodeToString(mac.Sum(nil))
}

// equal compares hashes, so that its time tells nothing of the secret or of its length.
func equal(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return hmac.Equal(a[:], b[:])
}
