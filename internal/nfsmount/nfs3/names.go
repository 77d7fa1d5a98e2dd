package nfs3

import (
	"context"
	"errors"
	"math/rand/v2"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
)

// File is what a name leads to.
type File struct {
	Handle Handle
	Attributes
}

// Lookup finds a name.
func (c Caller) Lookup(ctx context.Context, place Place) (File, error) {
	reply, err := c.call(ctx, procLookup, place.args())
	if err != nil {
		return File{}, err
	}
	return c.readFile(ctx, reply)
}

// Create makes a regular file, or returns the one that is there, emptied if truncate is set.
func (c Caller) Create(ctx context.Context, place Place, mode uint32, truncate bool) (File, error) {
	const unchecked = 0
	initial := Changes{Mode: &mode}
	if truncate {
		initial.Size = new(uint64)
	}
	reply, err := c.call(ctx, procCreate, initial.appendTo(place.args().Uint32(unchecked)))
	if err != nil {
		return File{}, err
	}
	return c.readNewFile(ctx, reply, place)
}

// CreateExclusive makes a regular file, and succeeds for only one of any number of racing clients.
func (c Caller) CreateExclusive(ctx context.Context, place Place, mode uint32) (File, error) {
	// The server recognises a repeat by the verifier, even after a restart, for it keeps it in the file's times.
	// Some filesystems have only 31 bits for each of the two.
	const exclusive, verifierBits = 2, 0x7fffff7f_7fffff7f
	reply, err := c.call(ctx, procCreate, place.args().Uint32(exclusive).Uint64(rand.Uint64()&verifierBits))
	if err != nil {
		return File{}, err
	}
	file, err := c.readNewFile(ctx, reply, place)
	if err != nil {
		return File{}, err
	}
	now := &NewTime{Now: true}
	file.Attributes, err = c.SetAttr(ctx, file.Handle, Changes{Mode: &mode, Accessed: now, Modified: now})
	return file, err
}

// Mkdir makes a directory. After a lost reply, a directory found in its place counts as made by this call.
func (c Caller) Mkdir(ctx context.Context, place Place, mode uint32) (File, error) {
	reply, err := c.call(ctx, procMkdir, Changes{Mode: &mode}.appendTo(place.args()))
	if metItself(reply, err, syscall.EEXIST) {
		return c.confirm(ctx, place, err, func(found File) bool { return found.Type() == syscall.S_IFDIR })
	}
	if err != nil {
		return File{}, err
	}
	return c.readNewFile(ctx, reply, place)
}

// Symlink makes a symbolic link.
func (c Caller) Symlink(ctx context.Context, place Place, target string) (File, error) {
	mode := uint32(0o777)
	reply, err := c.call(ctx, procSymlink, Changes{Mode: &mode}.appendTo(place.args()).Text(target))
	if metItself(reply, err, syscall.EEXIST) {
		return c.confirm(ctx, place, err, func(found File) bool {
			actual, err := c.Readlink(ctx, found.Handle)
			return err == nil && actual == target
		})
	}
	if err != nil {
		return File{}, err
	}
	return c.readNewFile(ctx, reply, place)
}

// Link gives a file one more name.
func (c Caller) Link(ctx context.Context, file Handle, place Place) (File, error) {
	reply, err := c.call(ctx, procLink, place.appendTo(file.args()))
	if metItself(reply, err, syscall.EEXIST) {
		return c.confirm(ctx, place, err, file.is)
	}
	if err != nil {
		return File{}, err
	}
	attributes, err := c.attributesAfter(ctx, file, readOptionalAttributes(reply.Reader))
	return File{Handle: file, Attributes: attributes}, err
}

// Rename moves a name, replacing what is at the destination.
func (c Caller) Rename(ctx context.Context, from, to Place) error {
	// Only the handle can tell afterwards whether a source that has vanished went to the destination.
	source, err := c.Lookup(ctx, from)
	if err != nil {
		return err
	}
	reply, err := c.call(ctx, procRename, to.appendTo(from.args()))
	if metItself(reply, err, syscall.ENOENT) {
		_, err = c.confirm(ctx, to, err, source.Handle.is)
	}
	return err
}

// Remove deletes a name that is not a directory's.
func (c Caller) Remove(ctx context.Context, place Place) error {
	return c.remove(ctx, procRemove, place)
}

// Rmdir deletes an empty directory.
func (c Caller) Rmdir(ctx context.Context, place Place) error {
	return c.remove(ctx, procRmdir, place)
}

func (c Caller) remove(ctx context.Context, procedure uint32, place Place) error {
	reply, err := c.call(ctx, procedure, place.args())
	if metItself(reply, err, syscall.ENOENT) {
		return nil
	}
	return err
}

// metItself tells whether a refusal may come from the call's own first run, whose reply was lost.
// A server's cache of replies hides most such cases, but does not survive a restart.
func metItself(reply rpc.Reply, err error, symptom syscall.Errno) bool {
	return reply.Resent && errors.Is(err, symptom)
}

// confirm returns the file at place if it is what the call meant to put there, and otherwise the refusal.
func (c Caller) confirm(ctx context.Context, place Place, refusal error, intended func(File) bool) (File, error) {
	found, err := c.Lookup(ctx, place)
	if err == nil && intended(found) {
		return found, nil
	}
	if ctx.Err() != nil {
		return File{}, ctx.Err()
	}
	return File{}, refusal
}

func (h Handle) is(file File) bool { return file.Handle == h }

func (c Caller) readNewFile(ctx context.Context, reply rpc.Reply, place Place) (File, error) {
	if hasHandle := reply.Bool(); !hasHandle {
		return c.Lookup(ctx, place)
	}
	return c.readFile(ctx, reply)
}

func (c Caller) readFile(ctx context.Context, reply rpc.Reply) (File, error) {
	handle, given := Handle(reply.Text()), readOptionalAttributes(reply.Reader)
	if reply.Err() != nil {
		return File{}, reply.Err()
	}
	attributes, err := c.attributesAfter(ctx, handle, given)
	return File{Handle: handle, Attributes: attributes}, err
}
