// Package guard decides which requests reach the pages and the API, and what a browser may do with
// the answers.
package guard

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// MaxBody leaves room for the largest design file, with the form around it.
const MaxBody = 2 << 20

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Headers forbids inline code, framing and caching.
func Headers(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		h := c.Response().Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("X-Frame-Options", "DENY")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		return next(c)
	}
}

// Hosts refuses a request for any name but localhost and those given, which stops a site that has
// pointed its own name at this server. An address cannot be pointed elsewhere, so any is accepted.
func Hosts(names []string) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			host := c.Request().Host
			if name, _, err := net.SplitHostPort(host); err == nil {
				host = name
			}
			is := func(name string) bool { return strings.EqualFold(name, strings.TrimSuffix(host, ".")) }
			if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil || is("localhost") || slices.ContainsFunc(names, is) {
				return next(c)
			}
			return echo.NewHTTPError(http.StatusForbidden,
				fmt.Sprintf("this server does not answer to the name %q; if it should, start it with --url", host))
		}
	}
}

// SameOrigin refuses a change that a browser asks for on behalf of another site, or of another port.
func SameOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	protection := http.NewCrossOriginProtection()
	return func(c echo.Context) error {
		if protection.Check(c.Request()) != nil {
			return echo.NewHTTPError(http.StatusForbidden, "this request came from another site, so nothing was changed")
		}
		return next(c)
	}
}

// LimitBody refuses a body past MaxBody, unread if its length is declared.
func LimitBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		if r.ContentLength > MaxBody {
			return errTooLarge
		}
		r.Body = http.MaxBytesReader(c.Response().Writer, r.Body, MaxBody)
		return next(c)
	}
}

var errTooLarge = echo.NewHTTPError(http.StatusRequestEntityTooLarge,
	fmt.Sprintf("the request is larger than %d MiB; check that you chose the right file", MaxBody>>20))
