package nfsmount

import (
	"sync"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/lipari-deploy/lipari/internal/nfsmount/nfs3"
)

// nodeTable numbers the files that the kernel knows. A file has one number whatever its names; none is used twice.
type nodeTable struct {
	mu       sync.Mutex
	lastID   uint64
	byID     map[uint64]*node
	byHandle map[nfs3.Handle]*node
}

type node struct {
	id, references uint64
	handle         nfs3.Handle
}

func newNodeTable(root nfs3.Handle) *nodeTable {
	t := &nodeTable{lastID: fuse.FUSE_ROOT_ID - 1, byID: map[uint64]*node{}, byHandle: map[nfs3.Handle]*node{}}
	t.remember(root)
	return t
}

// remember counts one more reference by the kernel, and returns the file's number.
func (t *nodeTable) remember(handle nfs3.Handle) uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.byHandle[handle]
	if n == nil {
		t.lastID++
		n = &node{id: t.lastID, handle: handle}
		t.byID[n.id], t.byHandle[handle] = n, n
	}
	n.references++
	return n.id
}

func (t *nodeTable) forget(id, references uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.byID[id]
	if n == nil || id == fuse.FUSE_ROOT_ID {
		return
	}
	if n.references -= min(references, n.references); n.references == 0 {
		delete(t.byID, id)
		delete(t.byHandle, n.handle)
	}
}

// handle returns the empty handle, which servers refuse, for an unknown number.
func (t *nodeTable) handle(id uint64) nfs3.Handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := t.byID[id]; n != nil {
		return n.handle
	}
	return ""
}

func (t *nodeTable) place(dir uint64, name string) nfs3.Place {
	return nfs3.Place{Dir: t.handle(dir), Name: name}
}
