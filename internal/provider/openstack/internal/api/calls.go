package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gophercloud/gophercloud/v2/pagination"
)

const (
	createTries = 6
	// settling is how long a thing may take to show after a request whose reply was lost.
	settling = 4 * time.Second
)

// All reads every page of a listing, and returns the items that keep accepts, or all if it is nil.
func All[T any](ctx context.Context, pager pagination.Pager, extract func(pagination.Page) ([]T, error), keep func(T) bool) ([]T, error) {
	var all []T
	err := pager.EachPage(ctx, func(_ context.Context, page pagination.Page) (bool, error) {
		items, err := extract(page)
		all = append(all, items...)
		return true, err
	})
	if keep != nil {
		all = slices.DeleteFunc(all, func(item T) bool { return !keep(item) })
	}
	return all, err
}

// Pause waits, unless the context ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// ErrTooLong says that Await gave up.
var ErrTooLong = errors.New("gave up waiting")

// Await calls done, ever less often, until it says so or fails.
func Await(ctx context.Context, limit time.Duration, done func() (bool, error)) error {
	deadline := time.Now().Add(limit)
	for pause := 250 * time.Millisecond; ; pause = min(pause*3/2, 3*time.Second) {
		if finished, err := done(); finished || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%w after %s", ErrTooLong, limit)
		}
		if err := Pause(ctx, pause); err != nil {
			return err
		}
	}
}

// Repeat makes a request, which must be harmless to repeat, until its outcome is known.
func Repeat(ctx context.Context, request func() error) error {
	for try := 1; ; try++ {
		if err := request(); !InDoubt(err) || try == createTries {
			return err
		}
		if err := Pause(ctx, delay(nil, try)); err != nil {
			return err
		}
	}
}

// A Unique is a resource of which there must be one. OpenStack has no client tokens and lets names
// repeat, so only looking tells whether a request that failed made it.
type Unique[T any] struct {
	// Find returns those that exist, the one to prefer first.
	Find   func() ([]T, error)
	Create func() (*T, error)
	// ID and Remove, if set, serve to remove a twin that showed too late.
	ID     func(T) string
	Remove func(id string) error
}

// Ensure returns the resource, which it creates if there is none.
func (u Unique[T]) Ensure(ctx context.Context) (T, error) {
	found, err := u.Find()
	if err != nil || len(found) > 0 {
		return first(found), err
	}
	return u.Make(ctx)
}

// Make creates a resource that is known not to exist.
func (u Unique[T]) Make(ctx context.Context) (T, error) {
	var none T
	for try := 1; ; try++ {
		made, failure := u.Create()
		if failure == nil && try == 1 {
			return *made, nil
		} else if failure == nil {
			return *made, u.discardTwins(*made)
		}
		// A refusal at a later try may be due to what an earlier one made.
		if !InDoubt(failure) && try == 1 {
			return none, failure
		}
		found, err := u.awaitAny(ctx)
		switch {
		case err == nil:
			return found, u.discardTwins(found)
		case !errors.Is(err, ErrTooLong):
			return none, err
		case !InDoubt(failure) || try == createTries:
			return none, failure
		}
	}
}

func (u Unique[T]) awaitAny(ctx context.Context) (T, error) {
	var found []T
	err := Await(ctx, settling, func() (_ bool, err error) {
		found, err = u.Find()
		return len(found) > 0, err
	})
	return first(found), err
}

func (u Unique[T]) discardTwins(kept T) error {
	if u.Remove == nil {
		return nil
	}
	found, err := u.Find()
	for _, twin := range found {
		if u.ID(twin) != u.ID(kept) {
			err = errors.Join(err, u.Remove(u.ID(twin)))
		}
	}
	return err
}

func first[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[0]
	}
	return item
}
