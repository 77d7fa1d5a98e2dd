//go:build linux

package supervisor

import (
	"context"
	"errors"
	"log"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

// accept handles each connection in a goroutine of its own, until the listener is closed.
func accept(listener net.Listener, handle func(net.Conn)) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			log.Print(err)
			time.Sleep(time.Second)
			continue
		}
		go func() {
			defer conn.Close()
			handle(conn)
		}()
	}
}

// answer serves the one request of a connection.
func (s *supervisor) answer(conn *net.UnixConn) {
	request, file, err := protocol.Receive[protocol.Request](conn)
	if file != nil {
		file.Close()
	}
	if err == nil {
		err = errors.Join(s.checkPeer(conn), request.Check())
	}
	s.work.RLock()
	defer s.work.RUnlock()
	var reply protocol.Reply
	var socket *net.TCPConn
	if err == nil {
		reply, socket, err = s.perform(conn, request)
	}
	if err != nil {
		var errno syscall.Errno
		errors.As(err, &errno)
		reply = protocol.Reply{Error: err.Error(), Errno: int(errno)}
	}
	// A client that has gone needs no answer.
	_ = protocol.Send(conn, reply, socket)
	if socket != nil {
		socket.Close()
	}
}

func (s *supervisor) checkPeer(conn *net.UnixConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var peer *unix.Ucred
	controlErr := raw.Control(func(fd uintptr) { peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) })
	if err := errors.Join(controlErr, err); err != nil {
		return err
	}
	if peer.Uid != 0 && int(peer.Uid) != s.owner {
		return errors.New("the deployment belongs to another user")
	}
	return nil
}

func (s *supervisor) perform(conn *net.UnixConn, request protocol.Request) (reply protocol.Reply, socket *net.TCPConn, err error) {
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	go func() {
		_, _ = conn.Read(make([]byte, 1))
		cancel()
	}()
	switch request.Verb {
	case protocol.Ping:
		reply.Process = os.Getpid()
	case protocol.List:
		reply.Running = s.names((*machine).running)
	case protocol.Boot:
		err = s.boot(ctx, request.Machine, request.Order, func(cause string) { _ = protocol.Send(conn, protocol.Reply{Waiting: cause}, nil) })
	case protocol.Dial:
		socket, err = s.dial(ctx, request.Machine, request.Port)
	case protocol.Expose:
		reply.Endpoint, err = s.expose(request.Machine, request.Port, request.Public)
	case protocol.Conceal:
		err = s.conceal(request.Machine, request.Port)
	case protocol.Forward:
		reply.Endpoint, err = s.forward(request.Host, request.Port)
	case protocol.AttachVolume, protocol.DetachVolume, protocol.DeleteVolume:
		err = s.onVolume(ctx, request)
	case protocol.Destroy:
		err = s.destroy(ctx, request.Machine)
	case protocol.Release:
		if reply.Process, err = os.Getpid(), s.release(ctx); err == nil {
			s.end()
		}
	}
	return reply, socket, err
}
