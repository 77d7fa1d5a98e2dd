package server

import (
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
)

const (
	// abandonedAfter is how long a half-sent body waits for its next chunk.
	abandonedAfter = 5 * time.Minute
	mostBodies     = 256
	mostHeldBytes  = 2 * wire.MaxBodySize
)

var errOutOfOrder = errors.New("a chunk came out of order or too late; send the request again")

// A shelf holds bodies that are partly received or partly sent, by exchange. They stay in memory
// because a task holds secrets.
type shelf struct {
	mutex  sync.Mutex
	bodies map[string]body
}

type body struct {
	data    []byte
	touched time.Time
}

func (s *shelf) take(exchange string) []byte {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	data := s.bodies[exchange].data
	delete(s.bodies, exchange)
	return data
}

func (s *shelf) put(exchange string, data []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.bodies, func(_ string, b body) bool { return time.Since(b.touched) > abandonedAfter })
	held := len(data)
	for _, b := range s.bodies {
		held += len(b.data)
	}
	if len(s.bodies) >= mostBodies || held > mostHeldBytes {
		return errors.New("too many large requests are under way; try again later")
	}
	if s.bodies == nil {
		s.bodies = map[string]body{}
	}
	s.bodies[exchange] = body{data: data, touched: time.Now()}
	return nil
}

// gather adds a chunk to its question, and returns the question so far.
func (s *shelf) gather(request agent.Request) ([]byte, error) {
	question := s.take(request.Exchange)
	if request.Offset != len(question) {
		return nil, errOutOfOrder
	}
	if len(question)+len(request.Data) > wire.MaxBodySize {
		return nil, fmt.Errorf("the request is larger than the limit of %d MiB", wire.MaxBodySize>>20)
	}
	question = append(question, request.Data...)
	if request.More {
		return question, s.put(request.Exchange, question)
	}
	return question, nil
}

// deal returns a chunk of an answer, and keeps the answer if more is to come.
func (s *shelf) deal(exchange string, answer []byte, offset int) (agent.Response, error) {
	if offset < 0 || offset >= len(answer) {
		return agent.Response{}, errOutOfOrder
	}
	chunk, more := wire.Chunk(answer, offset)
	if more {
		return agent.Response{Data: chunk, More: true}, s.put(exchange, answer)
	}
	return agent.Response{Data: chunk}, nil
}
