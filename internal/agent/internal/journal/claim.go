package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/durable"
)

// A Claim is the right to run a task and write its entry. Only one is ever given for a key.
type Claim struct {
	Entry
	lock   *os.File
	output outputWriter
}

// Claim returns nil if the key has been claimed before. The entry is built and locked aside, then
// renamed into place, so nobody sees it unlocked before its task has ended.
func (j *Journal) Claim(key string) (*Claim, error) {
	folder, err := os.MkdirTemp(j.Scratch(), "entry-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	draft, entry := Entry{folder: folder}, j.Entry(key)
	lock, err := tryLock(draft.path(lockFile), syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	if err := publish(draft, entry); err != nil {
		_ = lock.Close()
		if errors.Is(err, fs.ErrExist) {
			return nil, nil
		}
		return nil, err
	}
	return &Claim{Entry: entry, lock: lock, output: outputWriter{entry: entry}}, nil
}

func publish(draft, entry Entry) error {
	if err := os.Mkdir(draft.path(scratchFolder), 0o700); err != nil {
		return err
	}
	if err := durable.Write(draft.path(bootFile), bytes.NewReader(bootID())); err != nil {
		return err
	}
	if err := os.Rename(draft.folder, entry.folder); err != nil {
		return err
	}
	return durable.SyncFolder(filepath.Dir(entry.folder))
}

// Scratch is a folder that is removed when the task has ended, however it ends.
func (c *Claim) Scratch() string { return c.path(scratchFolder) }

// Append adds a line to the output. It is not safe for concurrent use. A line that cannot be
// written is lost, since that is no reason to abandon a change halfway.
func (c *Claim) Append(line agent.Line) {
	_ = c.output.append(line)
}

// Finish records the result and gives up the claim.
func (c *Claim) Finish(result agent.Result) error {
	flushed := c.output.close()
	_, recorded := c.record(result)
	return errors.Join(flushed, recorded, c.lock.Close())
}
