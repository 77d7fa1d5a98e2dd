// Package notifytest is a mail relay on loopback, for tests.
package notifytest

import (
	"errors"
	"io"
	"net"
	"net/mail"
	"strconv"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// A Relay takes mail from whoever knows its password.
type Relay struct {
	Port string
	// Subjects gets that of each message.
	Subjects chan string
	password string
}

// Start returns a relay that stops when the test ends.
func Start(t *testing.T, password string) *Relay {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &Relay{Port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), Subjects: make(chan string, 100), password: password}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{Relay: r}, nil }))
	server.AllowInsecureAuth = true
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return r
}

type session struct {
	*Relay
	known bool
}

func (*session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, password string) error {
		if s.known = password == s.password; !s.known {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.known {
		return errors.New("log in first")
	}
	return nil
}

func (s *session) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err == nil {
		s.Subjects <- message.Header.Get("Subject")
	}
	return err
}

func (*session) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (*session) Reset()                               {}
func (*session) Logout() error                        { return nil }
