package assistant

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/duty"
	"github.com/lipari-deploy/lipari/internal/holding"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/offsite"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// backupURLVariable tells the scripts around a restore where the site of the backup was.
const backupURLVariable = "LIPARI_BACKUP_URL"

// A restoration is shared by the steps of one run, which go one at a time.
type restoration struct {
	*Plan
	rendering *render.Renderer
	backup    *report.Backup
	supply    supply
	warnings  []string
}

// whilePaused adds steps that pause the backups and then the services, from the front inward, before
// those of addSteps, and steps that resume them in the other order.
func (x *restoration) whilePaused(loads []load, addSteps func() error) error {
	resumeSchedule := x.suspendSchedule()
	services, urls := concerned(loads)
	for _, s := range slices.Backward(services) {
		if err := x.addHooks(s, "pause", s.Component.Restore.Before, nil, urls[s]); err != nil {
			return err
		}
	}
	if err := addSteps(); err != nil {
		return err
	}
	for _, s := range services {
		if err := x.addHooks(s, "resume", s.Component.Restore.After, s.Goal().Check, urls[s]); err != nil {
			return err
		}
	}
	resumeSchedule()
	return nil
}

// concerned lists the services that keep, use, cache or stand in front of the data, providers first, each
// with the address that the data's site had.
func concerned(loads []load) (ordered []*topology.Service, urls map[*topology.Service]string) {
	urls = map[*topology.Service]string{}
	var queue []*topology.Service
	add := func(s *topology.Service, url string) {
		if _, known := urls[s]; !known {
			urls[s], queue = url, append(queue, s)
		}
	}
	for _, l := range loads {
		add(l.into.Owner, l.part.URL)
	}
	for i := 0; i < len(queue); i++ {
		for _, client := range queue[i].Clients {
			add(client.Requirer, urls[queue[i]])
		}
	}
	for _, l := range loads {
		add(l.into.Keeper, l.part.URL)
		for _, w := range l.into.Owner.Wires() {
			if cache := w.To; len(cache.Component.Data)+len(cache.Links) == 0 {
				add(cache, l.part.URL)
			}
		}
	}
	visited := map[*topology.Service]bool{}
	var visit func(*topology.Service)
	visit = func(s *topology.Service) {
		if visited[s] {
			return
		}
		visited[s] = true
		for _, w := range s.Wires() {
			visit(w.To)
		}
		if _, wanted := urls[s]; wanted {
			ordered = append(ordered, s)
		}
	}
	for _, s := range queue {
		visit(s)
	}
	return ordered, urls
}

// addHooks leaves out no replica, since one that missed its actions would serve the old data later.
func (x *restoration) addHooks(s *topology.Service, verb string, actions []knowledgebase.Action, checks []knowledgebase.Check, url string) error {
	if len(actions) == 0 {
		return nil
	}
	for _, i := range x.layout.Replicas(s.Name) {
		if err := x.unavailable(i); err != nil {
			return fmt.Errorf("cannot restore: %w", err)
		}
		subject := "what " + i.Name + " does around a restore"
		work, err := x.rendering.Actions(i, subject, actions, nil, render.DataTimeout)
		if err != nil {
			return err
		}
		health, err := x.rendering.Actions(i, subject, nil, checks, s.Goal().Timeout)
		if err != nil {
			return err
		}
		setEnv(work, backupURLVariable, url)
		x.then(schedule.Step{Step: stepOn(i, "run", verb+" "+i.Name), Errand: func(ctx context.Context, r schedule.Runner) error {
			if err := r.Perform(ctx, work); err != nil {
				return err
			}
			return r.Perform(ctx, health)
		}})
	}
	return nil
}

// addLoad replaces a holding. The verb names the errand in errors.
func (x *restoration) addLoad(verb string, into *holding.Holding, loading func(*render.Work) schedule.Step) error {
	best, err := x.bestCopy(into)
	if err != nil {
		return err
	}
	copies := []holding.Copy{best}
	if into.Part.EveryReplica {
		copies = into.Copies
	}
	for _, c := range copies {
		if err := x.unavailable(c.Instance); err != nil {
			return fmt.Errorf("cannot %s: %w", verb, err)
		}
		work, err := x.rendering.Part(c.Instance, c.Binding, into.Part, agent.StreamIn)
		if err != nil {
			return err
		}
		step := loading(work)
		step.Step = stepOn(c.Instance, "load", "load "+into.Name()+" into "+c.Instance.Name)
		x.then(step)
	}
	return nil
}

// setEnv gives a variable to each script of some work.
func setEnv(work *render.Work, name, value string) {
	for _, action := range work.Task.Actions {
		if action.Run != nil {
			action.Run.Env[name] = value
		}
	}
}

// holdMargin covers the time that it takes to stop the schedule on all machines, and their clocks' errors.
const holdMargin = 2 * time.Minute

// suspendSchedule adds steps that keep a scheduled backup from saving data that is half restored, or
// some from before the restore and some from after. It returns a function that adds those which undo it.
func (x *restoration) suspendSchedule() (resume func()) {
	machines := slices.DeleteFunc(x.before.scheduledMachines(), func(name string) bool { return x.seen.Machines[name] != observe.Running })
	if !x.before.hasSchedule() {
		machines = nil
	}
	var until time.Time
	for _, name := range machines {
		x.then(schedule.Step{Step: report.Step{Do: "run", Title: "pause the backups on " + name, Machine: name}, Errand: func(ctx context.Context, r schedule.Runner) error {
			if until.IsZero() {
				until = time.Now().Add(holdMargin)
			}
			work := offsiteWork(offsite.Errand{Hold: until})
			work.Task.Actions = append(duty.StopBackups(), work.Task.Actions[len(work.Task.Actions)-1])
			return r.Perform(ctx, work)
		}})
	}
	return func() {
		for _, name := range machines {
			x.then(schedule.Step{Step: report.Step{Do: "run", Title: "resume the backups on " + name, Machine: name}, Work: &render.Work{
				Task: agent.Task{Actions: []agent.Action{duty.StartBackups()}, Timeout: time.Minute},
			}})
		}
	}
}
