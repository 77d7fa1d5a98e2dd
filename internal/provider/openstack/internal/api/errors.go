package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// Is reports whether the cloud answered with that status.
func Is(err error, status int) bool { return gophercloud.ResponseCodeIs(err, status) }

// Gone returns nil if the error only says that the thing does not exist.
func Gone(err error) error {
	if Is(err, http.StatusNotFound) {
		return nil
	}
	return err
}

// Says reports whether the cloud's refusal holds that text.
func Says(err error, text string) bool {
	refusal, ok := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	return ok && strings.Contains(string(refusal.Body), text)
}

// InDoubt reports whether a request may have taken effect although it failed.
func InDoubt(err error) bool {
	if refusal, ok := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err); ok {
		return refusal.Actual >= http.StatusInternalServerError
	}
	var failure *url.Error
	return errors.As(err, &failure) && !untrusted(err) && !unsent(err)
}

// QuotaRemedy says what to do about an exhausted quota.
const QuotaRemedy = "remove what the project no longer needs, or ask the cloud's operator for more"

var aboutQuota = lazy.Regexp(`(?i)quota|limit ?exceeded|exceeds? .*limit`)

// Explain returns an error that names the cause and the remedy in place of gophercloud's. Others pass
// through unchanged.
func Explain(err error) error {
	if renewal, ok := errors.AsType[*gophercloud.ErrUnableToReauthenticate](err); ok {
		return fmt.Errorf("the token has expired, and logging in again failed: %w", Explain(renewal.ErrReauth))
	}
	if untrusted(err) {
		return fmt.Errorf("the cloud's certificate is not trusted; name its authority with cacert in clouds.yaml or OS_CACERT: %w", err)
	}
	if unsent(err) {
		return fmt.Errorf("the cloud cannot be reached; check auth_url and this host's network: %w", err)
	}
	refusal, ok := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	if !ok {
		return err
	}
	request, _, _ := strings.Cut(refusal.Method+" "+refusal.URL, "?")
	switch status, words := refusal.Actual, said(err); {
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w; they may have expired or been revoked", ErrRefused)
	case status == http.StatusTooManyRequests:
		return fmt.Errorf("the cloud keeps throttling %s; try again later", request)
	case status == http.StatusForbidden && !aboutQuota().MatchString(words):
		return fmt.Errorf("a permission is missing for %s (%s); the credentials need the role \"member\" in the project", request, words)
	case status < http.StatusInternalServerError && aboutQuota().MatchString(words):
		return fmt.Errorf("the project's quota is exhausted (%s); %s", words, QuotaRemedy)
	default:
		return fmt.Errorf("the cloud answered %s with status %d: %s", request, status, words)
	}
}

var markup = lazy.Regexp(`<[^>]*>`)

// said returns the message of a refusal. Most services put it in an object under a key of their own
// choosing; Glance and proxies send a page.
func said(err error) string {
	refusal, _ := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	text := markup().ReplaceAllString(string(refusal.Body), " ")
	var wrapped map[string]struct{ Message string }
	if json.Unmarshal(refusal.Body, &wrapped) == nil {
		for _, inner := range wrapped {
			if inner.Message != "" {
				text = inner.Message
			}
		}
	}
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(text), " "))
}
