package action

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/systemd"
)

const (
	largestBody = 8 << 20
	// keptLines is how much of a failed check's output is shown.
	keptLines = 20
)

// This client uses no proxy and keeps no connection.
var httpClient = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// A fault is why a check failed.
type fault struct {
	check agent.Check
	cause error
	// output is the end of what a script printed.
	output []string
}

// awaited says what the check is about, to follow "waiting for".
func awaited(check agent.Check) string {
	switch {
	case check.HTTP != "":
		return check.HTTP
	case check.TCP != "":
		return "a listener at " + check.TCP
	case check.Run != nil:
		return "the check " + check.Run.Name
	}
	return "the unit " + check.Unit
}

// validateCheck finds what no amount of waiting would mend.
func validateCheck(check agent.Check) error {
	var err error
	switch {
	case check.HTTP != "":
		if address, invalid := url.Parse(check.HTTP); invalid != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
			err = errors.New("it is not an http or https URL")
		}
	case check.TCP != "":
		_, _, err = net.SplitHostPort(check.TCP)
	case check.Run == nil:
		_, err = systemd.Named(check.Unit)
	}
	return err
}

// probe tries a check once, and returns nil if it passes.
func (s scripts) probe(ctx context.Context, check agent.Check, patience time.Duration) *fault {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("no answer in %s", patience))
	defer cancel()
	found := &fault{check: check}
	switch {
	case check.HTTP != "":
		found.cause = probeHTTP(ctx, check.HTTP, check.Contains)
	case check.TCP != "":
		found.cause = probeTCP(ctx, check.TCP)
	case check.Run != nil:
		found.output, found.cause = s.probeScript(ctx, *check.Run)
	default:
		found.cause = probeUnit(ctx, check.Unit)
	}
	if found.cause == nil {
		return nil
	}
	return found
}

func probeHTTP(ctx context.Context, address, wanted string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return plainly(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("it answered %s", response.Status)
	}
	if wanted == "" {
		return nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, largestBody))
	if bytes.Contains(body, []byte(wanted)) {
		return nil
	}
	if err != nil {
		return plainly(err)
	}
	return fmt.Errorf("it answered %s without the text %q", response.Status, wanted)
}

func probeTCP(ctx context.Context, address string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return plainly(err)
	}
	return conn.Close()
}

// plainly drops the addresses from a network error: one is said already, the other always changes.
func plainly(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Err
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}

func probeUnit(ctx context.Context, name string) error {
	unit, err := systemd.Named(name)
	if err != nil {
		return err
	}
	status, err := unit.Status(ctx)
	switch {
	case err != nil || status.Active == "active" || status.Active == "reloading":
		return err
	case status.Load == "not-found":
		return errors.New("the machine has no such unit")
	}
	return fmt.Errorf("its state is %s", status.Active)
}

func (s scripts) probeScript(ctx context.Context, script agent.Script) (output []string, err error) {
	err = s.run(ctx, script, func(line string) {
		output = append(output[max(len(output)-keptLines+1, 0):], line)
	})
	if err != nil && len(output) > 0 {
		err = fmt.Errorf("%w: %s", err, output[len(output)-1])
	}
	return output, err
}
