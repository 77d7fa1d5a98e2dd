package relay

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent/internal/pace"
)

// patience bounds a script's wait for its controller, during which no other task can run.
const patience = 2 * time.Minute

const closedFile = "closed"

// A Spool is a task's scratch folder, through which its worker and the agent's servers pass frames.
type Spool string

func (s Spool) path(index int) string { return filepath.Join(string(s), strconv.Itoa(index)) }

// Has reports whether a frame is waiting.
func (s Spool) Has(index int) bool {
	_, err := os.Lstat(s.path(index))
	return err == nil
}

// Closed reports whether the script has put its last frame.
func (s Spool) Closed() bool {
	_, err := os.Lstat(filepath.Join(string(s), closedFile))
	return err == nil
}

// Put adds a frame, all at once.
func (s Spool) Put(index int, frame []byte) error {
	file, err := os.CreateTemp(string(s), "frame-")
	if err != nil {
		return err
	}
	_, err = file.Write(frame)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), s.path(index))
}

// Get returns a frame, or nil if it is not there.
func (s Spool) Get(index int) ([]byte, error) {
	frame, err := os.ReadFile(s.path(index))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return frame, err
}

// Discard removes the frames before one. Those that it cannot go with the folder.
func (s Spool) Discard(before int) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if index, err := strconv.Atoi(entry.Name()); err == nil && index < before {
			_ = os.Remove(s.path(index))
		}
	}
}

// Send passes a stream to the controller, and returns once that has all of it.
func (s Spool) Send(ctx context.Context, from io.Reader) error {
	packer := NewPacker(from)
	for index := 0; ; index++ {
		frame, err := packer.Next()
		if err != nil {
			return err
		}
		if frame == nil {
			if err := os.WriteFile(filepath.Join(string(s), closedFile), nil, 0o600); err != nil {
				return err
			}
			return await(ctx, func() bool { return !s.Has(index - 1) })
		}
		if err := await(ctx, func() bool { return !s.Has(index - Window) }); err != nil {
			return err
		}
		if err := s.Put(index, frame); err != nil {
			return err
		}
	}
}

// Receive writes the controller's stream, and returns nil only if all of it came.
func (s Spool) Receive(ctx context.Context, to io.Writer) error {
	for index, unpacker := 0, NewUnpacker(to); !unpacker.Ended(); index++ {
		// After a broken connection, frames that were used may come again.
		if err := await(ctx, func() bool { s.Discard(index); return s.Has(index) }); err != nil {
			return err
		}
		frame, err := s.Get(index)
		if err == nil {
			err = unpacker.Take(frame)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func await(ctx context.Context, holds func() bool) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the controller moved no data for "+patience.String()))
	defer cancel()
	for pacer := pace.New(2*time.Millisecond, 50*time.Millisecond); !holds(); {
		if err := pacer.Pause(ctx); err != nil {
			return err
		}
	}
	return nil
}
