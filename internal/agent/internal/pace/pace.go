// Package pace spaces the tries of a wait: close at first, so that a short wait stays short, and
// further apart later, so that a long one stays cheap.
package pace

import (
	"context"
	"time"
)

// A Pacer times one wait.
type Pacer struct {
	pause, longest time.Duration
}

// New returns a pacer whose pauses grow from first to longest.
func New(first, longest time.Duration) *Pacer {
	return &Pacer{pause: first, longest: longest}
}

// Pause returns when it is time for the next try, or with the cause if ctx ends.
func (p *Pacer) Pause(ctx context.Context) error {
	select {
	case <-time.After(p.pause):
	case <-ctx.Done():
	}
	p.pause = min(p.pause+p.pause/4, p.longest)
	return context.Cause(ctx)
}
