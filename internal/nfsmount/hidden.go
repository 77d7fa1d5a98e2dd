package nfsmount

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/lipari-deploy/lipari/internal/nfsmount/nfs3"
)

// releaseLag is the time allowed for news of a close to arrive: the kernel does not wait for it to be handled.
const releaseLag = 500 * time.Millisecond

// hiddenFiles keeps removed files alive while they are open here. The server knows nothing of opens,
// so such a file gets a hidden name, which goes with the last close. The zero value is ready for use.
type hiddenFiles struct {
	mu    sync.Mutex
	opens map[nfs3.Handle]int
	names map[nfs3.Handle][]hiddenName // Those that wait for a close.
	exist map[nfs3.Place]bool          // Those too, and those being removed.
}

type hiddenName struct {
	place   nfs3.Place
	remover nfs3.Caller
}

func newHideout(dir nfs3.Handle) nfs3.Place {
	return nfs3.Place{Dir: dir, Name: fmt.Sprintf(".nfs%016x", rand.Uint64())}
}

func (h *hiddenFiles) opened(file nfs3.Handle) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.opens == nil {
		h.opens, h.names, h.exist = map[nfs3.Handle]int{}, map[nfs3.Handle][]hiddenName{}, map[nfs3.Place]bool{}
	}
	h.opens[file]++
}

// closed returns the names that are now to be removed.
func (h *hiddenFiles) closed(file nfs3.Handle) []hiddenName {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.opens[file]--; h.opens[file] > 0 {
		return nil
	}
	names := h.names[file]
	delete(h.opens, file)
	delete(h.names, file)
	return names
}

func (h *hiddenFiles) isOpen(file nfs3.Handle) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.opens[file] > 0
}

// keep records a name until the file's last close. It returns false if that has already happened.
func (h *hiddenFiles) keep(file nfs3.Handle, name hiddenName) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.opens[file] == 0 {
		return false
	}
	h.names[file], h.exist[name.place] = append(h.names[file], name), true
	return true
}

func (h *hiddenFiles) removed(place nfs3.Place) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.exist, place)
}

func (h *hiddenFiles) takeAll() []hiddenName {
	h.mu.Lock()
	defer h.mu.Unlock()
	var all []hiddenName
	for _, names := range h.names {
		all = append(all, names...)
	}
	clear(h.names)
	return all
}

func (h *hiddenFiles) namesIn(dir nfs3.Handle) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	var names []string
	for place := range h.exist {
		if place.Dir == dir {
			names = append(names, place.Name)
		}
	}
	slices.Sort(names)
	return names
}

// awaitNoneIn gives files that were just closed the time to leave dir.
func (h *hiddenFiles) awaitNoneIn(dir nfs3.Handle) {
	for start := time.Now(); len(h.namesIn(dir)) > 0 && time.Since(start) < releaseLag; {
		time.Sleep(5 * time.Millisecond)
	}
}

// openAt returns the file at place, and whether it is open on this machine.
func (f *filesystem) openAt(ctx context.Context, nfs nfs3.Caller, place nfs3.Place) (nfs3.Handle, bool) {
	file, err := nfs.Lookup(ctx, place)
	return file.Handle, err == nil && f.hidden.isOpen(file.Handle)
}

func (f *filesystem) removeWhenClosed(ctx context.Context, file nfs3.Handle, name hiddenName) {
	if !f.hidden.keep(file, name) {
		f.removeHidden(ctx, name)
	}
}

func (f *filesystem) removeHidden(ctx context.Context, names ...hiddenName) {
	for _, name := range names {
		if err := name.remover.Remove(ctx, name.place); err != nil && !errors.Is(err, syscall.ENOENT) {
			f.log.Printf("cannot remove %s, the remains of a deleted file: %v; delete it by hand", name.place.Name, err)
		}
		f.hidden.removed(name.place)
	}
}

// removeAllHidden tidies up after the unmount, when no more closes will be heard of.
func (f *filesystem) removeAllHidden() {
	ctx, cancel := context.WithTimeout(f.lifetime, drainTime)
	defer cancel()
	f.removeHidden(ctx, f.hidden.takeAll()...)
}
