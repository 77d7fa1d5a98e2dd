package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent/internal/journal"
	"github.com/lipari-deploy/lipari/internal/agent/internal/pace"
	"github.com/lipari-deploy/lipari/internal/agent/internal/relay"
	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
)

func (s *server) take(ctx context.Context, question []byte) ([]byte, error) {
	place, entry, err := s.place(question)
	if err != nil {
		return nil, err
	}
	spool := entry.Spool()
	spool.Discard(place.Taken)
	if _, err := whileRunning(ctx, entry, func() bool { return spool.Has(place.Index) || spool.Closed() }); err != nil {
		return nil, err
	}
	frame, err := spool.Get(place.Index)
	if frame == nil {
		frame = []byte(relay.None)
	}
	return frame, err
}

func (s *server) give(ctx context.Context, question []byte) ([]byte, error) {
	heading, frame, _ := bytes.Cut(question, []byte("\n"))
	place, entry, err := s.place(heading)
	if err != nil {
		return nil, err
	}
	spool := entry.Spool()
	room, err := whileRunning(ctx, entry, func() bool { return !spool.Has(place.Index - relay.Window) })
	if room {
		err = spool.Put(place.Index, frame)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(room)
}

func (s *server) place(question []byte) (place wire.Place, entry journal.Entry, err error) {
	if err := json.Unmarshal(question, &place); err != nil {
		return place, entry, fmt.Errorf("the agent cannot read the request: %w", err)
	}
	entry, err = s.entry(place.Key)
	return place, entry, err
}

// whileRunning waits a while for a condition, and reports whether it came to hold before the task ended.
func whileRunning(ctx context.Context, entry journal.Entry, holds func() bool) (bool, error) {
	deadline := time.Now().Add(longestWait)
	for pacer := pace.New(2*time.Millisecond, 50*time.Millisecond); time.Now().Before(deadline); {
		if result, err := entry.Result(); result != nil || err != nil {
			return false, err
		}
		if holds() {
			return true, nil
		}
		if err := pacer.Pause(ctx); err != nil {
			return false, err
		}
	}
	return false, nil
}
