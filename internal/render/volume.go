package render

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
)

//go:embed volume.sh
var volumeScript string

const mountedScript = `for folder in $FOLDERS; do
	if ! mountpoint -q "/mnt/lipari/$INSTANCE" || ! mountpoint -q "$folder"; then
		echo "$folder is not on its volume" >&2
		exit 1
	fi
done
`

// moveTimeout bounds a task that may copy all of an instance's data.
const moveTimeout = 12 * time.Hour

func volumeAction(verb, instance string, folders, units []string) agent.Action {
	return agent.Action{Run: &agent.Script{Name: "volume.sh " + verb, Text: volumeScript, Env: map[string]string{
		"DO": verb, "INSTANCE": instance, "FOLDERS": strings.Join(folders, " "), "UNITS": strings.Join(units, " "),
	}}}
}

// keepOnVolume ties a state's task to the instance's volume, if that is mounted by then: the task
// and the units that it starts run only on it, and the accounts that it makes are noted there.
func (j *job) keepOnVolume(instance *inventory.Instance, depth int) {
	s := j.Layout.Service(instance)
	if instance.Volume == "" || s.VolumeGiB() == 0 || depth < s.MountDepth() {
		return
	}
	folders := s.VolumeFolders()
	j.Task.Actions = slices.Concat(
		[]agent.Action{volumeAction("guard", instance.Name, folders, j.startedUnits(j.Task.Actions))},
		j.Task.Actions,
		[]agent.Action{volumeAction("note", instance.Name, folders, nil)})
	if s.Path[depth] == s.Goal() {
		j.Task.Checks = slices.Insert(j.Task.Checks, 0, agent.Check{Run: &agent.Script{
			Name: "mounted.sh", Text: mountedScript, Env: map[string]string{"INSTANCE": instance.Name, "FOLDERS": strings.Join(folders, " ")},
		}})
	}
	j.Digest = hash(fmt.Append(nil, j.Digest, instance.Volume, folders))
}

// startedUnits gives the full names of the units that actions start, where those are known.
func (r *Renderer) startedUnits(actions []agent.Action) []string {
	var units []string
	for _, a := range actions {
		if a.Service == nil || a.Service.State != agent.Running || len(r.placeholders.in(a.Service.Unit)) > 0 {
			continue
		}
		unit := a.Service.Unit
		if !slices.Contains([]string{".service", ".socket", ".timer", ".target", ".path", ".mount"}, path.Ext(unit)) {
			unit += ".service"
		}
		units = append(units, unit)
	}
	return unique(units)
}

// Mount renders the task that puts an instance's data folders on its volume, or with vacate takes
// them off it. The volume's devices, which only attaching it tells, play no part in the digest.
func (r *Renderer) Mount(instance *inventory.Instance, v *inventory.Volume, vacate bool) (*Work, error) {
	s := r.Layout.Service(instance)
	units, err := r.runningUnits(instance)
	if err != nil {
		return nil, err
	}
	verb := "mount"
	if vacate {
		verb = "vacate"
	}
	action := volumeAction(verb, instance.Name, v.Folders, units)
	env := action.Run.Env
	env["DEVICES"], env["GIB"] = strings.Join(v.Devices, " "), strconv.FormatInt(v.GiB, 10)
	env["FILLED"], env["NUMERIC"] = strconv.FormatBool(v.Filled), strconv.FormatBool(s.ServesFiles())
	return &Work{
		Task:   agent.Task{Actions: []agent.Action{{Packages: &agent.Packages{Install: []string{"e2fsprogs"}}}, action}, Timeout: moveTimeout},
		Undo:   agent.Task{Actions: []agent.Action{volumeAction("forget", instance.Name, v.Folders, nil)}, Timeout: defaultTimeout},
		Digest: hash(fmt.Append(nil, verb, v.Name, v.GiB, v.Folders)),
	}, nil
}

// HandOver renders the task that stops an instance and unmounts its volume, which another is to have.
func HandOver(instance *inventory.Instance, v *inventory.Volume) *Work {
	return &Work{Task: agent.Task{Actions: []agent.Action{volumeAction("release", instance.Name, v.Folders, nil)}, Timeout: defaultTimeout}}
}

// runningUnits lists those that the states which an instance has begun would start.
func (r *Renderer) runningUnits(instance *inventory.Instance) ([]string, error) {
	s := r.Layout.Service(instance)
	var actions []agent.Action
	for _, state := range s.Path[s.MountDepth():] {
		if r.stage(instance.Name, state.Name) == nil {
			continue
		}
		work, err := r.Enter(instance, state.Name, false)
		if err != nil {
			return nil, err
		}
		actions = append(actions, work.Task.Actions...)
	}
	return r.startedUnits(actions), nil
}

// RankHeir is Rank for an instance that has an earlier member's data and has not joined its group.
// It first writes the settings with which the group's state begins.
func (r *Renderer) RankHeir(instance *inventory.Instance) (*Work, error) {
	entering, err := r.Enter(instance, r.Layout.Service(instance).Component.Peers.State, false)
	if err != nil {
		return nil, err
	}
	work, err := r.Rank(instance)
	if err != nil {
		return nil, err
	}
	var settings []agent.Action
	for _, a := range entering.Task.Actions[1:] { // after the guard
		if a.File == nil || a.File.Blob != "" {
			break
		}
		settings = append(settings, a)
	}
	work.Task.Actions = append(settings, work.Task.Actions...)
	work.Task.Secrets = unique(slices.Concat(work.Task.Secrets, entering.Task.Secrets))
	return work, nil
}
