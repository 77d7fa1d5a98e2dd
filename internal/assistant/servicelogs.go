package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

const (
	logInterval = time.Second
	// logTimeout bounds one look at a machine, and logPatience how long the others' lines wait for it.
	logTimeout  = 30 * time.Second
	logPatience = 3 * time.Second
)

// A LogRequest asks for the logs of a service's replicas, or of one instance.
type LogRequest struct {
	Deployment, Service string
	// Lines is how many of the latest to start with.
	Lines  int
	Follow bool
}

// ServiceLogs calls show with the lines of all replicas, merged by time. While it follows, it takes
// up new replicas, and those that come back.
func (a *Assistant) ServiceLogs(ctx context.Context, r LogRequest, show func(report.LogLine)) error {
	ctx, stop := context.WithCancel(ctx)
	f := &logFollower{assistant: a, LogRequest: r, sources: map[string]*logSource{}}
	defer func() {
		stop()
		f.reading.Wait()
	}()
	for first := true; ; first = false {
		if err := f.findSources(ctx); err != nil {
			return err
		}
		lines := f.gather(ctx, first)
		for _, line := range lines {
			show(line)
		}
		if !r.Follow {
			return f.silence()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(logInterval):
		}
	}
}

type logFollower struct {
	assistant *Assistant
	LogRequest
	// run is the deployment's last when the sources were found.
	run     report.Run
	sources map[string]*logSource
	reading sync.WaitGroup

	mu      sync.Mutex
	pending []report.LogLine
	silent  int
}

// A logSource is one instance, which a goroutine reads until it is stopped.
type logSource struct {
	stop func()
	// answered is closed after the first look, however that went.
	answered chan struct{}
}

func (f *logFollower) findSources(ctx context.Context) error {
	if len(f.sources) > 0 {
		runs, err := f.assistant.Runs(ctx, f.Deployment)
		if err != nil || len(runs) == 0 {
			return err
		}
		if last := runs[len(runs)-1]; last.State == report.RunRunning || last.ID == f.run.ID && last.State == f.run.State {
			return nil
		}
	}
	d, targets, err := f.assistant.find(ctx, f.Deployment)
	if err != nil {
		return err
	}
	instances, err := d.replicasWithLogs(normal(f.Service), targets)
	if err != nil {
		return err
	}
	catalog, err := f.assistant.storedCatalog(ctx, d, nil)
	if err != nil {
		return err
	}
	before := f.sources
	f.sources, f.run = map[string]*logSource{}, d.lastRun
	for _, i := range instances {
		key, m := i.Name+" "+i.Machine, d.inventory.Machines[i.Machine]
		if f.sources[key] = before[key]; f.sources[key] == nil {
			reading, stop := context.WithCancel(ctx)
			source, survey := &logSource{stop, make(chan struct{})}, logSurvey(d, catalog, i, f.Lines)
			f.sources[key] = source
			f.reading.Go(func() {
				f.read(reading, i.Name, survey, source.answered, func(ctx context.Context) (target.Session, error) {
					return targets[m.Target].Connect(ctx, d.credentials(), m, func(string) {})
				})
			})
		}
		delete(before, key)
	}
	for _, gone := range before {
		gone.stop()
	}
	return nil
}

// read asks one machine for lines, and says once of each outage that it does not answer.
func (f *logFollower) read(ctx context.Context, instance string, survey agent.Survey, answered chan struct{}, connect func(context.Context) (target.Session, error)) {
	announce := sync.OnceFunc(func() { close(answered) })
	defer announce()
	var session target.Session
	defer func() {
		if session != nil {
			session.Close()
		}
	}()
	for silent := false; ; {
		looking, cancel := context.WithTimeout(ctx, logTimeout)
		var findings agent.Findings
		var err error
		if session == nil {
			session, err = connect(looking)
		}
		if err == nil {
			if findings, err = session.Survey(looking, survey); err != nil {
				session.Close()
			}
		}
		cancel()
		if err != nil {
			session = nil
		} else {
			survey.Logs.After = &findings.Logs.Next
		}
		if ctx.Err() == nil && (err == nil || !silent) {
			f.post(instance, findings.Logs.Lines, err)
		}
		silent = err != nil
		if announce(); !f.Follow || ctx.Err() != nil {
			return
		}
		if !findings.Logs.More {
			select {
			case <-ctx.Done():
			case <-time.After(logInterval):
			}
		}
	}
}

func (f *logFollower) post(instance string, lines []agent.LogLine, failure error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, line := range lines {
		f.pending = append(f.pending, report.LogLine{Time: line.Time, Instance: instance, Source: line.Source, Text: line.Text})
	}
	if failure != nil {
		f.pending = append(f.pending, report.LogLine{Time: time.Now(), Instance: instance, Text: fmt.Sprintf("its logs cannot be read: %v", failure)})
		f.silent++
	}
}

// gather returns what has come in. The first time, it waits for every replica, and keeps only the latest lines.
func (f *logFollower) gather(ctx context.Context, first bool) []report.LogLine {
	if f.Follow {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, logPatience)
		defer cancel()
	}
	for _, source := range f.sources {
		if first {
			select {
			case <-source.answered:
			case <-ctx.Done():
			}
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	lines := f.pending
	f.pending = nil
	slices.SortStableFunc(lines, func(a, b report.LogLine) int { return a.Time.Compare(b.Time) })
	if first {
		lines = lines[max(len(lines)-f.Lines-f.silent, 0):]
	}
	return lines
}

func (f *logFollower) silence() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.silent > 0 {
		return errors.New("the logs are incomplete: not every replica answered")
	}
	return nil
}
