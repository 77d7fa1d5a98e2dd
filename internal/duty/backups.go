package duty

import (
	_ "embed"
	"encoding/json"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/holding"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/offsite"
	"github.com/lipari-deploy/lipari/internal/render"
)

var (
	//go:embed backups.service
	backupService []byte
	//go:embed backups.timer
	backupTimer []byte
)

const (
	// Backups is the name of the duty that takes scheduled backups.
	Backups = "backups"
	// backupProgram is a copy of the agent, at a path that the units can name.
	backupProgram = "/usr/local/libexec/lipari-backup"
	unitFolder    = "/etc/systemd/system/"
	// savers bounds the machines that are in line for one part, since each holds the credentials.
	savers = 3
)

// Repository joins a design's destination to the values that open it.
func Repository(b *design.Backups, values *filler.Values) offsite.Repository {
	get := func(key string) string {
		value, _ := values.Get(design.BackupsName + "." + key)
		return value.Text.Reveal()
	}
	r := offsite.Repository{To: b.To, Password: get("password")}
	if b.OverSSH() {
		r.Key, r.HostKeys = get("key"), get("host_key")
	} else {
		r.Endpoint, r.Region, r.AccessKey, r.SecretKey, r.CA = b.Endpoint, b.Region, get("access_key"), get("secret_key"), get("ca")
	}
	return r
}

// inLine lists the copies from which a holding may be saved, each on another machine, oldest first.
func inLine(h *holding.Holding) []holding.Copy {
	var line []holding.Copy
	for _, c := range h.Copies {
		if len(line) < savers && rankOf(line, c.Instance.Machine) < 0 {
			line = append(line, c)
		}
	}
	return line
}

func rankOf(line []holding.Copy, machine string) int {
	return slices.IndexFunc(line, func(c holding.Copy) bool { return c.Instance.Machine == machine })
}

// backups gives a schedule to each machine that may have to save a part.
func backups(r *render.Renderer, m *inventory.Machine) (*Duty, error) {
	d := r.Layout.Topology.Design
	if d.Backups == nil {
		return nil, nil
	}
	holdings := slices.DeleteFunc(holding.List(r.Layout), func(h *holding.Holding) bool { return len(h.Copies) == 0 })
	if !slices.ContainsFunc(holdings, func(h *holding.Holding) bool { return rankOf(inLine(h), m.Name) >= 0 }) {
		return nil, nil
	}
	s := offsite.Schedule{
		Source: offsite.Source{Repository: Repository(d.Backups, r.Values), Deployment: d.Name, Origin: r.DeploymentID},
		Every:  d.Backups.Every, Time: d.Backups.Time, Keep: d.Backups.Keep,
	}
	s.Secrets = s.Repository.Secrets()
	duty := &Duty{Name: Backups, Subject: "the backups", Last: true, After: beforeBackups(r, m, holdings)}
	for _, h := range holdings {
		line := inLine(h)
		part := offsite.Part{Label: offsite.Label{Name: h.Name(), Component: h.Owner.Component.Name, Format: h.Part.Format}, From: line[0].Instance.Name}
		rank := rankOf(line, m.Name)
		if rank >= 0 {
			work, url, err := r.Saving(line[rank].Instance, line[rank].Binding, h.Part, h.Owner)
			if err != nil {
				return nil, err
			}
			part.Script, part.Rank, part.URL = work.Task.Actions[0].Run, rank, url
			duty.Awaits, s.Secrets = append(duty.Awaits, work.Awaits...), append(s.Secrets, work.Task.Secrets...)
		}
		// The machine that finishes a backup is the first to know of it.
		s.Parts, s.Reports = append(s.Parts, part), rank == 0
	}
	s.Secrets = slices.Compact(slices.Sorted(slices.Values(s.Secrets)))
	return duty, fillBackups(duty, &s, r, m)
}

// beforeBackups keeps a backup from beginning while a service is still setting up its data. It also
// has the machines take turns, since two that created the repository at once would ruin it.
func beforeBackups(r *render.Renderer, m *inventory.Machine, holdings []*holding.Holding) []render.Source {
	var sources []render.Source
	for _, h := range holdings {
		for _, i := range r.Layout.Replicas(h.Owner.Name) {
			sources = append(sources, render.Entering(i.Name, h.Owner.Goal().Name))
		}
		for _, c := range inLine(h) {
			if other := r.Layout.Machine(c.Instance.Machine); slices.Index(r.Layout.Machines, other) < slices.Index(r.Layout.Machines, m) {
				sources = append(sources, Source(other.Name, Backups))
			}
		}
	}
	return sources
}

func fillBackups(d *Duty, s *offsite.Schedule, r *render.Renderer, m *inventory.Machine) error {
	const program = "lipari-agent"
	hash, err := r.ProgramHash(program, m.Architecture)
	if err != nil {
		return err
	}
	schedule, err := json.MarshalIndent(s, "", "  ")
	files := []*agent.File{
		{Path: backupProgram, Blob: hash, Permissions: agent.Permissions{Mode: 0o755}},
		{Path: offsite.ScheduleFile, Content: schedule, Permissions: agent.Permissions{Mode: 0o600}},
		{Path: unitFolder + offsite.Service, Content: backupService},
		{Path: unitFolder + offsite.Timer, Content: backupTimer},
	}
	command := func(verb string) *agent.Script {
		return &agent.Script{Name: "lipari-backup", Text: "exec " + backupProgram + " backup " + verb}
	}
	d.Task = agent.Task{
		Actions: []agent.Action{{Packages: &agent.Packages{Install: s.Repository.Packages()}}},
		Checks:  []agent.Check{{Unit: offsite.Timer}}, Secrets: s.Secrets, Timeout: 15 * time.Minute,
	}
	d.Undo = agent.Task{Actions: StopBackups(), Timeout: 5 * time.Minute}
	for _, file := range files {
		d.Task.Actions = append(d.Task.Actions, agent.Action{File: file})
		d.Undo.Actions = append(d.Undo.Actions, agent.Action{File: &agent.File{Path: file.Path, Absent: true}})
	}
	d.Task.Actions = append(d.Task.Actions, agent.Action{Run: command("prepare")}, StartBackups())
	d.Undo.Actions = append(d.Undo.Actions, agent.Action{Run: &agent.Script{Name: "tidy", Text: "rm -rf " + offsite.StateFolder + " " + offsite.CacheFolder}})
	d.Programs, d.Readings = []string{program}, []agent.Reading{{Name: "backup", Run: *command("reading")}}
	return err
}

// StopBackups stops a machine's schedule, and any backup that it has under way. The duty's check
// then fails, so that the next "up" starts it again.
func StopBackups() []agent.Action {
	return []agent.Action{
		{Service: &agent.Service{Unit: offsite.Timer, State: agent.Stopped}},
		{Service: &agent.Service{Unit: offsite.Service, State: agent.Stopped}},
	}
}

// StartBackups undoes StopBackups.
func StartBackups() agent.Action {
	return agent.Action{Service: &agent.Service{Unit: offsite.Timer, State: agent.Running}}
}
