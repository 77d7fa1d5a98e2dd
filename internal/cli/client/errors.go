package client

import (
	"context"
	"crypto/tls"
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
}

func (e *Error) Error() string { return e.Message }

// An outage is a failure to get an answer, which may pass.
type outage struct{ error }

// mayPass reports whether asking again later may succeed, as when a controller or its database restarts.
func mayPass(err error) bool {
	failure, worded := errors.AsType[*Error](err)
	_, out := errors.AsType[outage](err)
	return out || worded && (failure.Code == "failed" || failure.Code == "interrupted")
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("cannot trust %s: %w; if it has a private authority, name that PEM file in LIPARI_SERVER_CA", c.options.URL, untrusted.Err)
	}
	return outage{fmt.Errorf(`cannot reach %s: %w; check the URL, and that "lipari serve" runs there`, c.options.URL, err)}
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
	case status == http.StatusRequestEntityTooLarge:
		return refusef("cannot send the design: with its files, it is more than %s or its proxy takes; leave some out with .lipariignore", c.options.URL)
	case worded:
		return rebuild(reply.Error)
	case status >= http.StatusInternalServerError:
		return outage{fmt.Errorf("cannot reach %s: it answers %s; try again", c.options.URL, response.Status)}
	}
	return fmt.Errorf("cannot use %s: it answers %s, and not as Lipari's API does; check the server's URL", c.options.URL, response.Status)
}

func denied(format string, args ...any) error {
	return &Error{report.Failure{Code: "denied", Exit: report.ExitFailed, Message: fmt.Sprintf(format, args...)}}
}

// rebuild undoes assistant.Explain, for the errors that a command tells apart.
func rebuild(f report.Failure) error {
	switch f.Code {
	case "usage":
		if f.Message == assistant.ErrNoSchedule.Message {
			return assistant.ErrNoSchedule
		}
		return &assistant.Refusal{Message: f.Message}
	case "no-placement":
		return &assistant.NoPlacement{Causes: f.Causes, Remedies: f.Advice}
	case "data-loss":
		return &assistant.DataLoss{What: f.Causes}
	case "busy":
		f.Advice = nil // it is for callers of the API
	}
	return &Error{f}
}
