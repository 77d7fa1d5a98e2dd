package launcher

import (
	"context"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
)

// A Layer is work that comes out the same on every machine, so that a provider may do it once and
// give each machine a copy. It is only a short cut: the machine's own steps repeat the actions.
type Layer struct {
	// Components names those whose states it holds.
	Components []string
	// Actions need no running system, and hold no secret and nothing of a deployment.
	Actions []agent.Action
	// Unique lists the files and folders that the actions make and that no two machines may share.
	Unique []string
	// Timeout bounds the actions.
	Timeout time.Duration
}

// A Cache is where a provider keeps the layers that it has built.
type Cache interface {
	// Layers lists them, oldest first. It changes nothing and asks for no password.
	Layers(ctx context.Context) ([]CachedLayer, error)
	// Prune removes the layers that no machine stands on: those that have expired, or all of them.
	// It returns what it removed.
	Prune(ctx context.Context, all bool) ([]CachedLayer, error)
}

// A CachedLayer is one build of a Layer.
type CachedLayer struct {
	ID string
	// Parent is the ID of the layer beneath, or is empty on the base image.
	Parent     string
	Components []string
	Bytes      int64
	// Expires is when new machines stop getting it.
	Built, Expires time.Time
	// Machines counts those that stand on it, running or not.
	Machines int
	// Failure, if set, says why there is nothing to copy. No new try is made until it expires.
	Failure string
}
