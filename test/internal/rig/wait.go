//go:build linux

package rig

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"
)

// patience is long enough for a guest to boot on a host that is overloaded.
const patience = 5 * time.Minute

// Eventually waits until something holds.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	must(t, await(context.Background(), what, func() error {
		if holds() {
			return nil
		}
		return errors.New("it never held")
	}))
}

func await(ctx context.Context, what string, try func() error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := try()
		if err == nil {
			return nil
		}
		if pause(ctx, 250*time.Millisecond); ctx.Err() != nil {
			return fmt.Errorf("gave up waiting for %s: %w", what, err)
		}
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tail(text string) string { return text[max(0, len(text)-6000):] }
