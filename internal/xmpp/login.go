package xmpp

import (
	"context"
	"crypto/sha1" //nolint:gosec // XEP-0114 prescribes it.
	"crypto/tls"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"gosrc.io/xmpp/stanza"
)

// open dials a server and logs in.
func open(ctx context.Context, login Login, quiet time.Duration) (*stream, error) {
	socket, err := dial(ctx, login)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the XMPP server of %s: %w", login.JID.Bare(), err)
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	s := &stream{jid: login.JID, socket: socket, quiet: quiet, closed: make(chan struct{})}
	if login.Component {
		err = s.attach(login)
	} else {
		err = s.logIn(ctx, login)
	}
	if err != nil {
		_ = socket.Close()
		return nil, fmt.Errorf("cannot log in to %s as %s: %w", socket.RemoteAddr(), login.JID.Bare(), err)
	}
	return s, nil
}

func dial(ctx context.Context, login Login) (socket net.Conn, err error) {
	if login.Component {
		host, _, _ := net.SplitHostPort(login.Server)
		if host != "localhost" && !net.ParseIP(host).IsLoopback() {
			return nil, fmt.Errorf("a component's connection is not encrypted, so its server must be "+
				"a loopback HOST:PORT, not %q; use a tunnel or an account", login.Server)
		}
	}
	dialer := net.Dialer{Timeout: 15 * time.Second}
	for _, address := range addresses(ctx, login) {
		if socket, err = dialer.DialContext(ctx, "tcp", address); err == nil {
			break
		}
	}
	return socket, err
}

// addresses lists where the server may be, the likeliest first.
func addresses(ctx context.Context, login Login) []string {
	if login.Server != "" {
		if _, _, err := net.SplitHostPort(login.Server); err != nil {
			return []string{net.JoinHostPort(login.Server, "5222")}
		}
		return []string{login.Server}
	}
	domain := string(login.JID.Domain())
	_, records, _ := net.DefaultResolver.LookupSRV(ctx, "xmpp-client", "tcp", domain)
	if len(records) == 0 {
		return []string{net.JoinHostPort(domain, "5222")}
	}
	var found []string
	for _, record := range records {
		found = append(found, net.JoinHostPort(record.Target, strconv.Itoa(int(record.Port))))
	}
	return found
}

func (s *stream) attach(login Login) error {
	id, err := s.begin(login.JID.Domain(), "xmlns='"+stanza.NSComponent+"'")
	if err != nil {
		return err
	}
	proof := sha1.Sum([]byte(id + login.Password)) //nolint:gosec // XEP-0114 prescribes it.
	if err := s.send(fmt.Appendf(nil, "<handshake>%x</handshake>", proof)); err != nil {
		return err
	}
	err = s.expect(new(stanza.Handshake))
	if Is(err, NotAuthorized) {
		return ErrRefused
	}
	return err
}

func (s *stream) logIn(ctx context.Context, login Login) error {
	if err := s.secure(ctx, login); err != nil {
		return err
	}
	if err := s.authenticate(login); err != nil {
		return err
	}
	return s.bind(login)
}

func (s *stream) features(login Login) (*stanza.StreamFeatures, error) {
	if _, err := s.begin(login.JID.Domain(), "xmlns='"+stanza.NSClient+"' version='1.0'"); err != nil {
		return nil, err
	}
	features := new(stanza.StreamFeatures)
	return features, s.expect(features)
}

func (s *stream) secure(ctx context.Context, login Login) error {
	features, err := s.features(login)
	if err != nil {
		return err
	}
	if _, offered := features.DoesStartTLS(); !offered {
		return errors.New("the server does not offer TLS, and no password is sent without it")
	}
	if err := s.send([]byte("<starttls xmlns='urn:ietf:params:xml:ns:xmpp-tls'/>")); err != nil {
		return err
	}
	if err := s.expect(new(stanza.TLSProceed)); err != nil {
		return err
	}
	secured := tls.Client(s.socket, &tls.Config{
		ServerName: string(login.JID.Domain()), RootCAs: login.RootCAs, MinVersion: tls.VersionTLS12,
	})
	s.socket = secured
	return secured.HandshakeContext(ctx)
}

func (s *stream) authenticate(login Login) error {
	features, err := s.features(login)
	if err != nil {
		return err
	}
	if offered := features.Mechanisms.Mechanism; !slices.Contains(offered, "PLAIN") {
		return fmt.Errorf("the server offers %v but not PLAIN; allow that over TLS", offered)
	}
	credential := "\x00" + login.JID.Local() + "\x00" + login.Password
	err = s.write(stanza.SASLAuth{Mechanism: "PLAIN", Value: base64.StdEncoding.EncodeToString([]byte(credential))})
	if err != nil {
		return err
	}
	var answer saslAnswer
	if err := s.expect(&answer); err != nil {
		return err
	}
	return answer.err()
}

// A saslAnswer is what a server says to a password (RFC 6120, 6.4 and 6.5).
type saslAnswer struct {
	XMLName   xml.Name
	Temporary *struct{} `xml:"temporary-auth-failure"`
}

func (a saslAnswer) err() error {
	switch {
	case a.XMLName.Local == "success":
		return nil
	case a.XMLName.Local != "failure":
		return fmt.Errorf("the server answered the password with %s", a.XMLName.Local)
	case a.Temporary != nil:
		return errors.New("the server cannot check passwords for now")
	}
	return ErrRefused
}

func (s *stream) bind(login Login) error {
	if _, err := s.features(login); err != nil {
		return err
	}
	request := outgoingIQ{head: head{ID: "bind", Type: "set"}, Payload: &stanza.Bind{Resource: login.JID.Resource()}}
	if err := s.write(request); err != nil {
		return err
	}
	var answer struct {
		XMLName xml.Name    `xml:"iq"`
		Bind    stanza.Bind `xml:"bind"`
		Error   *wireError  `xml:"error"`
	}
	if err := s.expect(&answer); err != nil {
		return err
	}
	if answer.Error != nil {
		return answer.Error.parsed()
	}
	s.jid = normal(answer.Bind.Jid)
	return nil
}
