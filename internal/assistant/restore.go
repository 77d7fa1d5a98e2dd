package assistant

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/archive"
	"github.com/lipari-deploy/lipari/internal/holding"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/offsite"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// backupURLVariable tells the scripts around a restore where the site of the backup was.
const backupURLVariable = "LIPARI_BACKUP_URL"

// A RestoreRequest asks for a backup to replace the data of a deployment, which need not be the one
// that it was taken from.
type RestoreRequest struct {
	Deployment string
	BackupSource
	// Services, if given, limits it to these services of the backup, each to the service that it goes into.
	Services map[string]string
}

// PlanRestore plans a restore, for Start. Report.DataLoss lists what it replaces, so Start needs
// AllowDataLoss; Report.Backup describes the backup. All of it is verified before anything changes.
func (a *Assistant) PlanRestore(ctx context.Context, r RestoreRequest) (*Plan, error) {
	begin := a.restoreFile
	if r.isOffsite() {
		begin = a.restoreOffsite
	}
	x, err := begin(ctx, r)
	if err != nil {
		return nil, err
	}
	p, backup := x.Plan, x.backup
	loads, warnings, err := p.match(backup, r.Services)
	if err != nil {
		return nil, err
	}
	x.rendering, p.tidy = p.renderer(), x.supply.close
	machine, verify := x.supply.verifying(loads)
	p.thenOn(machine, "verify", verifyTitle, verify)
	resume := x.suspendSchedule()
	if err := x.addSteps(loads); err != nil {
		return nil, err
	}
	resume()
	p.describeErrand(report.Restoring, "Restoring "+p.before.stored.Name, func(r *report.Plan) {
		r.Backup, r.Warnings = new(brief(*backup)), slices.Concat(x.warnings, warnings)
		for _, l := range loads {
			r.DataLoss = append(r.DataLoss, fmt.Sprintf("%s is replaced with %s of %s, as of %s",
				l.into.Name(), l.part.Name, backup.Contents.Deployment, backup.Contents.Created.UTC().Format(time.DateTime+" MST")))
		}
	})
	a.backUpBeforeRestore(ctx, p)
	return p, nil
}

func (a *Assistant) backUpBeforeRestore(ctx context.Context, p *Plan) {
	// A restore that stopped halfway took its backup, and has left nothing worth another.
	if last := p.before.decisive; last.Errand != report.Restoring || last.State == report.RunDone {
		a.backUpFirst(ctx, p, offsite.BeforeRestore)
	}
}

const verifyTitle = "verify the backup"

// restoreBegan reports whether a restore got beyond the steps that change nothing.
func restoreBegan(ctx context.Context, s *store.Store, run int64) (bool, error) {
	for seq := int64(0); ; {
		events, err := s.Events(ctx, run, seq, 32)
		if err != nil || len(events) == 0 {
			return false, err
		}
		for _, e := range events {
			if seq = e.Seq; e.Kind == report.StepStarted && e.Title != verifyTitle && !strings.HasPrefix(e.Title, backingUp) && !strings.HasPrefix(e.Title, trying) {
				return true, nil
			}
		}
	}
}

// A restoration is shared by the steps of one run, which go one at a time.
type restoration struct {
	*Plan
	rendering *render.Renderer
	backup    *report.Backup
	supply    supply
	warnings  []string
}

// A supply is where the data of a restore comes from.
type supply interface {
	// verifying returns the step that reads it against its checksums, and that step's machine, if any.
	verifying([]load) (machine string, _ schedule.Errand)
	// loading returns the step that gives a part to the work that loads it.
	loading(part string, work *render.Work) schedule.Errand
	close()
}

func (a *Assistant) restoreFile(ctx context.Context, r RestoreRequest) (*restoration, error) {
	p, err := a.standing(ctx, r.Deployment)
	if err != nil {
		return nil, err
	}
	backup, err := a.Backup(ctx, r.BackupSource)
	if err != nil {
		return nil, err
	}
	return &restoration{Plan: p, backup: backup, supply: &fileSupply{assistant: a, source: r.BackupSource, planned: backup.Contents}}, p.lookAround(ctx)
}

// A fileSupply streams from this host.
type fileSupply struct {
	assistant *Assistant
	source    BackupSource
	planned   *report.BackupContents
	// reader stays open from its verification on, so that what is loaded is what was verified.
	reader *archive.Reader
}

func (s *fileSupply) verifying([]load) (machine string, _ schedule.Errand) {
	return "", func(ctx context.Context, _ schedule.Runner) (err error) {
		if s.reader, err = s.assistant.openBackup(ctx, s.source); err != nil {
			return err
		}
		if !reflect.DeepEqual(s.reader.Contents, s.planned) {
			return errors.New("the file has changed since the restore was planned")
		}
		return s.reader.Verify(ctx)
	}
}

func (s *fileSupply) loading(part string, work *render.Work) schedule.Errand {
	return func(ctx context.Context, r schedule.Runner) error {
		data, err := s.reader.Part(part)
		if err != nil {
			return err
		}
		work.Task.Transfer = &agent.Transfer{From: io.TeeReader(data, meter("sent", r.Busy))}
		return r.Perform(ctx, work)
	}
}

func (s *fileSupply) close() {
	if s.reader != nil {
		s.reader.Close()
	}
}

// addSteps pauses services from the front inward, loads the parts, and resumes from the back outward.
func (x *restoration) addSteps(loads []load) error {
	services, urls := concerned(loads)
	for _, s := range slices.Backward(services) {
		if err := x.addHooks(s, "pause", s.Component.Restore.Before, nil, urls[s]); err != nil {
			return err
		}
	}
	for _, l := range loads {
		if err := x.addLoad(l); err != nil {
			return err
		}
	}
	for _, s := range services {
		if err := x.addHooks(s, "resume", s.Component.Restore.After, s.Goal().Check, urls[s]); err != nil {
			return err
		}
	}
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
		for _, action := range work.Task.Actions {
			if action.Run != nil {
				action.Run.Env[backupURLVariable] = url
			}
		}
		x.then("run", verb+" "+i.Name, i, func(ctx context.Context, r schedule.Runner) error {
			if err := r.Perform(ctx, work); err != nil {
				return err
			}
			return r.Perform(ctx, health)
		})
	}
	return nil
}

func (x *restoration) addLoad(l load) error {
	best, err := x.bestCopy(l.into)
	if err != nil {
		return err
	}
	copies := []holding.Copy{best}
	if l.into.Part.EveryReplica {
		copies = l.into.Copies
	}
	for _, c := range copies {
		if err := x.unavailable(c.Instance); err != nil {
			return fmt.Errorf("cannot restore: %w", err)
		}
		work, err := x.rendering.Part(c.Instance, c.Binding, l.into.Part, agent.StreamIn)
		if err != nil {
			return err
		}
		x.then("load", "load "+l.into.Name()+" into "+c.Instance.Name, c.Instance, x.supply.loading(l.part.Name, work))
	}
	return nil
}
