package nfsmount

import (
	"context"
	"errors"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/lipari-deploy/lipari/internal/nfsmount/nfs3"
)

const permissionBits = 0o7777

// finder returns the file at a place, perhaps after making it.
type finder func(ctx context.Context, nfs nfs3.Caller, place nfs3.Place) (nfs3.File, error)

// enter runs find for a name, and introduces the result to the kernel.
func (f *filesystem) enter(interrupt <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut, find finder) fuse.Status {
	if len(name) > maxName {
		return fuse.Status(syscall.ENAMETOOLONG)
	}
	return f.perform(interrupt, credentials(in.Caller), func(ctx context.Context, nfs nfs3.Caller) error {
		file, err := find(ctx, nfs, f.nodes.place(in.NodeId, name))
		if err != nil {
			return err
		}
		// The entry's own timeout stays zero: another machine may point the name elsewhere at any moment.
		*out = fuse.EntryOut{NodeId: f.nodes.remember(file.Handle), Attr: kernelAttributes(file.Attributes)}
		out.SetAttrTimeout(attributeLife(file.Attributes))
		return nil
	})
}

func (f *filesystem) Lookup(interrupt <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	return f.enter(interrupt, in, name, out, func(ctx context.Context, nfs nfs3.Caller, place nfs3.Place) (nfs3.File, error) {
		return nfs.Lookup(ctx, place)
	})
}

func (f *filesystem) Forget(id, references uint64) { f.nodes.forget(id, references) }

func (f *filesystem) Mkdir(interrupt <-chan struct{}, in *fuse.MkdirIn, name string, out *fuse.EntryOut) fuse.Status {
	return f.enter(interrupt, &in.InHeader, name, out, func(ctx context.Context, nfs nfs3.Caller, place nfs3.Place) (nfs3.File, error) {
		return nfs.Mkdir(ctx, place, in.Mode&permissionBits)
	})
}

func (f *filesystem) Mknod(interrupt <-chan struct{}, in *fuse.MknodIn, name string, out *fuse.EntryOut) fuse.Status {
	if in.Mode&syscall.S_IFMT != syscall.S_IFREG {
		return fuse.EPERM
	}
	return f.enter(interrupt, &in.InHeader, name, out, func(ctx context.Context, nfs nfs3.Caller, place nfs3.Place) (nfs3.File, error) {
		return nfs.CreateExclusive(ctx, place, in.Mode&permissionBits)
	})
}

func (f *filesystem) Symlink(interrupt <-chan struct{}, in *fuse.InHeader, target, name string, out *fuse.EntryOut) fuse.Status {
	return f.enter(interrupt, in, name, out, func(ctx context.Context, nfs nfs3.Caller, place nfs3.Place) (nfs3.File, error) {
		return nfs.Symlink(ctx, place, target)
	})
}

func (f *filesystem) Link(interrupt <-chan struct{}, in *fuse.LinkIn, name string, out *fuse.EntryOut) fuse.Status {
	return f.enter(interrupt, &in.InHeader, name, out, func(ctx context.Context, nfs nfs3.Caller, place nfs3.Place) (nfs3.File, error) {
		return nfs.Link(ctx, f.nodes.handle(in.Oldnodeid), place)
	})
}

func (f *filesystem) Readlink(interrupt <-chan struct{}, in *fuse.InHeader) ([]byte, fuse.Status) {
	var target string
	status := f.perform(interrupt, credentials(in.Caller), func(ctx context.Context, nfs nfs3.Caller) (err error) {
		target, err = nfs.Readlink(ctx, f.nodes.handle(in.NodeId))
		return err
	})
	return []byte(target), status
}

func (f *filesystem) Unlink(interrupt <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	place := f.nodes.place(in.NodeId, name)
	return f.perform(interrupt, credentials(in.Caller), func(ctx context.Context, nfs nfs3.Caller) error {
		file, open := f.openAt(ctx, nfs, place)
		if !open {
			return nfs.Remove(ctx, place)
		}
		hideout := newHideout(place.Dir)
		if err := nfs.Rename(ctx, place, hideout); err != nil {
			return err
		}
		f.removeWhenClosed(ctx, file, hiddenName{hideout, nfs})
		return nil
	})
}

func (f *filesystem) Rename(interrupt <-chan struct{}, in *fuse.RenameIn, oldName, newName string) fuse.Status {
	if in.Flags != 0 {
		return fuse.EINVAL
	}
	from, to := f.nodes.place(in.NodeId, oldName), f.nodes.place(in.Newdir, newName)
	return f.perform(interrupt, credentials(in.Caller), func(ctx context.Context, nfs nfs3.Caller) error {
		// A link keeps the replaced file for its readers with no moment at which the destination is missing.
		// Where the server allows no link, the rename matters more than they do.
		if replaced, open := f.openAt(ctx, nfs, to); open {
			hideout := newHideout(to.Dir)
			if _, err := nfs.Link(ctx, replaced, hideout); err == nil {
				defer f.removeWhenClosed(ctx, replaced, hiddenName{hideout, nfs})
			}
		}
		return nfs.Rename(ctx, from, to)
	})
}

func (f *filesystem) Rmdir(interrupt <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	place := f.nodes.place(in.NodeId, name)
	return f.perform(interrupt, credentials(in.Caller), func(ctx context.Context, nfs nfs3.Caller) error {
		dir, err := nfs.Lookup(ctx, place)
		if err != nil {
			return err
		}
		f.hidden.awaitNoneIn(dir.Handle)
		err = nfs.Rmdir(ctx, place)
		if errors.Is(err, syscall.EEXIST) { // POSIX lets a server say this instead.
			return syscall.ENOTEMPTY
		}
		return err
	})
}
