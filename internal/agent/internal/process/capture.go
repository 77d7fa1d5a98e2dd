package process

import (
	"io"
	"os"
	"syscall"
	"time"
)

// A capture copies a program's output. It cannot wait for the end of the pipe, which a daemon that
// the program started may hold open for ever.
type capture struct {
	readEnd, writeEnd *os.File
	destination       io.Writer
	paused            chan struct{}
}

func newCapture(destination io.Writer) (*capture, error) {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &capture{readEnd: readEnd, writeEnd: writeEnd, destination: destination, paused: make(chan struct{})}
	go func() {
		_, _ = io.Copy(destination, readEnd) // It ends at the deadline that finish sets.
		close(c.paused)
	}()
	return c, nil
}

// finish is called once the program has ended, when all that it printed is copied or in the pipe.
func (c *capture) finish() {
	defer c.readEnd.Close()
	defer c.writeEnd.Close()
	_ = c.readEnd.SetReadDeadline(time.Now())
	<-c.paused
	raw, err := c.readEnd.SyscallConn()
	if err != nil {
		return
	}
	// The descriptor does not block, and one read takes all that a pipe of the usual size holds.
	_ = raw.Control(func(fd uintptr) {
		const largestPipe = 1 << 20
		buffer := make([]byte, 64<<10)
		for left := largestPipe; left > 0; left -= len(buffer) {
			n, _ := syscall.Read(int(fd), buffer)
			if n <= 0 {
				return
			}
			_, _ = c.destination.Write(buffer[:n])
		}
	})
}
