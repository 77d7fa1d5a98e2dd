package protocol

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

const (
	socketName = "supervisor.sock"
	// Packets keep each message, and the descriptor that goes with it, apart from the next.
	socketKind = "unixpacket"
	maxMessage = 64 << 10
)

// ErrNoSupervisor says that nothing listens on a deployment's socket.
var ErrNoSupervisor = errors.New(`the deployment's machines are stopped; run "lipari up" to start them`)

// withSocket calls use with an address of the socket that fits the kernel's 108 bytes, however
// long the folder's path is.
func (f Folder) withSocket(use func(*net.UnixAddr) error) error {
	folder, err := os.Open(string(f))
	if err != nil {
		return err
	}
	defer folder.Close()
	return use(&net.UnixAddr{Net: socketKind, Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName)})
}

// Listen replaces the deployment's socket with one that only a user can open.
func (f Folder) Listen(user int) (listener *net.UnixListener, err error) {
	path := filepath.Join(string(f), socketName)
	if err := os.RemoveAll(path); err != nil {
		return nil, err
	}
	err = f.withSocket(func(address *net.UnixAddr) error {
		listener, err = net.ListenUnix(socketKind, address)
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := errors.Join(os.Chmod(path, 0o600), os.Lchown(path, user, -1)); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// An Answer is the last Reply to a request, with the file that came with it, if any.
type Answer struct {
	Reply
	File *os.File
}

// Call sends a request to the deployment's supervisor, and waits for its answer.
func (f Folder) Call(ctx context.Context, request Request, waiting func(cause string)) (Answer, error) {
	request.Version = Version
	if err := errors.Join(request.Check(), ctx.Err()); err != nil {
		return Answer{}, err
	}
	conn, err := f.connect()
	if err != nil {
		return Answer{}, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	var answer Answer
	for err = Send(conn, request, nil); err == nil; {
		answer.Reply, answer.File, err = Receive[Reply](conn)
		switch {
		case err != nil:
		case answer.Error != "":
			return Answer{}, remoteError{answer.Error, syscall.Errno(answer.Errno)}
		case answer.Waiting == "":
			return answer, nil
		case waiting != nil:
			waiting(answer.Waiting)
		}
	}
	if ctx.Err() != nil {
		return Answer{}, ctx.Err()
	}
	return Answer{}, fmt.Errorf("the supervisor hung up (see %s): %w", f.Log(), err)
}

func (f Folder) connect() (conn *net.UnixConn, err error) {
	err = f.withSocket(func(address *net.UnixAddr) error {
		conn, err = net.DialUnix(socketKind, nil, address)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, ErrNoSupervisor
	}
	return conn, err
}

// A remoteError lets callers recognise causes such as a refused connection.
type remoteError struct {
	text  string
	errno syscall.Errno
}

func (e remoteError) Error() string        { return e.text }
func (e remoteError) Is(target error) bool { return e.errno != 0 && errors.Is(e.errno, target) }

// Send writes one message, and passes the socket along with it unless that is nil.
func Send[M Request | Reply](conn *net.UnixConn, message M, socket *net.TCPConn) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(data) > maxMessage {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", len(data), maxMessage)
	}
	if socket == nil {
		_, err = conn.Write(data)
		return err
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := raw.Control(func(fd uintptr) { _, _, err = conn.WriteMsgUnix(data, syscall.UnixRights(int(fd)), nil) })
	return errors.Join(controlErr, err)
}

// Receive reads one message, and the file passed with it, if any.
func Receive[M Request | Reply](conn *net.UnixConn) (message M, file *os.File, err error) {
	data, control := make([]byte, maxMessage), make([]byte, syscall.CmsgSpace(4))
	size, controlSize, _, _, err := conn.ReadMsgUnix(data, control)
	if err != nil {
		return message, nil, err
	}
	if err := json.Unmarshal(data[:size], &message); err != nil {
		return message, nil, fmt.Errorf("cannot read the message: %w", err)
	}
	if controls, _ := syscall.ParseSocketControlMessage(control[:controlSize]); len(controls) == 1 {
		if fds, _ := syscall.ParseUnixRights(&controls[0]); len(fds) > 0 {
			file = os.NewFile(uintptr(fds[0]), "connection")
		}
	}
	return message, file, nil
}
