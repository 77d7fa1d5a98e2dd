package aws

import (
	"context"
	"errors"
	"slices"
	"time"
)

// settleWithin bounds the wait for a change to show, or for IAM to make it known to other services.
const settleWithin = 2 * time.Minute

// retry repeats a request, for a bounded time, while AWS refuses it for a cause that passes. If that
// lasts, the refusal is the error.
func (r resource) retry(ctx context.Context, cause string, passing func(error) bool, request func() error) error {
	var last error
	err := poll(ctx, settleWithin, r.waiting, func() (string, error) {
		if last = request(); last != nil && passing(last) {
			return cause, nil
		}
		return "", last
	})
	if errors.Is(err, errGaveUp) {
		return last
	}
	return err
}

func codes(list ...string) func(error) bool {
	return func(err error) bool { return hasCode(err, list...) }
}

// only returns the id of the one thing that list finds, and creates it if there is none. It is for
// APIs that make another whenever a request is repeated, and discards those.
func only(list func() ([]string, error), create func() (*string, error), discard func(id string) error) (string, error) {
	ids, err := list()
	if err != nil {
		return "", err
	}
	if len(ids) > 0 {
		return slices.Min(ids), nil
	}
	made, err := create()
	if err == nil {
		ids, err = list()
	}
	if err != nil {
		return "", err
	}
	return *made, each(slices.DeleteFunc(ids, func(id string) bool { return id == *made }), discard)
}

func each[T any](items []T, do func(T) error) error {
	for _, item := range items {
		if err := do(item); err != nil {
			return err
		}
	}
	return nil
}
