package nfs3

import (
	"context"
	"errors"
)

// Read fills buffer from offset on. It returns less only at the end of the file.
func (c Caller) Read(ctx context.Context, file Handle, offset uint64, buffer []byte) (int, error) {
	done := 0
	for done < len(buffer) {
		count := min(len(buffer)-done, c.client.readSize)
		reply, err := c.call(ctx, procRead, file.args().Uint64(offset+uint64(done)).Uint32(uint32(count)))
		if err != nil {
			return done, err
		}
		readOptionalAttributes(reply.Reader)
		reply.Skip(4) // The count, which the data repeats.
		atEnd, data := reply.Bool(), reply.Opaque()
		done += copy(buffer[done:], data)
		if atEnd || len(data) == 0 {
			return done, reply.Err()
		}
	}
	return done, nil
}

// Write stores data at offset, and returns how much of it is on the server's stable storage: all, unless it fails.
// Nothing is ever left to commit, so a restart of either side loses no write that was acknowledged.
func (c Caller) Write(ctx context.Context, file Handle, offset uint64, data []byte) (int, error) {
	const fileSync = 2
	done := 0
	for done < len(data) {
		part := data[done:min(len(data), done+c.client.writeSize)]
		args := file.args().Uint64(offset + uint64(done)).Uint32(uint32(len(part))).Uint32(fileSync).Opaque(part)
		reply, err := c.call(ctx, procWrite, args)
		if err != nil {
			return done, err
		}
		readChangeRecord(reply.Reader)
		count, stability := int(reply.Uint32()), reply.Uint32()
		if count <= 0 || count > len(part) || stability != fileSync {
			return done, errors.New("the server did not confirm that a write is on stable storage")
		}
		done += count
	}
	return done, nil
}

// Readlink returns the target of a symbolic link.
func (c Caller) Readlink(ctx context.Context, link Handle) (string, error) {
	reply, err := c.call(ctx, procReadlink, link.args())
	if err != nil {
		return "", err
	}
	readOptionalAttributes(reply.Reader)
	return reply.Text(), reply.Err()
}
