package executor

import (
	"maps"
	"reflect"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/render"
)

// obsoleteFiles returns actions that remove the files which a task wrote before, or may have, and
// which neither it nor another of the instance's states writes now.
func obsoleteFiles(instance *inventory.Instance, applied *inventory.Applied, work *render.Work) []agent.Action {
	var actions []agent.Action
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(written(applied.Files), applied.Strays)))) {
		_, kept := work.Files[path]
		adopted := slices.ContainsFunc(instance.Stages, func(s *inventory.Stage) bool { return &s.Applied != applied && s.Files[path] != "" })
		if !kept && !adopted {
			actions = append(actions, agent.Action{File: &agent.File{Path: path, Absent: true}})
		}
	}
	return actions
}

func written(files map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(path string) bool { return files[path] == "" })
}

// noteStrays is called before a task is sent, from when on its files may exist beside the old ones.
func noteStrays(applied *inventory.Applied, work *render.Work) {
	applied.Strays = slices.Concat(applied.Strays, written(applied.Files), written(work.Files))
	slices.Sort(applied.Strays)
	applied.Strays, applied.Files = slices.Compact(applied.Strays), maps.Clone(work.Files)
}

// undoing is the stored undoing of a task. That knows only the files of the last attempt, so if the
// attempt did not succeed, it also removes those that the attempt would have.
func undoing(instance *inventory.Instance, applied *inventory.Applied) agent.Task {
	task := applied.Undo
	if instance != nil {
		task.Actions = slices.Concat(task.Actions, obsoleteFiles(instance, applied, &render.Work{Files: applied.Files}))
	}
	return task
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
