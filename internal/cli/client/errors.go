package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

// An Error is a failure as the server worded it, where the assistant's own type cannot be rebuilt.
type Error struct {
	report.Failure
	// passing marks one that is over soon, whatever its code.
	passing bool
}

func (e *Error) Error() string { return e.Message }

// An outage is a failure to get an answer, which may pass.
type outage struct{ error }

// mayPass reports whether asking again later may succeed, as when a controller or its database restarts.
func mayPass(err error) bool {
	failure, worded := errors.AsType[*Error](err)
	_, out := errors.AsType[outage](err)
	return out || worded && (failure.passing || failure.Code == "failed" || failure.Code == "interrupted")
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("cannot trust %s: %w; %s", c.options.URL, untrusted.Err, certificateRemedy(untrusted.Err))
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("cannot use %s: it speaks plain HTTP; start it with --tls-cert and --tls-key, or give a URL with http://", c.options.URL)
	}
	return outage{fmt.Errorf(`cannot reach %s: %w; check the URL, and that "lipari serve" runs there`, c.options.URL, err)}
}

func certificateRemedy(fault error) string {
	if _, ok := errors.AsType[x509.HostnameError](fault); ok {
		return "give a URL with a name that its certificate has"
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](fault); ok && invalid.Reason == x509.Expired {
		return "renew its certificate, or check this host's clock"
	}
	return "if it has a private authority, name that PEM file in LIPARI_SERVER_CA"
}

// refused words a reply that is not a success.
func (c *Client) refused(response *http.Response) error {
	var reply wire.ErrorReply
	worded := json.NewDecoder(io.LimitReader(response.Body, 8<<20)).Decode(&reply) == nil && reply.Error.Code != "" && reply.Error.Exit > 0
	switch status := response.StatusCode; {
	case status < http.StatusBadRequest:
		return fmt.Errorf("cannot use %s: it redirects to %q, and the token is not sent on; give the server's own URL", c.options.URL, response.Header.Get("Location"))
	case status == http.StatusUnauthorized:
		return denied("%s does not accept the token in LIPARI_TOKEN; it may be mistyped or revoked", c.options.URL)
	case status == http.StatusForbidden && worded:
		return denied("%s does not allow that: %s", c.options.URL, reply.Error.Message)
	case status == http.StatusTooManyRequests && worded:
		return &Error{Failure: wire.Denied(c.options.URL + " does not look at the token: " + reply.Error.Message), passing: true}
	case status == http.StatusRequestEntityTooLarge:
		return refusef("cannot send the design: with its files, it is more than %s or its proxy takes; leave some out with .lipariignore", c.options.URL)
	case worded:
		return rebuild(reply.Error)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return outage{fmt.Errorf("cannot reach %s: it answers %s; try again", c.options.URL, response.Status)}
	case status == http.StatusBadRequest && response.TLS == nil:
		return fmt.Errorf("cannot use %s: it answers %s; if it speaks HTTPS, give a URL with https://", c.options.URL, response.Status)
	}
	return fmt.Errorf("cannot use %s: it answers %s, and not as Lipari's API does; check the server's URL", c.options.URL, response.Status)
}

func denied(format string, args ...any) error {
	return &Error{Failure: wire.Denied(fmt.Sprintf(format, args...))}
}

// amend adds a remark to an error's message, where a command will print it.
func amend(err error, remark string) error {
	if worded, ok := errors.AsType[*Error](err); ok {
		amended := *worded
		amended.Message += "; " + remark
		return &amended
	}
	return fmt.Errorf("%w; %s", err, remark)
}

// rebuild undoes assistant.Explain, for the errors that a command tells apart.
func rebuild(f report.Failure) error {
	switch f.Code {
	case "usage":
		return &assistant.Refusal{Message: f.Message}
	case "no-placement":
		return &assistant.NoPlacement{Causes: f.Causes, Remedies: f.Advice}
	case "data-loss":
		return &assistant.DataLoss{What: f.Causes}
	case "busy":
		f.Advice = nil // it is for callers of the API
	}
	return &Error{Failure: f}
}
