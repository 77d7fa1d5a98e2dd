package aws

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// visibleWithin bounds the time for which EC2 may deny what it has just created.
	visibleWithin = 5 * time.Minute
	// doubtfulFor is how long to look for something that may never have been created.
	doubtfulFor = 30 * time.Second
	// changeWithin bounds the start, the stop and the termination of an instance.
	changeWithin = 15 * time.Minute
)

var errGaveUp = errors.New("gave up waiting")

func silently(string) {}

// poll calls check until it returns an error, or no cause to wait. It reports each new cause.
func poll(ctx context.Context, limit time.Duration, waiting func(string), check func() (cause string, err error)) error {
	deadline, reported := time.Now().Add(limit), ""
	for pause := 100 * time.Millisecond; ; pause = min(pause*3/2, 5*time.Second) {
		cause, err := check()
		if err != nil || cause == "" {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%w for %s after %s; look at it in the AWS console, then try again", errGaveUp, cause, limit)
		}
		if cause != reported {
			waiting(cause)
			reported = cause
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("stopped waiting for %s: %w", cause, ctx.Err())
		case <-time.After(pause):
		}
	}
}

// onceVisible repeats a request for as long as EC2 denies a group or an instance that it has made.
func onceVisible(ctx context.Context, waiting func(string), request func() error) error {
	return poll(ctx, visibleWithin, waiting, func() (string, error) {
		err := request()
		switch {
		case hasCode(err, "InvalidGroup.NotFound", "InvalidSecurityGroupID.NotFound"):
			return "EC2 to know of the new security group", nil
		case hasCode(err, instanceNotFound):
			return "EC2 to know of the new instance", nil
		}
		return "", err
	})
}
