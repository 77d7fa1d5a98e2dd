package offsite

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A restic runs that program, of version 0.14 or later, on one repository.
type restic struct {
	Repository
	options, env []string
	// scratch is a private folder, which close removes.
	scratch string
}

const (
	// answerTime bounds a command that moves no data.
	answerTime = 10 * time.Minute
	// staleAge is the age at which restic takes a lock's owner for dead. A living one renews it every 5 minutes.
	staleAge = 30 * time.Minute
)

func (m *machine) open(r Repository) (*restic, error) {
	if err := os.MkdirAll(m.stateFolder, 0o700); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(m.runFolder, "lipari-backup-")
	if err != nil {
		return nil, err
	}
	options, env, err := r.access(scratch)
	// What restic uploads passes through its temporary folder, which should not be in memory.
	env = append(env, "RESTIC_CACHE_DIR="+m.cacheFolder, "TMPDIR="+m.stateFolder, "GOGC=50")
	return &restic{r, options, env, scratch}, err
}

func (r *restic) close() { _ = os.RemoveAll(r.scratch) }

func (r *restic) program(ctx context.Context, args ...string) *program {
	p := newProgram(ctx, "restic "+args[0], syscall.SIGINT, slices.Concat([]string{"restic"}, args, r.options), r.env)
	// Its ssh must outlive the signal, to carry the removal of the lock.
	p.Cancel = func() error { return p.Process.Signal(syscall.SIGINT) }
	return p
}

func (r *restic) run(ctx context.Context, out io.Writer, args ...string) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	p := r.program(ctx, args...)
	p.Stdout, p.Stderr = out, io.MultiWriter(p.said, &openingWatch{giveUp: giveUp})
	return p.explain(ctx, p.Run())
}

// An openingWatch stops a restic that cannot open its repository. Newer versions would retry even
// wrong credentials for 15 minutes.
type openingWatch struct {
	retries int
	giveUp  context.CancelCauseFunc
}

func (w *openingWatch) Write(said []byte) (int, error) {
	if w.retries += bytes.Count(said, []byte("<config/>) returned error")); w.retries >= 3 {
		w.giveUp(errors.New("tried three times"))
	}
	return len(said), nil
}

func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer in %s", spell(limit)))
}

// ask runs a command that moves no data, and returns what it printed.
func (r *restic) ask(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := within(ctx, answerTime)
	defer cancel()
	var out bytes.Buffer
	err := r.run(ctx, &out, args...)
	return out.Bytes(), err
}

func askJSON[T any](ctx context.Context, r *restic, args ...string) (answer T, err error) {
	out, err := r.ask(ctx, append(args, "--no-lock", "--quiet")...)
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(out, &answer); err != nil {
		return answer, fmt.Errorf("cannot read what restic %s printed: %w", args[0], err)
	}
	return answer, nil
}

// store makes a snapshot of one file, if produce succeeds, and returns its ID or the start of that.
func (r *restic) store(ctx context.Context, host, name string, tags []string, produce func(context.Context, io.Writer) error) (string, error) {
	var out bytes.Buffer
	err := feed(ctx, func(ctx context.Context) (*program, error) {
		p := r.program(ctx, "backup", "--json", "--quiet", "--force", "--stdin", "--stdin-filename", name, "--host", host, "--tag", strings.Join(tags, ","))
		p.Stdout = &out
		return p, nil
	}, produce)
	if err != nil {
		return "", err
	}
	for line := range bytes.Lines(out.Bytes()) {
		var summary struct {
			Snapshot string `json:"snapshot_id"`
		}
		if json.Unmarshal(line, &summary) == nil && summary.Snapshot != "" {
			return summary.Snapshot, nil
		}
	}
	return "", errors.New("restic backup named no snapshot")
}

func says(err error, phrases ...string) bool {
	return err != nil && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
}

const (
	reachTime = 3 * time.Minute
	lockPoll  = 5 * time.Second
)

// missing lists the ways in which restic says that there is no repository.
var missing = []string{"repository does not exist", "key does not exist", "bucket does not exist", "file does not exist", "no such file"}

// reach creates the repository if there is none, and proves that it can be opened, written to and
// deleted from, which is what taking a lock does.
func (r *restic) reach(ctx context.Context, say func(string)) error {
	try := func(args ...string) error {
		ctx, cancel := within(ctx, reachTime)
		defer cancel()
		return r.run(ctx, io.Discard, args...)
	}
	err := try("key", "list")
	if says(err, missing...) {
		if err = try("init", "--repository-version", "2"); err == nil {
			say("created a repository at " + r.To)
			err = try("key", "list")
		}
	}
	if says(err, "already locked") {
		return nil
	}
	return r.diagnose(err)
}

// diagnose puts the usual causes in the design's words.
func (r *restic) diagnose(err error) error {
	if err == nil {
		return nil
	}
	var said lastLines
	if log, _ := os.ReadFile(filepath.Join(r.scratch, sshLog)); len(log) > 0 {
		_, _ = said.Write(log)
		err = fmt.Errorf("%s; %w", &said, err)
	}
	switch {
	case says(err, "wrong password"):
		return fmt.Errorf("%s holds backups under another password; give that one as backups.password, or choose another destination", r.To)
	case says(err, missing...) && !says(err, "restic init"):
		return fmt.Errorf("there is no repository at %s", r.To)
	case says(err, "Host key verification failed"):
		return fmt.Errorf("the host of %s does not have the key that backups.host_key gives", r.To)
	case says(err, "Permission denied ("):
		return fmt.Errorf("the host of %s does not let that user in with backups.key", r.To)
	}
	return fmt.Errorf("cannot use %s: %w", r.To, err)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
