package prosody

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const watchInterval = time.Second

// Hold returns once the server answers, and starts it again whenever it dies, until release is called.
// The context bounds only the start. The last release stops the server, unless it is pinned; if the
// last holder is killed instead, the server stops by itself within a minute.
func (s *Server) Hold(ctx context.Context) (release func() error, err error) {
	holding := flock.New(s.path(holdersFile))
	err = s.inTurn(ctx, func() error {
		if err := holding.RLock(); err != nil {
			return err
		}
		return s.ensure(ctx)
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the XMPP server: %w", err), holding.Close(), s.stopIfIdle())
	}
	watching, stopWatching := context.WithCancel(context.Background())
	var watcher sync.WaitGroup
	watcher.Go(func() { s.watch(watching) })
	return sync.OnceValue(func() error {
		stopWatching()
		watcher.Wait()
		return errors.Join(holding.Close(), s.stopIfIdle())
	}), nil
}

func (s *Server) watch(ctx context.Context) {
	for pause := watchInterval; ; {
		now := time.Now()
		_ = os.Chtimes(s.path(holdersFile), now, now) // At worst the server stops, and is started again.
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		pause = watchInterval
		if s.running() {
			continue
		}
		if err := s.inTurn(ctx, func() error { return s.ensure(ctx) }); err != nil && ctx.Err() == nil {
			pause = 5 * watchInterval
			s.logFailure(err)
		}
	}
}

func (s *Server) logFailure(cause error) {
	if log, err := s.openLog(); err == nil {
		defer log.Close()
		fmt.Fprintf(log, "%s lipari: cannot start the server again: %.300s\n", time.Now().Format(time.Stamp), cause)
	}
}

// Pin lets the server run on when no process holds it, until Unpin is called with the same name.
func (s *Server) Pin(name string) error {
	return os.WriteFile(s.path(pinFolder, storedName(name)), nil, 0o600)
}

// Unpin undoes Pin, and stops the server if nothing else needs it.
func (s *Server) Unpin(name string) error {
	return errors.Join(os.RemoveAll(s.path(pinFolder, storedName(name))), s.stopIfIdle())
}

func (s *Server) stopIfIdle() error {
	ctx, cancel := context.WithTimeout(context.Background(), startTime+2*stopTime)
	defer cancel()
	err := s.inTurn(ctx, func() error {
		if pins, err := os.ReadDir(s.path(pinFolder)); err != nil || len(pins) > 0 {
			return err
		}
		holders := flock.New(s.path(holdersFile))
		defer holders.Close()
		if unheld, err := holders.TryLock(); !unheld {
			return err
		}
		return s.stop(ctx)
	})
	if err != nil {
		return fmt.Errorf("cannot stop the XMPP server: %w", err)
	}
	return nil
}
