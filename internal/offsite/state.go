package offsite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/lipari-deploy/lipari/internal/jsonfile"
)

// A machine is where the program runs.
type machine struct {
	scheduleFile, stateFolder, cacheFolder, runFolder string
	// out takes results, and log messages.
	out, log io.Writer
	now      func() time.Time
}

func (m *machine) say(text string) { fmt.Fprintln(m.log, text) }

// A state is what a machine remembers between jobs. The repository has all that matters, so it can be lost.
type state struct {
	// Location and Origin say what it is about, and Joined since when.
	Location string    `json:"location"`
	Origin   string    `json:"origin"`
	Joined   time.Time `json:"joined"`
	// Good is the newest complete backup that it has seen.
	Good *Backup `json:"good,omitempty"`
	// Held is as Errand.Hold.
	Held time.Time `json:"held,omitzero"`
	// Working is set during a job, and so also after one that was killed.
	Working bool `json:"working,omitempty"`

	// Awaited is the next step of the backup that is due, which has stood still Since then.
	Awaited step      `json:"awaited,omitzero"`
	Since   time.Time `json:"since,omitzero"`
	// Failure is why the last of that many attempts failed. Nothing is tried before Retry.
	Failure  string    `json:"failure,omitempty"`
	Attempts int       `json:"attempts,omitempty"`
	Retry    time.Time `json:"retry,omitzero"`

	Pruned  time.Time `json:"pruned,omitzero"`
	Checked time.Time `json:"checked,omitzero"`
	// Neglect is why the upkeep last failed, as it has done each time since Neglected.
	Neglect   string    `json:"neglect,omitempty"`
	Neglected time.Time `json:"neglected,omitzero"`
	// Damage is what the last check found, and Round the share of the data that it read.
	Damage string `json:"damage,omitempty"`
	Round  int64  `json:"round,omitempty"`
}

func (m *machine) stateFile() string { return filepath.Join(m.stateFolder, "state.json") }

func (m *machine) readState() *state {
	s, err := jsonfile.At[state](m.stateFile()).Read()
	if err != nil {
		_ = os.Remove(m.stateFile()) // If that fails, so does the next write.
		return &state{}
	}
	return &s
}

func (s *state) about(source Source) bool {
	return s.Location == source.Repository.Location() && s.Origin == source.Origin
}

func (s *state) note(good *Backup) {
	if good != nil && (s.Good == nil || s.Good.ID != good.ID) {
		s.Awaited, s.Failure, s.Attempts, s.Retry = step{}, "", 0, time.Time{}
	}
	s.Good = good
}

// A job is the only one on its machine.
type job struct {
	*machine
	*restic
	state *state
	// cutShort says that the one before was killed, and may have left a lock.
	cutShort bool
}

var errBusy = errors.New("another job is running on this machine")

// exclusively runs a job once no other is running, or without patience returns errBusy.
func (m *machine) exclusively(ctx context.Context, source Source, patient bool, work func(*job) error) error {
	r, err := m.open(source.Repository)
	if err != nil {
		return err
	}
	defer r.close()
	turn, err := os.OpenFile(filepath.Join(m.stateFolder, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer turn.Close()
	for told := false; ; told = true {
		err := syscall.Flock(int(turn.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			break
		}
		switch {
		case !errors.Is(err, syscall.EWOULDBLOCK):
			return err
		case !patient:
			return errBusy
		case !told:
			m.say("waiting for the backup that is running on this machine")
		}
		if err := sleep(ctx, time.Second/4); err != nil {
			return err
		}
	}
	j := &job{machine: m, restic: r, state: m.readState()}
	j.cutShort, j.state.Working = j.state.Working, true
	// A full disk is no reason to go without a backup.
	_ = j.remember()
	err = work(j)
	j.state.Working = j.cutShort || ctx.Err() != nil
	return errors.Join(err, j.remember())
}

func (j *job) remember() error {
	return jsonfile.At[state](j.stateFile()).Update(func(s *state) { *s = *j.state })
}

// others returns the locks of others who are using the repository.
func (j *job) others(ctx context.Context) ([]lock, error) {
	locks, err := j.liveLocks(ctx, j.cutShort)
	if err == nil && len(locks) == 0 {
		j.cutShort = false
	}
	return locks, j.diagnose(err)
}
