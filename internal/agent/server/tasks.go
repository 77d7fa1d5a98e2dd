package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/journal"
	"github.com/lipari-deploy/lipari/internal/agent/internal/pace"
	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
)

// longestWait bounds the time for which a request is left unanswered while a task runs.
const longestWait = 20 * time.Second

func (s *server) start(_ context.Context, task agent.Task) (wire.Started, error) {
	if task.Key == "" {
		return wire.Started{Refusal: "it has no key"}, nil
	}
	if s.journal.Entry(task.Key).Exists() {
		return wire.Started{}, nil
	}
	return wire.Started{Refusal: spawnWorker(s.journal, task)}, nil
}

// entry returns that of a task which has been claimed.
func (s *server) entry(key string) (journal.Entry, error) {
	entry := s.journal.Entry(key)
	if !entry.Exists() {
		return entry, fmt.Errorf("the agent has no record of the task %q", key)
	}
	return entry, nil
}

func (s *server) poll(ctx context.Context, cursor wire.Cursor) (wire.Progress, error) {
	entry, err := s.entry(cursor.Key)
	if err != nil {
		return wire.Progress{}, err
	}
	deadline := time.Now().Add(longestWait)
	for pacer := pace.New(5*time.Millisecond, 30*time.Millisecond); ; {
		// The pause comes first, so that a stream of output goes in batches.
		if err := pacer.Pause(ctx); err != nil {
			return wire.Progress{}, err
		}
		// The result is read before the lines, so that none can come after it.
		result, err := entry.Result()
		if err != nil {
			return wire.Progress{}, err
		}
		lines, next, err := entry.Lines(cursor.Offset)
		if err != nil || result != nil || len(lines) > 0 || time.Now().After(deadline) {
			return wire.Progress{Lines: lines, Next: next, Result: result}, err
		}
	}
}

func (s *server) cancel(ctx context.Context, key string) (struct{}, error) {
	// Claiming a key that has not come yet keeps a delayed start from running it.
	claim, err := s.journal.Claim(key)
	if claim != nil {
		return struct{}{}, claim.Finish(agent.Result{Error: "the task was cancelled before it began"})
	}
	// The claim also fails on a full disk, where the worker may be running all the same.
	entry := s.journal.Entry(key)
	if !entry.Exists() {
		return struct{}{}, err
	}
	if err := entry.Cancel(); err != nil {
		return struct{}{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, longestWait, errors.New("it has been told to stop, but is still running"))
	defer cancel()
	for pacer := pace.New(10*time.Millisecond, 100*time.Millisecond); ; {
		if result, err := entry.Result(); result != nil || err != nil {
			return struct{}{}, err
		}
		if err := pacer.Pause(ctx); err != nil {
			return struct{}{}, err
		}
	}
}
