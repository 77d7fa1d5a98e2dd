package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/action"
	"github.com/lipari-deploy/lipari/internal/agent/internal/journal"
	"github.com/lipari-deploy/lipari/internal/agent/internal/transcript"
)

// apply runs the task in the state folder's task.json in this process, and prints its output. It is
// for a system that is being built, where nobody will ask again.
func apply(state *journal.Journal) error {
	var task agent.Task
	encoded, err := os.ReadFile(filepath.Join(state.Folder(), "task.json"))
	if err == nil {
		err = json.Unmarshal(encoded, &task)
	}
	if err != nil {
		return fmt.Errorf("cannot read the task: %w", err)
	}
	ctx, cancel := withinTimeout(task)
	defer cancel()
	log := transcript.New(task.Secrets, func(line agent.Line) { fmt.Println(line.Text) })
	if _, err := action.Perform(ctx, task, state, state.Folder(), log); err != nil {
		return errors.New(log.Clean(err.Error()))
	}
	return nil
}
