package sshlink

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
)

const (
	firstPause   = 50 * time.Millisecond
	longestPause = 2 * time.Second
)

// Connect logs in, waits for cloud-init, installs the agent if it is absent and starts it. While the
// machine does not answer it tries again until ctx ends, and calls waiting, which may be nil, with
// each new cause. It returns a *HostKeyError, a *LoginError or a *SudoError at once.
//
// The transport outlives ctx. It does not reconnect: after it fails, call Connect again.
func Connect(ctx context.Context, host Host, waiting func(cause string)) (agent.Transport, error) {
	return persist(ctx, host, waiting, connectOnce)
}

// An attempt fails with a transientError if another may succeed.
type attempt func(ctx context.Context, host Host, program agentProgram, waiting func(string)) (agent.Transport, error)

func persist(ctx context.Context, host Host, waiting func(string), try attempt) (agent.Transport, error) {
	if waiting == nil {
		waiting = func(string) {}
	}
	program, err := loadAgent(host.Architecture)
	if err != nil {
		return nil, err
	}
	var lastCause string
	report := func(cause string) {
		lastCause = cause
		waiting(cause)
	}
	for pause := firstPause; ; pause = min(pause+pause/4, longestPause) {
		transport, err := try(ctx, host, program, report)
		if _, transient := errors.AsType[transientError](err); !transient {
			return transport, err
		}
		if cause := err.Error(); cause != lastCause && ctx.Err() == nil {
			lastCause = cause
			waiting("waiting for SSH: " + cause)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			if lastCause == "" {
				lastCause = "no answer"
			}
			return nil, fmt.Errorf("cannot reach the machine over SSH: %s (%w)", lastCause, context.Cause(ctx))
		}
	}
}

func connectOnce(ctx context.Context, host Host, program agentProgram, waiting func(string)) (agent.Transport, error) {
	conn, err := login(ctx, host)
	if err != nil {
		return nil, err
	}
	keepOpen := context.AfterFunc(ctx, func() { _ = conn.Close() })
	session, err := startAgent(conn, host, program, waiting)
	if !keepOpen() {
		return nil, transientError{context.Cause(ctx)}
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return agent.NewStream(session), nil
}
