package xmpp

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"gosrc.io/xmpp/stanza"
)

// MaxStanza is the most that is sent at once, in bytes of XML. Prosody and ejabberd both end the
// stream of a client that sends 256 KiB.
const MaxStanza = 240 << 10

// maxIncoming is beyond anything that a server passes on, even after it has escaped every character.
const maxIncoming = 8 << 20

// A stream is one socket's worth of a Conn. One goroutine reads it; any may write.
type stream struct {
	jid     JID
	socket  net.Conn
	quiet   time.Duration
	decoder *xml.Decoder
	// allowance is how many more bytes the stanza being read may take.
	allowance int

	writing sync.Mutex
	closing sync.Once
	closed  chan struct{}
}

// Read is the decoder's source.
func (s *stream) Read(p []byte) (int, error) {
	if s.allowance <= 0 {
		return 0, fmt.Errorf("the server sent a stanza of more than %d MiB", maxIncoming>>20)
	}
	_ = s.socket.SetReadDeadline(time.Now().Add(s.quiet))
	n, err := s.socket.Read(p)
	s.allowance -= n
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = fmt.Errorf("the server has not answered for %s", s.quiet)
	case errors.Is(err, io.EOF):
		err = errServerLeft
	}
	return n, err
}

var errServerLeft = errors.New("the server closed the connection")

// begin opens the XML stream, as is done again after TLS and after authentication.
func (s *stream) begin(domain JID, attributes string) (id string, err error) {
	s.decoder, s.allowance = xml.NewDecoder(bufio.NewReaderSize(s, 16<<10)), maxIncoming
	header := fmt.Sprintf("<?xml version='1.0'?><stream:stream to='%s' xmlns:stream='%s' %s>",
		escape(string(domain)), stanza.NSStream, attributes)
	if err := s.send([]byte(header)); err != nil {
		return "", err
	}
	return stanza.InitStream(s.decoder)
}

// next returns the start of the next element, which the caller must read to its end.
func (s *stream) next() (xml.StartElement, error) {
	for {
		s.allowance = maxIncoming
		token, err := s.decoder.Token()
		if err != nil {
			return xml.StartElement{}, err
		}
		switch token := token.(type) {
		case xml.EndElement:
			return xml.StartElement{}, errServerLeft
		case xml.StartElement:
			if token.Name == (xml.Name{Space: stanza.NSStream, Local: "error"}) {
				return token, s.failure(token)
			}
			return token, nil
		}
	}
}

func (s *stream) failure(start xml.StartElement) error {
	var reason wireError
	if err := s.decoder.DecodeElement(&reason, &start); err != nil {
		return err
	}
	return fmt.Errorf("the server ended the stream: %w", reason.parsed())
}

// expect reads the next element into a value.
func (s *stream) expect(into any) error {
	start, err := s.next()
	if err != nil {
		return err
	}
	return s.decoder.DecodeElement(into, &start)
}

func (s *stream) write(element any) error {
	data, err := xml.Marshal(element)
	if err != nil {
		return fmt.Errorf("cannot encode a stanza: %w", err)
	}
	if len(data) > MaxStanza {
		return fmt.Errorf("%w: %d KiB, and the limit is %d", ErrTooLarge, len(data)>>10, MaxStanza>>10)
	}
	return s.send(data)
}

func (s *stream) send(data []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.socket.SetWriteDeadline(time.Now().Add(s.quiet))
	if _, err := s.socket.Write(data); err != nil {
		// Half a stanza may have gone, so nothing can follow it.
		_ = s.socket.Close()
		return fmt.Errorf("%w: %w", ErrDisconnected, err)
	}
	return nil
}

func (s *stream) close() {
	s.closing.Do(func() {
		abandon := time.AfterFunc(time.Second, func() { _ = s.socket.Close() })
		defer abandon.Stop()
		_ = s.send([]byte(stanza.StreamClose))
		_ = s.socket.Close()
		close(s.closed)
	})
}
