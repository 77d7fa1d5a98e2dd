package agent

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
)

// NewStream returns a transport over a byte stream whose other end is the standard input and
// output of "lipari-agent serve". Closing the stream must unblock its reads and writes. Once the
// stream has failed, every call fails: make a new one.
func NewStream(conn io.ReadWriteCloser) Transport {
	s := &stream{
		outgoing:  make(chan []byte),
		waiting:   map[uint64]chan Response{},
		closeConn: sync.OnceValue(conn.Close),
	}
	s.alive, s.fail = context.WithCancelCause(context.Background())
	go func() { s.lose(s.read(conn)) }()
	go func() { s.lose(s.write(conn)) }()
	return s
}

type stream struct {
	outgoing  chan []byte
	alive     context.Context
	fail      context.CancelCauseFunc
	closeConn func() error

	mutex   sync.Mutex
	lastTag uint64
	waiting map[uint64]chan Response
}

func (s *stream) Call(ctx context.Context, request Request) (Response, error) {
	if ctx.Err() != nil {
		return Response{}, context.Cause(ctx)
	}
	tag, reply := s.expect()
	defer s.claim(tag)
	frame, err := json.Marshal(wire.Frame[Request]{Tag: tag, Message: request})
	if err != nil {
		return Response{}, err
	}
	if len(frame) >= MaxMessageSize {
		return Response{}, fmt.Errorf("a request of %d bytes is over the limit of %d", len(frame), MaxMessageSize)
	}
	frame = append(frame, '\n')
	for outgoing := s.outgoing; ; {
		select {
		case outgoing <- frame:
			outgoing = nil
		case response := <-reply:
			return response, nil
		case <-ctx.Done():
			return Response{}, context.Cause(ctx)
		case <-s.alive.Done():
			return Response{}, context.Cause(s.alive)
		}
	}
}

func (s *stream) Close() error {
	s.fail(net.ErrClosed)
	return s.closeConn()
}

func (s *stream) lose(cause error) {
	s.fail(fmt.Errorf("the connection to the agent was lost: %w", cause))
	_ = s.closeConn() // Close reports this error.
}

func (s *stream) expect() (uint64, chan Response) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.lastTag++
	reply := make(chan Response, 1)
	s.waiting[s.lastTag] = reply
	return s.lastTag, reply
}

// claim returns nil if nobody waits for the tag any more.
func (s *stream) claim(tag uint64) chan Response {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	reply := s.waiting[tag]
	delete(s.waiting, tag)
	return reply
}

func (s *stream) read(conn io.Reader) error {
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, MaxMessageSize)
	for lines.Scan() {
		var frame wire.Frame[Response]
		if err := json.Unmarshal(lines.Bytes(), &frame); err != nil {
			return cmp.Or(lines.Err(), err)
		}
		if reply := s.claim(frame.Tag); reply != nil {
			reply <- frame.Message
		}
	}
	return cmp.Or(lines.Err(), io.EOF)
}

func (s *stream) write(conn io.Writer) error {
	for {
		select {
		case frame := <-s.outgoing:
			if _, err := conn.Write(frame); err != nil {
				return err
			}
		case <-s.alive.Done():
			return context.Cause(s.alive)
		}
	}
}
