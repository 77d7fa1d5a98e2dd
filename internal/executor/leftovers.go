package executor

import (
	"maps"
	"reflect"
	"slices"

	"github.com/lipari-deploy/lipari/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/render"
)

// obsoleteFiles returns actions that remove the files which a task wrote last time, and which
// neither it nor another of the instance's states writes now.
func obsoleteFiles(instance *inventory.Instance, applied *inventory.Applied, work *render.Work) []agent.Action {
	var actions []agent.Action
	for _, path := range slices.Sorted(maps.Keys(applied.Files)) {
		_, kept := work.Files[path]
		adopted := slices.ContainsFunc(instance.Stages, func(s *inventory.Stage) bool { return &s.Applied != applied && s.Files[path] != "" })
		if applied.Files[path] != "" && !kept && !adopted {
			actions = append(actions, agent.Action{File: &agent.File{Path: path, Absent: true}})
		}
	}
	return actions
}

// supersedes reports whether a binding is now about something else, such as another user name, so
// that its old unbinding would never run. A new version of a script alone does not count.
func supersedes(now, before agent.Task) bool {
	subjects := func(task agent.Task) []agent.Action {
		actions := slices.Clone(task.Actions)
		for i, a := range actions {
			if a.Run != nil {
				script := agent.Script{Stdin: a.Run.Stdin}
				if len(a.Run.Env) > 0 {
					script.Env = a.Run.Env
				}
				actions[i].Run = &script
			}
		}
		return actions
	}
	return len(before.Actions) > 0 && !reflect.DeepEqual(subjects(now), subjects(before))
}
