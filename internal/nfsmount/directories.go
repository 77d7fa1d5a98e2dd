package nfsmount

import (
	"context"
	"slices"
	"sync"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/lipari-deploy/lipari/internal/nfsmount/nfs3"
	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
)

// listing is an open directory. It is fetched whole at the first read and at each rewind, so positions in it
// stay valid whatever happens to the directory or the server. That costs about 60 bytes an entry while it is open.
type listing struct {
	opener rpc.Credentials

	mu      sync.Mutex
	entries []nfs3.Entry
}

func (f *filesystem) OpenDir(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	out.Fh = f.listings.add(&listing{opener: credentials(in.Caller)})
	return fuse.OK
}

func (f *filesystem) ReleaseDir(in *fuse.ReleaseIn) { f.listings.remove(in.Fh) }

// FsyncDir has nothing left to do, since a server makes changes to a directory stable before it replies.
func (f *filesystem) FsyncDir(<-chan struct{}, *fuse.FsyncIn) fuse.Status { return fuse.OK }

func (f *filesystem) ReadDir(interrupt <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	l := f.listings.get(in.Fh)
	if l == nil {
		return fuse.EBADF
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if in.Offset == 0 || l.entries == nil {
		status := f.perform(interrupt, l.opener, func(ctx context.Context, nfs nfs3.Caller) (err error) {
			l.entries, err = f.visibleEntries(ctx, nfs, f.nodes.handle(in.NodeId))
			return err
		})
		if !status.Ok() {
			return status
		}
	}
	for i := in.Offset; i < uint64(len(l.entries)); i++ {
		entry := l.entries[i]
		if !out.AddDirEntry(fuse.DirEntry{Name: entry.Name, Ino: entry.FileID, Mode: entry.Type, Off: i + 1}) {
			break
		}
	}
	return fuse.OK
}

func (f *filesystem) visibleEntries(ctx context.Context, nfs nfs3.Caller, dir nfs3.Handle) ([]nfs3.Entry, error) {
	hidden := f.hidden.namesIn(dir)
	entries, err := nfs.List(ctx, dir)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(entry nfs3.Entry) bool {
		_, found := slices.BinarySearch(hidden, entry.Name)
		return found
	}), nil
}
