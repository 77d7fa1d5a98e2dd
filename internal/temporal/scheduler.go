// Package temporal schedules a team's runs on Temporal. A run is a workflow, and each step an
// activity on the queue of the process whose turn it is.
package temporal

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/lipari-deploy/lipari/internal/runner"
)

const (
	// Every process that starts or takes up runs advances the workflows of all.
	workflowQueue = "workflows"
	// stopTimeout is how long activities get to say that they have stopped.
	stopTimeout = 5 * time.Second
	// maxActivities is no bound in practice: an activity that waited for a slot would seem lost.
	maxActivities = 100_000
	pollers       = 8
)

// A Scheduler implements runner.Scheduler.
type Scheduler struct {
	address string
	client  client.Client
	log     *slog.Logger
	host    runner.Host
	// prefix starts the team's ids and queues, and own is this process's queue.
	prefix, own string

	starting sync.Mutex
	workers  []worker.Worker

	mu       sync.Mutex
	launches map[string]*launch
	// seen holds when each deployment was last found to have a run.
	seen map[string]time.Time
}

// New connects at first use. Temporal's own variables and profiles give the namespace, TLS and an API key.
func New(address string, log *slog.Logger) (*Scheduler, error) {
	if host, _, err := net.SplitHostPort(address); err != nil || host == "" || strings.Contains(address, "/") {
		return nil, fmt.Errorf("Temporal's address must be HOST:PORT, such as localhost:7233, not %q", address) //nolint:staticcheck // it begins with a name
	}
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("cannot read the settings for Temporal: %w", err)
	}
	options.HostPort, options.Logger = address, sdkLog{log}
	c, err := client.NewLazyClient(options)
	if err != nil {
		return nil, fmt.Errorf("cannot use Temporal at %s: %w", address, err)
	}
	return &Scheduler{address: address, client: c, log: log, launches: map[string]*launch{}, seen: map[string]time.Time{}}, nil
}

// Join implements runner.Scheduler.
func (s *Scheduler) Join(team string, host runner.Host) {
	name, _ := os.Hostname() // it only helps whoever reads a history
	s.host, s.prefix = host, "lipari/"+team+"/"
	s.own = fmt.Sprintf("%sprocess/%s-%d-%s", s.prefix, name, os.Getpid(), rand.Text()[:8])
}

// start has this process answer on its own queue, and advance workflows.
func (s *Scheduler) start(ctx context.Context) error {
	s.starting.Lock()
	defer s.starting.Unlock()
	if s.workers != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, silence/2)
	defer cancel()
	if _, err := s.client.CheckHealth(ctx, &client.CheckHealthRequest{}); err != nil {
		return fmt.Errorf("cannot reach Temporal at %s: %w", s.address, err)
	}
	workflows := worker.New(s.client, s.prefix+workflowQueue, worker.Options{
		LocalActivityWorkerOnly: true, MaxConcurrentWorkflowTaskPollers: pollers, WorkerStopTimeout: stopTimeout, DeadlockDetectionTimeout: silence / 2,
	})
	workflows.RegisterWorkflowWithOptions(run, workflow.RegisterOptions{Name: runWorkflow})
	workflows.RegisterWorkflowWithOptions(alone, workflow.RegisterOptions{Name: aloneWorkflow})
	if err := workflows.Start(); err != nil {
		return fmt.Errorf("cannot use Temporal at %s: %w", s.address, err)
	}
	own, err := s.startWorker(s.own, map[string]any{beginActivity: s.begin, takeActivity: s.take, stepActivity: s.step, endActivity: s.end})
	if err != nil {
		workflows.Stop()
		return err
	}
	s.workers = []worker.Worker{workflows, own}
	return nil
}

func (s *Scheduler) startWorker(queue string, activities map[string]any) (worker.Worker, error) {
	w := worker.New(s.client, queue, worker.Options{
		DisableWorkflowWorker: true, MaxConcurrentActivityExecutionSize: maxActivities, MaxConcurrentActivityTaskPollers: pollers,
		MaxHeartbeatThrottleInterval: heartbeatInterval, WorkerStopTimeout: stopTimeout,
	})
	for name, function := range activities {
		w.RegisterActivityWithOptions(function, activity.RegisterOptions{Name: name})
	}
	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("cannot use Temporal at %s: %w", s.address, err)
	}
	return w, nil
}

// Serve implements runner.Scheduler.
func (s *Scheduler) Serve(ctx context.Context, pools ...string) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	s.starting.Lock()
	defer s.starting.Unlock()
	for _, pool := range pools {
		w, err := s.startWorker(s.prefix+pool, map[string]any{takeActivity: s.take})
		if err != nil {
			return err
		}
		s.workers = append(s.workers, w)
	}
	return nil
}

// Close implements runner.Scheduler.
func (s *Scheduler) Close() {
	s.starting.Lock()
	defer s.starting.Unlock()
	var stopping sync.WaitGroup
	for _, w := range s.workers {
		stopping.Go(w.Stop)
	}
	stopping.Wait()
	s.client.Close()
}

// An sdkLog demotes what the SDK tells of its routine, and of errors that attend has logged with their cause.
type sdkLog struct{ *slog.Logger }

func (l sdkLog) Info(message string, pairs ...any) { l.Debug(message, pairs...) }

func (l sdkLog) Error(message string, pairs ...any) {
	if message == "Activity error." {
		l.Debug(message, pairs...)
	} else {
		l.Logger.Error(message, pairs...)
	}
}
