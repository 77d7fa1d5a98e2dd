package guard

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
)

// recheckInterval is how soon a request that lasts, such as a live view, ends after its token is revoked.
const recheckInterval = time.Second

// A Gate admits those who have the server's token or a named one, or the cookie that signing in gives.
// Named tokens and sessions are in the store, so the gates of all controllers agree on them.
type Gate struct {
	assistant      *assistant.Assistant
	token, linkKey string
	secure         bool
	sessions, once assistant.Tickets[session]
	failures       failures
}

// NewGate returns a gate that takes token everywhere, and linkKey for signing in. A secure gate's
// cookie travels only over TLS.
func NewGate(a *assistant.Assistant, token, linkKey string, secure bool) *Gate {
	// As the server's own, a named token would be an operator's, lose its name and outlive its revocation.
	if assistant.IsNamedToken(token) {
		token = linkKey
	}
	return &Gate{
		assistant: a, token: token, linkKey: linkKey, secure: secure,
		sessions: assistant.NewTickets[session](a, "session", sessionLife),
		once:     assistant.NewTickets[session](a, "sign-in", onceLife),
	}
}

// A credential says who it admits at this moment, or nil.
type credential func(context.Context) (*Visitor, error)

// Admit lets a request through that bears a token or the cookie, for as long as that is good. A change
// that relies on the cookie must also repeat the visitor's CSRF, in the header X-CSRF-Token or in the
// field csrf of a form already read.
func (g *Gate) Admit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, admit := c.Request(), g.byCookie
		if _, has := bearer(r); has {
			admit = g.byToken
		}
		v, shown, err := admit(c)
		if err != nil {
			return err
		}
		admitted := r.WithContext(WithVisitor(r.Context(), *v))
		defer c.SetRequest(admitted) // an error's page is drawn after ctx has ended
		ctx, end := context.WithCancel(admitted.Context())
		defer end()
		go shown.watch(ctx, end)
		c.SetRequest(r.WithContext(ctx))
		return next(c)
	}
}

// watch calls end once the credential admits nobody. A store that cannot be read revokes nothing.
func (shown credential) watch(ctx context.Context, end func()) {
	ticker := time.NewTicker(recheckInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if v, err := shown(ctx); v == nil && err == nil {
			end()
		}
	}
}

func bearer(r *http.Request) (token string, has bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}

func (g *Gate) byToken(c echo.Context) (*Visitor, credential, error) {
	token, _ := bearer(c.Request())
	if equal(token, g.token) {
		v := &Visitor{Role: report.Operator}
		return v, func(context.Context) (*Visitor, error) { return v, nil }, g.attempt(c, true)
	}
	named := func(ctx context.Context) (*Visitor, error) {
		return g.holder(ctx, session{Token: assistant.DigestOf(token)})
	}
	v, err := named(c.Request().Context())
	if v == nil && err == nil {
		return nil, nil, g.attempt(c, false)
	}
	return v, named, Unchecked(err)
}

func (g *Gate) byCookie(c echo.Context) (*Visitor, credential, error) {
	r := c.Request()
	borne := cookies(r)
	shown := func(ctx context.Context) (*Visitor, error) { return g.signedIn(ctx, borne) }
	v, err := shown(r.Context())
	switch safe := r.Method == http.MethodGet || r.Method == http.MethodHead; {
	case err != nil:
		err = Unchecked(err)
	case v == nil:
		err = echo.NewHTTPError(http.StatusUnauthorized, "you are not signed in; open the link that \"lipari serve\" printed, or give a token")
	case !safe && !equal(cmp.Or(r.Header.Get("X-CSRF-Token"), r.PostForm.Get("csrf")), v.CSRF):
		err = echo.NewHTTPError(http.StatusForbidden, "the form is out of date, so nothing was changed; load its page again")
	}
	return v, shown, err
}

// holder returns who a session is of. That is nil if its named token was revoked, or if it came from
// a server's own token that is not this one's.
func (g *Gate) holder(ctx context.Context, s session) (*Visitor, error) {
	if s == g.ownSession() {
		return &Visitor{Role: report.Operator, CSRF: s.CSRF}, nil
	}
	t, err := g.assistant.Token(ctx, s.Token)
	if t == nil {
		return nil, err
	}
	return &Visitor{Name: t.Name, Role: t.Role, CSRF: s.CSRF}, nil
}

// Unchecked keeps from a stranger why the store cannot be read, which may name files and hosts.
func Unchecked(err error) error {
	if err == nil {
		return nil
	}
	return echo.NewHTTPError(http.StatusServiceUnavailable,
		"cannot check who you are: the store cannot be read; try again, or run \"lipari status\" on the server to see why").SetInternal(err)
}

// attempt does not tell an address that has failed too often whether it has guessed the server's token,
// which a person may have chosen. Random keys need no such limit, so their bearers are never barred.
func (g *Gate) attempt(c echo.Context, right bool) error {
	switch {
	case !g.failures.allow(c.Request().RemoteAddr, right):
		c.Response().Header().Set("Retry-After", strconv.Itoa(int(failureWindow.Seconds())))
		return echo.NewHTTPError(http.StatusTooManyRequests, "too many wrong tokens came from your address; wait a minute")
	case !right:
		return echo.NewHTTPError(http.StatusUnauthorized,
			"that is not this server's token, or it was revoked; use the one that \"lipari serve\" printed, or one from \"lipari token create\"")
	}
	return nil
}

// equal compares hashes, so that its time tells nothing of the secret or of its length.
func equal(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return hmac.Equal(a[:], b[:])
}
