package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/action"
	"github.com/lipari-deploy/lipari/internal/agent/internal/journal"
	"github.com/lipari-deploy/lipari/internal/agent/internal/pace"
	"github.com/lipari-deploy/lipari/internal/agent/internal/transcript"
)

const defaultTimeout = 30 * time.Minute

// work runs the task on standard input, unless another worker has claimed its key.
func work(state *journal.Journal) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT)
	var task agent.Task
	if err := json.NewDecoder(os.Stdin).Decode(&task); err != nil {
		return fmt.Errorf("cannot read the task: %w", err)
	}
	claim, err := state.Claim(task.Key)
	if claim == nil {
		return err
	}
	if err := letGoOfServer(); err != nil {
		return claim.Finish(agent.Result{Error: "cannot detach the task: " + err.Error()})
	}

	ctx, cancel := withinTimeout(task)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	go func() { stop(awaitInterruption(ctx, claim.Entry, signals)) }()

	log := transcript.New(task.Secrets, claim.Append)
	var result agent.Result
	if result.Outputs, err = performInTurn(ctx, state, task, claim.Scratch(), log); err != nil {
		result.Error = log.Clean(err.Error())
	}
	if err := state.Prune(time.Now()); err != nil {
		log.Say("cannot prune the agent's journal: %v", err)
	}
	return claim.Finish(result)
}

func withinTimeout(task agent.Task) (context.Context, context.CancelFunc) {
	timeout := cmp.Or(task.Timeout, defaultTimeout)
	return context.WithTimeoutCause(context.Background(), timeout, fmt.Errorf("timed out after %s", timeout))
}

// letGoOfServer closes the pipes from the server, which takes that as word that the key is claimed.
func letGoOfServer() error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	for descriptor := range 3 {
		if err := unix.Dup2(int(null.Fd()), descriptor); err != nil {
			return err
		}
	}
	return nil
}

func awaitInterruption(ctx context.Context, entry journal.Entry, signals <-chan os.Signal) error {
	for !entry.Cancelled() {
		select {
		case <-time.After(200 * time.Millisecond):
		case <-signals:
			return errors.New("the task was cut short by a shutdown or a signal")
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return errors.New("the task was cancelled")
}

func performInTurn(ctx context.Context, state *journal.Journal, task agent.Task, scratch string, log *transcript.Transcript) (map[string]string, error) {
	const wait = "waiting for another task on this machine to end"
	for pacer := pace.New(20*time.Millisecond, 250*time.Millisecond); ; {
		turn, err := state.TakeTurn()
		if err != nil {
			return nil, err
		}
		if turn != nil {
			defer turn.Close()
			return action.Perform(ctx, task, state, scratch, log)
		}
		log.Wait(wait)
		if err := pacer.Pause(ctx); err != nil {
			return nil, fmt.Errorf("%w while %s", err, wait)
		}
	}
}
