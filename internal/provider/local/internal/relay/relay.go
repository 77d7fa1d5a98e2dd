// Package relay serves a Debian mirror to machines that have no way out, and caches what it serves.
// The machines' apt still checks every signature.
package relay

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
)

// The folders under which the relay serves the two archives.
const (
	Main     = "debian"
	Security = "debian-security"
)

const (
	indexLifetime = 15 * time.Minute
	maxDownloads  = 8
)

// namePattern admits Debian's file names. No part can begin with a dot, so none can lead upwards.
var namePattern = lazy.Regexp(`^/(` + Main + `|` + Security + `)/((?:dists|pool)(?:/\w[\w.+~-]{0,250})+)$`)

// An Upstream is where the relay gets what it lacks.
type Upstream struct {
	Mirror mirror.Mirror
	// Proxies holds proxy variables as NAME=VALUE.
	Proxies []string
}

// A Relay is an HTTP handler. Relays in several processes can share a cache.
type Relay struct {
	life           context.Context
	cache, scratch string
	upstream       atomic.Pointer[Upstream]
	flights        singleflight.Group
	downloads      *semaphore.Weighted
}

// New returns a relay whose downloads end with ctx. The scratch folder is its own, and is on the
// cache's filesystem.
func New(ctx context.Context, cache, scratch string) *Relay {
	return &Relay{life: ctx, cache: cache, scratch: scratch, downloads: semaphore.NewWeighted(maxDownloads)}
}

// Use sets the upstream of all later requests.
func (r *Relay) Use(upstream Upstream) { r.upstream.Store(&upstream) }

// Drain waits until no download runs, and lets no other start.
func (r *Relay) Drain(ctx context.Context) error { return r.downloads.Acquire(ctx, maxDownloads) }

// ServeHTTP answers 404 only for what the mirror does not have, and 502 when the mirror fails.
func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.Method != http.MethodGet && request.Method != http.MethodHead {
		http.Error(w, "the relay only serves files", http.StatusMethodNotAllowed)
		return
	}
	cached, err := r.Fetch(request.Context(), request.URL.Path)
	switch {
	case errors.Is(err, fs.ErrInvalid):
		http.Error(w, err.Error(), http.StatusForbidden)
	case errors.Is(err, fs.ErrNotExist):
		http.NotFound(w, request)
	case err != nil:
		log.Printf("relay: %v", err)
		http.Error(w, "the mirror failed; the cause is in the supervisor's log", http.StatusBadGateway)
	default:
		// A file's time is that of its download, so it cannot tell whether a client's copy is current.
		request.Header.Del("If-Modified-Since")
		w.Header().Set("Content-Type", "application/octet-stream")
		http.ServeFile(w, request, cached)
	}
}

// Fetch returns the place in the cache of a file such as /debian/dists/stable/InRelease. Callers
// who ask for one file at the same time share one download.
func (r *Relay) Fetch(ctx context.Context, name string) (string, error) {
	match := namePattern().FindStringSubmatch(name)
	if match == nil {
		return "", fmt.Errorf("%.200q is not a file of a Debian archive: %w", name, fs.ErrInvalid)
	}
	upstream := r.upstream.Load()
	if upstream == nil {
		return "", errors.New("no mirror has been chosen yet")
	}
	base := upstream.Mirror.Main
	if match[1] == Security {
		base = upstream.Mirror.Security
	}
	sum := sha256.Sum256([]byte(base))
	file := entry{archive: filepath.Join(r.cache, fmt.Sprintf("%x", sum[:8])), base: base, name: match[2]}
	select {
	case result := <-r.flights.DoChan(file.path(), func() (any, error) { return nil, r.refresh(file, upstream.Proxies) }):
		return file.path(), result.Err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// refresh downloads a file unless the cache has it fresh. A stale copy stands in for a mirror that
// fails.
func (r *Relay) refresh(file entry, proxies []string) error {
	info, err := os.Stat(file.path())
	if err != nil {
		return r.download(file, proxies)
	}
	if !info.Mode().IsRegular() {
		return fs.ErrNotExist
	}
	if file.fresh(info.ModTime()) {
		return nil
	}
	err = r.download(file, proxies)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Printf("relay: serving the copy of %s: %v", info.ModTime().Format(time.DateTime), err)
		return nil
	}
	return err
}

func (r *Relay) download(file entry, proxies []string) error {
	if err := r.downloads.Acquire(r.life, 1); err != nil {
		return err
	}
	defer r.downloads.Release(1)
	folder, err := os.MkdirTemp(r.scratch, "download")
	if err != nil {
		// Not wrapped: a missing cache must not pass for a file that the mirror lacks.
		return errors.New("cannot write to the cache: " + err.Error())
	}
	defer os.RemoveAll(folder)
	partial := filepath.Join(folder, path.Base(file.name))
	if err := mirror.Download(r.life, file.base+"/"+file.name, partial, proxies); err != nil {
		return err
	}
	return file.store(partial)
}
