package assistant

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/duty"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/holding"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/offsite"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/target"
)

// ErrNoSchedule refuses to use the destination of a deployment that has none.
var ErrNoSchedule = &Refusal{`the deployment's design has no "backups"; add them and run "lipari up", or name a file that has them with --from`}

// source is a deployment with the destination that a design gives.
func (d *deployment) source(b *design.Backups, values *filler.Values) offsite.Source {
	return offsite.Source{Repository: duty.Repository(b, values), Deployment: d.stored.Name, Origin: d.stored.ID}
}

// destination is a standing plan's own, or else the one in a file on this host.
func (p *Plan) destination(from string, password secret.Text) (offsite.Source, error) {
	own := p.layout.Topology.Design.Backups
	if from == "" {
		if own == nil {
			return offsite.Source{}, ErrNoSchedule
		}
		return p.before.source(own, p.values), nil
	}
	b, err := design.ReadBackups(from)
	if err != nil {
		return offsite.Source{}, err
	}
	values, err := filler.BackupAccess(b, from, password)
	if errors.Is(err, filler.ErrNoBackupPassword) {
		err = ErrPassphraseNeeded
	}
	return p.before.source(b, values), err
}

// offsiteWork has a machine's agent do an errand, whether or not the machine has a schedule.
func offsiteWork(e offsite.Errand, secrets ...string) *render.Work {
	input, _ := json.Marshal(e) // it holds only text, numbers and a time
	return &render.Work{Task: agent.Task{
		Actions: []agent.Action{
			{Packages: &agent.Packages{Install: e.Repository.Packages()}},
			{Run: &agent.Script{Name: "lipari-backup", Text: `exec "$LIPARI_AGENT" backup errand`, Stdin: string(input)}},
		},
		Timeout: render.DataTimeout, Secrets: append(e.Repository.Secrets(), secrets...),
	}}
}

// scheduledMachines names those that have, or had, a schedule.
func (d *deployment) scheduledMachines() []string {
	var names []string
	for _, record := range d.inventory.DutyList() {
		if record.Name == duty.Backups {
			names = append(names, record.Machine)
		}
	}
	return names
}

// messenger picks the machine through which to reach a destination, since this host may have no way there.
func (p *Plan) messenger() (*inventory.Machine, error) {
	names := p.before.scheduledMachines()
	for _, h := range holding.List(p.layout) {
		for _, c := range h.Copies {
			names = append(names, c.Instance.Machine)
		}
	}
	for _, name := range append(names, p.before.machineNames()...) {
		if m := p.before.inventory.Machines[name]; !m.Managed && p.seen.Machines[name] == observe.Running {
			return m, nil
		}
	}
	return nil, refuse(`"lipari up" repairs that`, "the backups are read through a machine of %s, and none is running", p.before.stored.Name)
}

const inquiryTimeout = 15 * time.Minute

// inquire has a machine do an errand that only reads, outside any run. A simulated one gives the zero value.
func inquire[T any](ctx context.Context, p *Plan, e offsite.Errand) (answer T, err error) {
	m, err := p.messenger()
	if err != nil {
		return answer, err
	}
	ctx, cancel := context.WithTimeout(ctx, inquiryTimeout)
	defer cancel()
	session, err := p.targets[m.Target].Connect(ctx, p.before.credentials(), m, func(string) {})
	if err != nil {
		return answer, fmt.Errorf("cannot reach the agent on %s: %w", m.Name, err)
	}
	defer session.Close()
	var out bytes.Buffer
	task := offsiteWork(e).Task
	task.Key, task.Timeout, task.Transfer = p.before.stored.ID+"-"+rand.Text(), inquiryTimeout, &agent.Transfer{To: &out}
	task.Actions[len(task.Actions)-1].Run.Stream = agent.StreamOut
	var last string
	result, err := session.Perform(ctx, target.Job{Title: "read the backups", Task: task}, func(line agent.Line) { last = line.Text })
	switch {
	case err != nil:
		return answer, fmt.Errorf("cannot read the backups through %s: %w", m.Name, err)
	case result.Error != "":
		return answer, fmt.Errorf("cannot read the backups through %s: %s", m.Name, causeOf(result.Error, last))
	case out.Len() == 0:
		return answer, nil
	}
	return answer, json.Unmarshal(out.Bytes(), &answer)
}

// causeOf prefers what an errand said last to the bare fact that it failed.
func causeOf(failure, lastLine string) string {
	if strings.HasPrefix(failure, "script lipari-backup exited") && lastLine != "" {
		return lastLine
	}
	return failure
}

func describeOffsite(b *offsite.Backup, source offsite.Source) report.Backup {
	return report.Backup{
		File: source.Repository.To, Name: b.ID, Size: b.Size, Reason: string(b.Reason), Partial: b.Partial, Foreign: b.Origin != source.Origin,
		Contents: &report.BackupContents{Version: 1, Created: b.Began, Deployment: b.Deployment, Parts: []report.BackupPart{}},
	}
}

// ScheduledBackups lists, newest first, those at a deployment's destination or at the one that
// source.From gives, without their parts. It asks a machine of the deployment, and installs restic there.
func (a *Assistant) ScheduledBackups(ctx context.Context, deployment string, source BackupSource) ([]report.Backup, error) {
	if d, err := a.load(ctx, normal(deployment)); err == nil && source.From == "" && (d.stored == nil || d.design() == nil || d.design().Backups == nil) {
		return nil, ErrNoSchedule
	}
	p, at, err := a.approach(ctx, deployment, source)
	if err != nil {
		return nil, err
	}
	found, err := inquire[[]*offsite.Backup](ctx, p, offsite.Errand{Source: at, List: true})
	backups := make([]report.Backup, len(found))
	for i, b := range found {
		backups[i] = describeOffsite(b, at)
	}
	return backups, err
}

// approach begins a plan that uses a destination.
func (a *Assistant) approach(ctx context.Context, deployment string, source BackupSource) (*Plan, offsite.Source, error) {
	if source.From != "" && !source.Local {
		return nil, offsite.Source{}, refuse("", "another destination can be named only in the terminal")
	}
	p, err := a.standing(ctx, deployment)
	if err != nil {
		return nil, offsite.Source{}, err
	}
	at, err := p.destination(source.From, source.Passphrase)
	if err == nil {
		err = p.lookAround(ctx)
	}
	return p, at, err
}

// PlanScheduledBackup plans, for Start, a backup to the design's destination, to be taken at once.
func (a *Assistant) PlanScheduledBackup(ctx context.Context, deployment string) (*Plan, error) {
	p, at, err := a.approach(ctx, deployment, BackupSource{})
	if err != nil {
		return nil, err
	}
	holdings, err := p.savedHoldings()
	if err != nil {
		return nil, err
	}
	var parts []partAt
	for _, h := range holdings {
		part, err := p.partToSave(h)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	for _, s := range savingSteps(at, offsite.OnRequest, parts, nil) {
		p.then(s)
	}
	p.describeErrand(report.BackingUp, "Backing up "+at.Deployment, func(r *report.Plan) {
		r.Backup, r.Warnings = &report.Backup{File: at.Repository.To, Reason: string(offsite.OnRequest)}, p.omissions(holdings)
	})
	return p, nil
}

// backupWarnings says what to know of a design's backups, in a plan that sets them up.
func backupWarnings(p *Plan) []string {
	b := p.design.Backups
	if b == nil {
		return nil
	}
	holdings := holding.List(p.layout)
	if len(holdings) == 0 {
		return []string{"there will be no backups, since no component of this design declares one"}
	}
	if !slices.ContainsFunc(p.steps, setsUpBackups) {
		return nil
	}
	var warnings []string
	for _, omission := range p.omissions(holdings) {
		warnings = append(warnings, "in the backups, "+omission)
	}
	if before := p.before.design(); before == nil || before.Backups == nil || before.Backups.To != b.To || !p.before.hasSchedule() {
		warnings = append(warnings, fmt.Sprintf("nobody can read the backups at %s without their password, so keep a copy away from this host and the machines: %s",
			b.To, passwordCommand(p.design.Name)))
	}
	return warnings
}

func opensBackups(v filler.Value) bool {
	return v.Name == filler.BackupPassword || v.Name == filler.GeneratedBackupPassword
}

func passwordCommand(deployment string) string {
	return "lipari secret " + deployment + " " + filler.BackupPassword
}

// hasSchedule reports whether any machine has been shown to reach a destination.
func (d *deployment) hasSchedule() bool {
	return slices.ContainsFunc(d.inventory.DutyList(), func(record *inventory.Duty) bool { return record.Name == duty.Backups && record.Digest != "" })
}
