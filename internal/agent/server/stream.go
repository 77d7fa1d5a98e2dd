package server

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
)

// serveStream answers requests side by side until the input ends.
func serveStream(s *server, input io.Reader, output io.Writer) error {
	// A write to a lost controller must not end us while a survey has files to clear away.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	var handlers sync.WaitGroup
	defer handlers.Wait()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	var writing sync.Mutex
	encoder := json.NewEncoder(output)
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, agent.MaxMessageSize)
	for lines.Scan() {
		var frame wire.Frame[agent.Request]
		if json.Unmarshal(lines.Bytes(), &frame) != nil {
			return errors.New("cannot read a request: it is not the agent's JSON")
		}
		handlers.Go(func() {
			response := s.handle(ctx, frame.Message)
			writing.Lock()
			defer writing.Unlock()
			if encoder.Encode(wire.Frame[agent.Response]{Tag: frame.Tag, Message: response}) != nil {
				cancel()
			}
		})
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("cannot read a request: %w", err)
	}
	return nil
}
