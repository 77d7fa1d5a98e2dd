package action

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/process"
	"github.com/lipari-deploy/lipari/internal/agent/internal/relay"
)

// runStreaming is process.Run, with the script's stream joined to the controller if it has one.
func runStreaming(ctx context.Context, command process.Command, stream agent.Stream, spool relay.Spool) error {
	if stream == "" {
		return process.Run(ctx, command)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("could not start: %w", err)
	}
	defer reader.Close()
	defer writer.Close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(ctx, func() { _ = reader.Close() })()

	scriptsEnd, move := writer, func() error { return spool.Send(ctx, reader) }
	if stream == agent.StreamOut {
		command.StreamOut = writer
	} else {
		scriptsEnd, command.StreamIn = reader, reader
		move = func() error {
			// The script must not take part of its input for the whole, so only success ends it.
			if err := spool.Receive(ctx, forgiving{writer}); err != nil {
				return err
			}
			return writer.Close()
		}
	}
	moved := make(chan error, 1)
	go func() {
		err := move()
		if err != nil {
			stop(err)
		}
		moved <- err
	}()
	if err := process.Run(ctx, command); err != nil {
		return err
	}
	_ = scriptsEnd.Close()
	if err := <-moved; err != nil {
		return fmt.Errorf("ended, but its data did not all pass: %w", context.Cause(ctx))
	}
	return nil
}

// forgiving lets a script succeed without reading the end of its input, as tar does.
type forgiving struct{ io.Writer }

func (f forgiving) Write(data []byte) (int, error) {
	_, _ = f.Writer.Write(data)
	return len(data), nil
}
