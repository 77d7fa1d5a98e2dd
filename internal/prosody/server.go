// Package prosody runs the private XMPP server of a home, which people's chat clients and machines'
// agents share. Any number of processes may use one server at once.
package prosody

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/lipari-deploy/lipari/internal/durable"
	"github.com/lipari-deploy/lipari/internal/secret"
)

// pollInterval is how often a wait looks at a lock, a file or a port.
const pollInterval = 20 * time.Millisecond

// Options change a server's settings, which it remembers. An empty one defaults to its variable of
// the environment, and then to what is remembered.
type Options struct {
	// Listen is the IP address on which clients are accepted: $LIPARI_XMPP_LISTEN, at first 127.0.0.1.
	Listen string
	// Address is the name or IP address at which other hosts reach this one: $LIPARI_XMPP_ADDRESS.
	Address string
	// Domain ends every chat address, and cannot change: $LIPARI_XMPP_DOMAIN, or lipari.localhost.
	Domain string
}

// A Server is the files of one home's Prosody, which may or may not be running.
type Server struct {
	folder   string
	settings settings
}

func folderOf(home string) string { return filepath.Join(home, "xmpp") }

// Exists tells whether a home has had a server.
func Exists(home string) bool {
	_, err := os.Stat(filepath.Join(folderOf(home), settingsFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Open returns the server of a home, and makes its settings and certificates if it has none. It starts
// nothing, and does not need Prosody to be installed.
func Open(ctx context.Context, home string, options Options) (*Server, error) {
	folder, err := filepath.Abs(folderOf(home))
	if err != nil {
		return nil, err
	}
	s := &Server{folder: folder}
	for _, name := range []string{dataFolder, pluginFolder, publicFolder, pinFolder, evictionFolder} {
		if err := os.MkdirAll(s.path(name), 0o700); err != nil {
			return nil, fmt.Errorf("cannot set up the XMPP server: %w", err)
		}
	}
	err = s.inTurn(ctx, func() (err error) {
		if s.settings, err = s.settle(options); err != nil {
			return err
		}
		return s.certify(s.settings)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot set up the XMPP server: %w", err)
	}
	return s, nil
}

// Domain is that of people's accounts.
func (s *Server) Domain() string { return s.settings.Domain }

// MachineDomain is that of the accounts of agents and their controller.
func (s *Server) MachineDomain() string { return s.settings.machines() }

// Assistant is the address of the component.
func (s *Server) Assistant() string { return s.settings.assistant() }

// Rooms is the address of the service of group rooms.
func (s *Server) Rooms() string { return s.settings.rooms() }

// Uploads is the address of the service of HTTP uploads.
func (s *Server) Uploads() string { return s.settings.uploads() }

// Host is the name or IP address to give to a client.
func (s *Server) Host() string { return s.settings.host() }

// Port takes clients, with STARTTLS.
func (s *Server) Port() int { return s.settings.ClientPort }

// WebPort serves uploads and what was published, over HTTPS.
func (s *Server) WebPort() int { return s.settings.WebPort }

// Private tells whether only this host can connect.
func (s *Server) Private() bool { return net.ParseIP(s.settings.Listen).IsLoopback() }

// ClientAddress is the host and port at which a client on this host connects.
func (s *Server) ClientAddress() string { return join(loopback, s.Port()) }

// WebAddress is the host and port at which a program on this host reaches WebPort.
func (s *Server) WebAddress() string { return join(loopback, s.WebPort()) }

// ComponentAddress is the host and port at which the assistant attaches. It is always on loopback.
func (s *Server) ComponentAddress() string { return join(loopback, s.settings.ComponentPort) }

// ComponentSecret is what the assistant attaches with.
func (s *Server) ComponentSecret() secret.Text { return secret.New(s.settings.ComponentSecret) }

// CAFile is the path of the certificate that clients must trust, in PEM.
func (s *Server) CAFile() string { return s.path(authorityCertificate) }

// Roots returns a pool that holds only the certificate of CAFile.
func (s *Server) Roots() (*x509.CertPool, error) {
	authority, err := s.authority()
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	pool.AddCert(authority.Leaf)
	return pool, nil
}

// LogFile is the path of Prosody's log.
func (s *Server) LogFile() string { return s.path(logFile) }

// Publish serves content to anyone who can reach WebPort, and returns the path of its URL. A name must
// always have the same content.
func (s *Server) Publish(name string, content []byte) (string, error) {
	path := s.path(publicFolder, filepath.Base(name))
	if _, err := os.Stat(path); err != nil {
		if err := replaceFile(path, content); err != nil {
			return "", fmt.Errorf("cannot publish %s: %w", name, err)
		}
	}
	return "/files/" + filepath.Base(name), nil
}

func (s *Server) path(names ...string) string {
	return filepath.Join(s.folder, filepath.Join(names...))
}

// inTurn runs work while no other process or goroutine changes the server.
func (s *Server) inTurn(ctx context.Context, work func() error) error {
	turn := flock.New(s.path("turn.lock"))
	if _, err := turn.TryLockContext(ctx, pollInterval); err != nil {
		return err
	}
	defer turn.Close()
	return work()
}

// await returns once a condition holds.
func await(ctx context.Context, limit time.Duration, what string, holds func() bool) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("gave up after %s of waiting for %s", limit, what))
	defer cancel()
	for !holds() {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
	return nil
}

func join(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// replaceFile writes a private file whole, even across a power cut.
func replaceFile(path string, content []byte) error {
	return durable.Write(path, bytes.NewReader(content))
}
