package assistant

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/archive"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/units"
)

// A BackupRequest asks for a backup of a deployment's data.
type BackupRequest struct {
	Deployment string
	// Output is a new file or a folder on this host, so it must not come from a remote user. It
	// defaults to BackupFolder.
	Output string
	// Passphrase, if given, encrypts it in place of the home's key.
	Passphrase secret.Text
}

// PlanBackup plans a backup, for Start. It changes nothing on the machines, so it needs no review.
// Report.Backup names the file, which exists only if the run succeeds, and Report.Warnings says
// what data it will lack.
func (a *Assistant) PlanBackup(ctx context.Context, r BackupRequest) (*Plan, error) {
	p, err := a.standing(ctx, r.Deployment)
	if err != nil {
		return nil, err
	}
	name := p.before.stored.Name
	holdings, err := p.savedHoldings()
	if err != nil {
		return nil, err
	}
	b, err := a.prepareBackup(ctx, p, r)
	if err != nil {
		return nil, err
	}
	if err := p.lookAround(ctx); err != nil {
		return nil, err
	}
	renderer := p.renderer()
	for _, h := range holdings {
		from, err := p.bestCopy(h)
		if err != nil {
			return nil, err
		}
		work, err := renderer.Part(from.Instance, from.Binding, h.Part, agent.StreamOut)
		if err != nil {
			return nil, err
		}
		part := report.BackupPart{
			Name: h.Name(), Component: h.Owner.Component.Name, Format: h.Part.Format, URL: renderer.SiteURL(h.Owner),
		}
		p.then(schedule.Step{Step: stepOn(from.Instance, "save", "save "+h.Name()+" from "+from.Instance.Name), Errand: b.saving(part, work)})
	}
	p.then(schedule.Step{Step: report.Step{Do: "seal", Title: "check and keep " + filepath.Base(b.path)}, Errand: b.seal})
	p.tidy = b.close
	p.describeErrand(report.BackingUp, "Backing up "+name, func(r *report.Plan) {
		r.Backup, r.Warnings = &report.Backup{File: b.path}, p.omissions(holdings)
		if filepath.Dir(b.path) == a.BackupFolder() {
			r.Backup.Name = filepath.Base(b.path)
		}
	})
	return p, nil
}

// A backupInMaking is shared by the steps of one run, which go one at a time.
type backupInMaking struct {
	path     string
	cipher   secret.Cipher
	contents report.BackupContents
	writer   *archive.Writer
}

func (a *Assistant) prepareBackup(ctx context.Context, p *Plan, r BackupRequest) (*backupInMaking, error) {
	name := p.before.stored.Name
	last, err := a.Design(ctx, name)
	if err == nil && r.Passphrase.Reveal() != "" {
		err = checkPassphrase(r.Passphrase)
	}
	if err == nil && r.Output == "" {
		r.Output = a.BackupFolder()
		err = os.MkdirAll(r.Output, 0o700)
	}
	if err != nil {
		return nil, err
	}
	b := &backupInMaking{contents: report.BackupContents{Deployment: name, Simulated: p.targets.Any().Simulated, Design: designText(last.Design)}}
	if b.path, err = newBackupPath(r.Output, name, time.Now()); err != nil {
		return nil, err
	}
	b.cipher, err = a.cipher(ctx, "", r.Passphrase)
	return b, err
}

func (b *backupInMaking) saving(part report.BackupPart, work *render.Work) schedule.Errand {
	return func(ctx context.Context, r schedule.Runner) (err error) {
		if b.writer == nil {
			b.contents.Created = time.Now().UTC()
			if b.writer, err = archive.Create(b.path, b.cipher, b.contents); err != nil {
				return err
			}
		}
		size, err := b.writer.Add(part, func(to io.Writer) error {
			work.Task.Transfer = &agent.Transfer{To: io.MultiWriter(to, meter("saved", r.Busy))}
			return r.Perform(ctx, work)
		})
		if err == nil {
			r.Say("saved " + units.FormatSize(size))
		}
		return err
	}
}

func (b *backupInMaking) seal(ctx context.Context, r schedule.Runner) error {
	written, err := b.writer.Commit(ctx)
	if err == nil {
		r.Say("wrote " + written.File + ", of " + units.FormatSize(written.Size))
	}
	return err
}

func (b *backupInMaking) close() {
	if b.writer != nil {
		b.writer.Close()
	}
}
