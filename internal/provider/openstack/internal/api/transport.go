package api

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	requestTries   = 8
	dialTries      = 3
	requestTimeout = 2 * time.Minute
	longestPause   = 30 * time.Second
)

// transport repeats a request that was throttled, and one that failed if doing it twice is harmless.
type transport struct{ next http.RoundTripper }

func newTransport(config *tls.Config) transport {
	return transport{&http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     30 * time.Second,
		ForceAttemptHTTP2:   true,
	}}
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer request.Body.Close()
	}
	for try := 1; ; try++ {
		response, err := t.once(request)
		if !worthRepeating(request, response, err, try) {
			return response, err
		}
		if err := Pause(request.Context(), delay(response, try)); err != nil {
			return nil, err
		}
	}
}

// once reads the whole reply, so that one which is cut short counts as a failure here.
func (t transport) once(request *http.Request) (_ *http.Response, err error) {
	ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
	defer cancel()
	request = request.Clone(ctx)
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func worthRepeating(request *http.Request, response *http.Response, err error, try int) bool {
	switch {
	case try >= requestTries || untrusted(err):
		return false
	case unsent(err) || errors.Is(err, context.DeadlineExceeded):
		return try < dialTries && (unsent(err) || harmlessTwice(request))
	case err == nil && response.StatusCode == http.StatusTooManyRequests:
		return true
	}
	return harmlessTwice(request) && (err != nil || response.StatusCode >= http.StatusInternalServerError)
}

func harmlessTwice(request *http.Request) bool {
	if request.Method == http.MethodPost {
		return strings.HasSuffix(request.URL.Path, "/auth/tokens")
	}
	return !strings.HasSuffix(request.URL.Path, "/add_router_interface")
}

func unsent(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

func untrusted(err error) bool {
	var failure *tls.CertificateVerificationError
	return errors.As(err, &failure)
}

func delay(response *http.Response, try int) time.Duration {
	if response != nil {
		if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil && seconds > 0 {
			return min(time.Duration(seconds)*time.Second, longestPause)
		}
	}
	base := 100 * time.Millisecond << (try - 1)
	return base + rand.N(base)
}
