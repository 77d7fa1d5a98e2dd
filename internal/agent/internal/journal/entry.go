package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/relay"
	"github.com/lipari-deploy/lipari/internal/agent/internal/wire"
	"github.com/lipari-deploy/lipari/internal/durable"
)

// The files of an entry, beside its output.
const (
	lockFile   = "lock"   // locked for as long as the worker lives
	bootFile   = "boot"   // the id of the boot in which the task began
	cancelFile = "cancel" // there if the task is to stop
	resultFile = "result"
)

// An Entry is the record of one task, which may not exist yet.
type Entry struct {
	folder string
}

// Entry returns the entry for a key.
func (j *Journal) Entry(key string) Entry {
	return Entry{folder: filepath.Join(j.folder, tasksFolder, wire.Hash([]byte(key)))}
}

func (e Entry) path(name string) string { return filepath.Join(e.folder, name) }

// Exists reports whether the task has been claimed.
func (e Entry) Exists() bool { return exists(e.folder) }

// Cancel asks the worker to stop.
func (e Entry) Cancel() error { return os.WriteFile(e.path(cancelFile), nil, 0o600) }

// Cancelled reports whether Cancel was called.
func (e Entry) Cancelled() bool { return exists(e.path(cancelFile)) }

// Spool holds the frames of the task's stream while it runs.
func (e Entry) Spool() relay.Spool { return relay.Spool(e.path(scratchFolder)) }

// Result returns the task's agent.Result in JSON, or nil while it runs. A task whose worker has
// gone without leaving a result is recorded as failed.
func (e Entry) Result() (json.RawMessage, error) {
	lock, err := tryLock(e.path(lockFile), syscall.LOCK_SH)
	if lock == nil {
		return nil, err
	}
	defer lock.Close()
	result, err := os.ReadFile(e.path(resultFile))
	if !errors.Is(err, fs.ErrNotExist) {
		return result, err
	}
	cause := "the task was cut short: its worker was killed, or could not write to the disk"
	if boot, err := os.ReadFile(e.path(bootFile)); err == nil && !bytes.Equal(boot, bootID()) {
		cause = "the task was cut short: the machine rebooted"
	}
	// On a full disk the same result is worked out again next time.
	result, _ = e.record(agent.Result{Error: cause})
	return result, nil
}

func (e Entry) record(result agent.Result) (json.RawMessage, error) {
	encoded, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	return encoded, errors.Join(os.RemoveAll(e.path(scratchFolder)), durable.Write(e.path(resultFile), bytes.NewReader(encoded)))
}

// bootID is empty on a system that has none, where a reboot then passes for a killed worker.
func bootID() []byte {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return id
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
