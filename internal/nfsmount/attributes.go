package nfsmount

import (
	"context"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"github.com/lipari-deploy/lipari/internal/nfsmount/nfs3"
	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
)

const (
	// preferredWrite invites programs to use large buffers, since each write waits for the server's disk.
	preferredWrite = 128 << 10
	blockSize      = 4096
	maxName        = 255
)

func (f *filesystem) GetAttr(interrupt <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	return f.perform(interrupt, f.actingFor(in.Caller, in.Fh()), func(ctx context.Context, nfs nfs3.Caller) error {
		attributes, err := nfs.GetAttr(ctx, f.nodes.handle(in.NodeId))
		out.Attr = kernelAttributes(attributes)
		out.SetTimeout(attributeLife(attributes))
		return err
	})
}

func (f *filesystem) SetAttr(interrupt <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	descriptor, _ := in.GetFh()
	return f.perform(interrupt, f.actingFor(in.Caller, descriptor), func(ctx context.Context, nfs nfs3.Caller) error {
		attributes, err := nfs.SetAttr(ctx, f.nodes.handle(in.NodeId), requestedChanges(in))
		out.Attr = kernelAttributes(attributes)
		out.SetTimeout(attributeLife(attributes))
		return err
	})
}

func (f *filesystem) StatFs(interrupt <-chan struct{}, in *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	return f.perform(interrupt, credentials(in.Caller), func(ctx context.Context, nfs nfs3.Caller) error {
		usage, err := nfs.Usage(ctx, f.nodes.handle(in.NodeId))
		*out = fuse.StatfsOut{
			Bsize: blockSize, Frsize: blockSize, NameLen: maxName,
			Blocks: usage.Bytes / blockSize, Bfree: usage.FreeBytes / blockSize, Bavail: usage.AvailableBytes / blockSize,
			Files: usage.Files, Ffree: usage.FreeFiles,
		}
		return err
	})
}

// actingFor returns the opener for a request through an open file, and otherwise the caller.
func (f *filesystem) actingFor(caller fuse.Caller, descriptor uint64) rpc.Credentials {
	if file := f.files.get(descriptor); file != nil {
		return file.opener
	}
	return credentials(caller)
}

// attributeLife is how long the kernel may keep attributes. A lookup alone does not make a file's size fresh:
// the kernel discards its reply if an older one came in meanwhile. With no life, the permission check of an open
// asks once more, and whatever can overtake that second question was itself asked after the open began.
func attributeLife(a nfs3.Attributes) time.Duration {
	if a.Type() == unix.S_IFREG {
		return 0
	}
	return time.Second
}

func kernelAttributes(a nfs3.Attributes) fuse.Attr {
	attr := fuse.Attr{
		Ino: a.FileID, Mode: a.Mode, Nlink: a.Links, Owner: fuse.Owner{Uid: a.UID, Gid: a.GID},
		Size: a.Size, Blocks: (a.Used + 511) / 512, Blksize: preferredWrite,
		Rdev: uint32(unix.Mkdev(a.Major, a.Minor)),
	}
	attr.SetTimes(&a.Accessed, &a.Modified, &a.Changed)
	return attr
}

func requestedChanges(in *fuse.SetAttrIn) nfs3.Changes {
	return nfs3.Changes{
		Mode: ifSet(in.GetMode()), UID: ifSet(in.GetUID()), GID: ifSet(in.GetGID()), Size: ifSet(in.GetSize()),
		Accessed: requestedTime(ifSet(in.GetATime()), in.Valid&fuse.FATTR_ATIME_NOW != 0),
		Modified: requestedTime(ifSet(in.GetMTime()), in.Valid&fuse.FATTR_MTIME_NOW != 0),
	}
}

// requestedTime leaves "now" to the server, which allows it to any writer, and a given time only to the owner.
func requestedTime(at *time.Time, now bool) *nfs3.NewTime {
	if at == nil {
		return nil
	}
	return &nfs3.NewTime{Now: now, At: *at}
}

func ifSet[T any](value T, set bool) *T {
	if !set {
		return nil
	}
	return &value
}
