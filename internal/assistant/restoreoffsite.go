package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/offsite"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/units"
)

// latest stands for the newest complete backup at a destination.
const latest = "latest"

// isOffsite reports whether the backup is one at a destination, and not a file.
func (s BackupSource) isOffsite() bool {
	return s.From != "" || normal(s.Backup) == latest || offsite.IsID(normal(s.Backup))
}

// An offsiteSupply goes from the destination straight to the machine that loads it.
type offsiteSupply struct {
	at    offsite.Source
	parts map[string]offsite.Saved
	// machine verifies them.
	machine string
}

func (a *Assistant) restoreOffsite(ctx context.Context, r RestoreRequest) (*restoration, error) {
	if r.KeyFile != "" {
		return nil, refuse("a backup at a destination takes its password", "--key is only for a file")
	}
	p, at, err := a.approach(ctx, r.Deployment, r.BackupSource)
	if err != nil {
		return nil, err
	}
	all, err := inquire[[]*offsite.Backup](ctx, p, offsite.Errand{Source: at, List: true})
	if err != nil {
		return nil, err
	}
	chosen, err := chooseBackup(all, normal(r.Backup), at, r.From != "")
	if err != nil {
		return nil, err
	}
	contents, err := inquire[offsite.Contents](ctx, p, offsite.Errand{Source: at, Describe: chosen.Receipt})
	if err != nil {
		return nil, err
	}
	m, err := p.messenger()
	if err != nil {
		return nil, err
	}
	supply, backup := &offsiteSupply{at, map[string]offsite.Saved{}, m.Name}, describeOffsite(chosen, at)
	for _, part := range contents.Parts {
		supply.parts[part.Name] = part
		backup.Contents.Parts = append(backup.Contents.Parts, report.BackupPart{
			Name: part.Name, Component: part.Component, URL: part.URL, Format: part.Format, Size: part.Size, SHA256: part.SHA256,
		})
	}
	x := &restoration{Plan: p, supply: supply, backup: &backup}
	if len(contents.Omitted) > 0 {
		x.warnings = append(x.warnings, "the backup lacks "+strings.Join(contents.Omitted, ", ")+", which could not be read when it was taken")
	}
	older := all[slices.Index(all, chosen)+1:]
	if i := slices.IndexFunc(older, func(b *offsite.Backup) bool { return b.Complete && b.Origin == chosen.Origin }); i >= 0 && older[i].Size > 2*chosen.Size {
		x.warnings = append(x.warnings, fmt.Sprintf("it may have been taken after data was lost: the one before, %s, holds %s", older[i].ID, units.FormatSize(older[i].Size)))
	}
	return x, nil
}

// chooseBackup finds one by its name, or the latest. That is never a guess between two deployments:
// one that replaces another has a backup of its own within minutes, of an empty site.
func chooseBackup(all []*offsite.Backup, name string, at offsite.Source, elsewhere bool) (*offsite.Backup, error) {
	var names []string
	var heads []*offsite.Backup
	for _, b := range all {
		if names = append(names, b.ID); b.ID == name {
			return b, nil
		}
		// What a restore replaced is not what the next one should bring back.
		if b.Complete && b.Reason != offsite.BeforeRestore && !slices.ContainsFunc(heads, func(h *offsite.Backup) bool { return h.Origin == b.Origin }) {
			heads = append(heads, b)
		}
	}
	if name != latest {
		return nil, refuse(diag.Suggest(name, append(names, latest)), "there is no backup %q at %s", name, at.Repository.To)
	}
	prefer := func(wanted func(*offsite.Backup) bool) {
		if slices.ContainsFunc(heads, wanted) {
			heads = slices.DeleteFunc(heads, func(b *offsite.Backup) bool { return !wanted(b) })
		}
	}
	prefer(func(b *offsite.Backup) bool { return !elsewhere || b.Origin != at.Origin })
	prefer(func(b *offsite.Backup) bool { return b.Deployment == at.Deployment })
	switch len(heads) {
	case 0:
		return nil, refuse("", "there is no complete backup at %s", at.Repository.To)
	case 1:
		return heads[0], nil
	}
	names = nil
	for _, b := range heads {
		whose := "another's"
		if b.Origin == at.Origin {
			whose = "this one's"
		}
		names = append(names, fmt.Sprintf("%s (%s, %s)", b.ID, whose, units.FormatSize(b.Size)))
	}
	return nil, refuse("name one, such as "+strings.Join(names, " or "), "%s holds backups of %d deployments", at.Repository.To, len(heads))
}

func (s *offsiteSupply) verifying(loads []load) schedule.Step {
	e := offsite.Errand{Source: s.at}
	for _, l := range loads {
		e.Verify = append(e.Verify, s.parts[l.part.Name])
	}
	return schedule.Step{Step: report.Step{Do: "verify", Title: verifyTitle, Machine: s.machine}, Work: offsiteWork(e)}
}

func (s *offsiteSupply) loading(part string, work *render.Work) schedule.Step {
	loading := &offsite.Loading{Part: s.parts[part], Script: *work.Task.Actions[0].Run}
	return schedule.Step{Work: offsiteWork(offsite.Errand{Source: s.at, Load: loading}, work.Task.Secrets...)}
}

func (*offsiteSupply) close() {}
