package nfsmount

import (
	"context"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/lipari-deploy/lipari/internal/nfsmount/nfs3"
	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
)

// openFile keeps the opener's identity, because the right to use a descriptor outlives a change of user,
// and the kernel writes mapped pages back in nobody's name.
type openFile struct {
	handle nfs3.Handle
	opener rpc.Credentials
}

func (f *filesystem) Create(interrupt <-chan struct{}, in *fuse.CreateIn, name string, out *fuse.CreateOut) fuse.Status {
	mode := in.Mode & permissionBits
	status := f.enter(interrupt, &in.InHeader, name, &out.EntryOut, func(ctx context.Context, nfs nfs3.Caller, place nfs3.Place) (nfs3.File, error) {
		if in.Flags&syscall.O_EXCL != 0 {
			return nfs.CreateExclusive(ctx, place, mode)
		}
		return nfs.Create(ctx, place, mode, in.Flags&syscall.O_TRUNC != 0)
	})
	if status.Ok() {
		out.Fh = f.open(out.NodeId, in.Caller)
	}
	return status
}

// Open needs no call: the permission check before it has refreshed the attributes, and without
// FOPEN_KEEP_CACHE the kernel drops the pages that it holds.
func (f *filesystem) Open(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	out.Fh = f.open(in.NodeId, in.Caller)
	return fuse.OK
}

func (f *filesystem) open(node uint64, caller fuse.Caller) uint64 {
	file := &openFile{handle: f.nodes.handle(node), opener: credentials(caller)}
	f.hidden.opened(file.handle)
	return f.files.add(file)
}

func (f *filesystem) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	if file := f.files.remove(in.Fh); file != nil {
		f.removeHidden(f.lifetime, f.hidden.closed(file.handle)...)
	}
}

func (f *filesystem) Read(interrupt <-chan struct{}, in *fuse.ReadIn, buffer []byte) (fuse.ReadResult, fuse.Status) {
	var count int
	status := f.perform(interrupt, f.actingFor(in.Caller, in.Fh), func(ctx context.Context, nfs nfs3.Caller) (err error) {
		count, err = nfs.Read(ctx, f.nodes.handle(in.NodeId), in.Offset, buffer[:in.Size])
		return err
	})
	return fuse.ReadResultData(buffer[:count]), status
}

func (f *filesystem) Write(interrupt <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	var count int
	status := f.perform(interrupt, f.actingFor(in.Caller, in.Fh), func(ctx context.Context, nfs nfs3.Caller) (err error) {
		count, err = nfs.Write(ctx, f.nodes.handle(in.NodeId), in.Offset, data)
		return err
	})
	// A short write is reported as such, and the next one meets the error. Mapped pages get no next one.
	if count > 0 && in.WriteFlags&fuse.WRITE_CACHE == 0 {
		status = fuse.OK
	}
	return uint32(count), status
}

// Fsync has nothing left to do, since every write is stable before it is acknowledged.
func (f *filesystem) Fsync(<-chan struct{}, *fuse.FsyncIn) fuse.Status { return fuse.OK }
