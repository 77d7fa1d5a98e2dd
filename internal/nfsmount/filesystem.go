package nfsmount

import (
	"context"
	"errors"
	"log"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/lipari-deploy/lipari/internal/nfsmount/nfs3"
	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
)

// interruptGrace is how long a call goes on after a signal to its process. The kernel reports every signal,
// harmless ones too, and programs do not expect EINTR from a filesystem that works.
const interruptGrace = 2 * time.Second

// filesystem turns the kernel's requests into NFS calls. It uses FUSE's raw interface because, like NFS,
// that names files by identity and not by path, which other machines may change.
type filesystem struct {
	fuse.RawFileSystem
	lifetime context.Context
	client   *nfs3.Client
	log      *log.Logger

	nodes    *nodeTable
	files    descriptors[*openFile]
	listings descriptors[*listing]
	hidden   hiddenFiles
}

func newFilesystem(lifetime context.Context, client *nfs3.Client, logger *log.Logger) *filesystem {
	return &filesystem{
		RawFileSystem: fuse.NewDefaultRawFileSystem(),
		lifetime:      lifetime,
		client:        client,
		log:           logger,
		nodes:         newNodeTable(client.Root()),
	}
}

// operation is the work of one request.
type operation func(ctx context.Context, nfs nfs3.Caller) error

// perform runs op for a user, until it is done or the kernel interrupts it.
func (f *filesystem) perform(interrupt <-chan struct{}, who rpc.Credentials, op operation) fuse.Status {
	ctx, cancel := context.WithCancel(f.lifetime)
	defer cancel()
	go func() {
		select {
		case <-interrupt:
			time.AfterFunc(interruptGrace, cancel)
		case <-ctx.Done():
		}
	}()
	return f.status(op(ctx, f.client.As(who)))
}

func (f *filesystem) status(err error) fuse.Status {
	var errno syscall.Errno
	switch {
	case err == nil:
		return fuse.OK
	case errors.As(err, &errno):
		return fuse.Status(errno)
	case f.lifetime.Err() != nil:
		return fuse.Status(syscall.ENOTCONN)
	case errors.Is(err, context.Canceled):
		return fuse.EINTR
	case errors.Is(err, rpc.ErrDenied):
		return fuse.EACCES
	}
	f.log.Printf("cannot complete a request: %v", err)
	return fuse.EIO
}
