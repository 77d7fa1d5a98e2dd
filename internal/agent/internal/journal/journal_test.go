package journal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func claimed(t *testing.T, key string) (*Journal, *Claim) {
	journal, err := Open(filepath.Join(t.TempDir(), "state"))
	check(t, err)
	claim, err := journal.Claim(key)
	check(t, err)
	return journal, claim
}

func TestARebootIsNamedAndATornLineLeftOut(t *testing.T) {
	_, claim := claimed(t, "key")
	claim.Append(agent.Line{Text: "whole"})
	_, err := claim.output.file.WriteAt([]byte("\x00\x00\n{\"text\":\"to"), claim.output.end)
	check(t, err)
	check(t, os.WriteFile(claim.path(bootFile), []byte("an earlier boot"), 0o600))
	check(t, claim.lock.Close())

	result, err := claim.Result()
	check(t, err)
	lines, _, err := claim.Lines(0)
	check(t, err)
	if !strings.Contains(string(result), "the machine rebooted") || len(lines) != 1 || exists(claim.Scratch()) {
		t.Errorf("got the result %s and the lines %s", result, lines)
	}
}

func TestPruningTakesTheOldAndSparesTheRunning(t *testing.T) {
	journal, running := claimed(t, "running")
	ended, err := journal.Claim("ended")
	check(t, err)
	check(t, ended.Finish(agent.Result{}))
	hash, err := journal.PutBlob([]byte("content"))
	check(t, err)
	for _, step := range []struct {
		age         time.Duration
		blob, entry bool
	}{{6 * day, true, true}, {8 * day, false, true}, {31 * day, false, false}} {
		check(t, journal.Prune(time.Now().Add(step.age)))
		if _, err := journal.Blob(hash); (err == nil) != step.blob || ended.Exists() != step.entry || !running.Exists() {
			t.Errorf("after %s: blob error %v, ended entry %t, running entry %t", step.age, err, ended.Exists(), running.Exists())
		}
	}
	check(t, running.Finish(agent.Result{}))
}

func TestAFolderOpenToOthersIsRefused(t *testing.T) {
	folder := t.TempDir()
	check(t, os.Chmod(folder, 0o755))
	if _, err := Open(folder); err == nil || !strings.Contains(err.Error(), "open to other users") {
		t.Errorf("got %v", err)
	}
}
