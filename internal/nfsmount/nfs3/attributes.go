package nfs3

import (
	"context"
	"math"
	"syscall"
	"time"

	"github.com/lipari-deploy/lipari/internal/nfsmount/xdr"
)

// Attributes describe a file.
type Attributes struct {
	// Mode holds the type and the permissions, as stat(2) does.
	Mode                        uint32
	Links, UID, GID             uint32
	Size, Used                  uint64
	Major, Minor                uint32
	FileID                      uint64
	Accessed, Modified, Changed time.Time
}

// Type returns the S_IFMT bits of the mode.
func (a Attributes) Type() uint32 { return a.Mode & syscall.S_IFMT }

// Changes lists the attributes to set. Nil leaves one as it is.
type Changes struct {
	Mode, UID, GID     *uint32
	Size               *uint64
	Accessed, Modified *NewTime
}

// NewTime is the server's present time if Now is set, and otherwise At.
type NewTime struct {
	Now bool
	At  time.Time
}

// Usage is the size and the free room of the exported filesystem.
type Usage struct {
	Bytes, FreeBytes, AvailableBytes uint64
	Files, FreeFiles                 uint64
}

// GetAttr returns a file's attributes.
func (c Caller) GetAttr(ctx context.Context, file Handle) (Attributes, error) {
	reply, err := c.call(ctx, procGetAttr, file.args())
	if err != nil {
		return Attributes{}, err
	}
	return readAttributes(reply.Reader), reply.Err()
}

// SetAttr changes a file's attributes and returns them all.
func (c Caller) SetAttr(ctx context.Context, file Handle, changes Changes) (Attributes, error) {
	const guarded = false
	reply, err := c.call(ctx, procSetAttr, changes.appendTo(file.args()).Bool(guarded))
	if err != nil {
		return Attributes{}, err
	}
	return c.attributesAfter(ctx, file, readChangeRecord(reply.Reader))
}

// Usage asks how full the filesystem that holds file is.
func (c Caller) Usage(ctx context.Context, file Handle) (Usage, error) {
	r, err := c.call(ctx, procFSStat, file.args())
	if err != nil {
		return Usage{}, err
	}
	readOptionalAttributes(r.Reader)
	return Usage{
		Bytes: r.Uint64(), FreeBytes: r.Uint64(), AvailableBytes: r.Uint64(),
		Files: r.Uint64(), FreeFiles: r.Uint64(),
	}, r.Err()
}

// attributesAfter fetches the attributes that a reply was free to leave out.
func (c Caller) attributesAfter(ctx context.Context, file Handle, given *Attributes) (Attributes, error) {
	if given != nil {
		return *given, nil
	}
	return c.GetAttr(ctx, file)
}

var fileTypes = map[uint32]uint32{
	1: syscall.S_IFREG, 2: syscall.S_IFDIR, 3: syscall.S_IFBLK, 4: syscall.S_IFCHR,
	5: syscall.S_IFLNK, 6: syscall.S_IFSOCK, 7: syscall.S_IFIFO,
}

func readAttributes(r *xdr.Reader) Attributes {
	a := Attributes{
		Mode:  fileTypes[r.Uint32()] | r.Uint32()&0o7777,
		Links: r.Uint32(), UID: r.Uint32(), GID: r.Uint32(),
		Size: r.Uint64(), Used: r.Uint64(),
		Major: r.Uint32(), Minor: r.Uint32(),
	}
	r.Skip(8) // The filesystem's number.
	a.FileID = r.Uint64()
	a.Accessed, a.Modified, a.Changed = readTime(r), readTime(r), readTime(r)
	return a
}

func readTime(r *xdr.Reader) time.Time { return time.Unix(int64(r.Uint32()), int64(r.Uint32())) }

// readOptionalAttributes returns nil for attributes that are absent or cut short.
func readOptionalAttributes(r *xdr.Reader) *Attributes {
	if !r.Bool() {
		return nil
	}
	if a := readAttributes(r); r.Err() == nil {
		return &a
	}
	return nil
}

// readChangeRecord reads wcc_data, and returns the attributes after the change.
func readChangeRecord(r *xdr.Reader) *Attributes {
	if r.Bool() {
		r.Skip(24) // The size and two times before the change.
	}
	return readOptionalAttributes(r)
}

func (c Changes) appendTo(w *xdr.Writer) *xdr.Writer {
	for _, field := range []*uint32{c.Mode, c.UID, c.GID} {
		if w.Bool(field != nil); field != nil {
			w.Uint32(*field)
		}
	}
	if w.Bool(c.Size != nil); c.Size != nil {
		w.Uint64(*c.Size)
	}
	return c.Modified.appendTo(c.Accessed.appendTo(w))
}

// appendTo clamps a time to the protocol's range, 1970 to 2106.
func (t *NewTime) appendTo(w *xdr.Writer) *xdr.Writer {
	const keep, serverTime, clientTime = 0, 1, 2
	switch {
	case t == nil:
		return w.Uint32(keep)
	case t.Now:
		return w.Uint32(serverTime)
	}
	seconds := min(max(t.At.Unix(), 0), math.MaxUint32)
	return w.Uint32(clientTime).Uint32(uint32(seconds)).Uint32(uint32(t.At.Nanosecond()))
}
