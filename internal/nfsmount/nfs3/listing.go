package nfs3

import (
	"context"
	"errors"

	"github.com/lipari-deploy/lipari/internal/nfsmount/xdr"
)

const (
	listingPageSize = 64 << 10
	listingTries    = 10
)

// Entry is a name in a listing.
type Entry struct {
	Name   string
	FileID uint64
	// Type holds the S_IFMT bits, or zero if the server did not say.
	Type uint32
}

// List returns all of a directory's entries. It starts again if the server loses its place because of a change.
func (c Caller) List(ctx context.Context, dir Handle) ([]Entry, error) {
	for range listingTries {
		if entries, err := c.listOnce(ctx, dir); !errors.Is(err, errBadCookie) {
			return entries, err
		}
	}
	return nil, errBadCookie
}

func (c Caller) listOnce(ctx context.Context, dir Handle) ([]Entry, error) {
	var entries []Entry
	var cookie, verifier uint64
	size := uint32(min(listingPageSize, c.client.readSize))
	for {
		reply, err := c.call(ctx, procReadDirPlus, dir.args().Uint64(cookie).Uint64(verifier).Uint32(size).Uint32(size))
		if err != nil {
			return nil, err
		}
		readOptionalAttributes(reply.Reader)
		verifier = reply.Uint64()
		start := cookie
		for reply.Bool() {
			var entry Entry
			entry, cookie = readEntry(reply.Reader)
			entries = append(entries, entry)
		}
		if atEnd := reply.Bool(); atEnd || reply.Err() != nil {
			return entries, reply.Err()
		}
		if cookie == start {
			return nil, errors.New("the server's listing of a directory does not advance")
		}
	}
}

func readEntry(r *xdr.Reader) (entry Entry, cookie uint64) {
	entry.FileID, entry.Name, cookie = r.Uint64(), r.Text(), r.Uint64()
	if attributes := readOptionalAttributes(r); attributes != nil {
		entry.Type = attributes.Type()
	}
	if hasHandle := r.Bool(); hasHandle {
		r.Opaque()
	}
	return entry, cookie
}
