package sshlink

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"
)

// A testServer is an SSH server on loopback that runs commands as the user of the test. Like a
// stock sshd it has several host keys, and like some login shells it prints a greeting.
type testServer struct {
	host     Host
	greeting string
	// path precedes PATH for commands.
	path  string
	dials atomic.Int32
	// requests receives those that are not for a command.
	requests chan *ssh.Request
	commands sync.WaitGroup
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSigner() (ssh.Signer, string) {
	private, public, err := NewKey()
	return must(ssh.ParsePrivateKey(must(private, err))), public
}

func newTestServer(t *testing.T) *testServer {
	hostKey, pinned := newSigner()
	userKey, _ := newSigner()
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(key.Marshal(), userKey.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(must(ssh.NewSignerFromKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)))))
	config.AddHostKey(hostKey)

	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	s := &testServer{requests: make(chan *ssh.Request, 8), path: t.TempDir()}
	s.host = Host{User: "root", HostKey: pinned, Key: userKey, Architecture: runtime.GOARCH, Folder: t.TempDir() + "/it's here"}
	s.host.Dial = func(ctx context.Context) (net.Conn, error) {
		s.dials.Add(1)
		return new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
	}
	t.Cleanup(func() {
		_ = listener.Close()
		s.commands.Wait()
	})
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(socket, config)
		}
	}()
	return s
}

func (s *testServer) serve(socket net.Conn, config *ssh.ServerConfig) {
	_, channels, requests, err := ssh.NewServerConn(socket, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		if channel, requests, err := offer.Accept(); err == nil {
			go s.session(channel, requests)
		}
	}
}

func (s *testServer) session(channel ssh.Channel, requests <-chan *ssh.Request) {
	for request := range requests {
		payload := struct{ Command string }{"exec /bin/sh"}
		if request.Type != "shell" && (request.Type != "exec" || ssh.Unmarshal(request.Payload, &payload) != nil) {
			s.requests <- request
			_ = request.Reply(true, nil)
			continue
		}
		s.commands.Add(1)
		_ = request.Reply(true, nil)
		go s.execute(channel, payload.Command)
	}
}

func (s *testServer) execute(channel ssh.Channel, line string) {
	defer s.commands.Done()
	defer channel.Close()
	_, _ = io.WriteString(channel, s.greeting)
	command := exec.Command("/bin/sh", "-c", line)
	command.Env = []string{"PATH=" + s.path + ":" + os.Getenv("PATH")}
	command.Stdout, command.Stderr = channel, channel.Stderr()
	input := must(command.StdinPipe())
	go func() {
		_, _ = io.Copy(input, channel)
		_ = input.Close()
	}()
	_ = command.Run()
	_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(command.ProcessState.ExitCode())}))
}
