package assistant

import (
	"context"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/report"
)

// The values of Chore.Do.
const (
	DoRepair  = "repair"  // put back what was deployed
	DoUpdate  = "update"  // take the catalog's components
	DoRepack  = "repack"  // move instances to cheaper machines
	DoUpgrade = "upgrade" // install the machines' updates, and reboot them in turn
	DoRotate  = "rotate"  // generate Secrets anew
	DoRun     = "run"     // run an Operation of a Service, or of one Instance of it
	DoBackup  = "backup"  // save its data in BackupFolder
	DoRestore = "restore" // replace its data with that of a Backup
)

// A Chore is work on a deployment that leaves its design as it is. It names no path and holds no
// secret, so it can come over the network and be stored.
type Chore struct {
	Do        string   `json:"do"`
	Secrets   []string `json:"secrets,omitempty"`
	Service   string   `json:"service,omitempty"`
	Operation string   `json:"operation,omitempty"`
	Instance  string   `json:"instance,omitempty"`
	// Backup is a Name from Backups.
	Backup string `json:"backup,omitempty"`
}

func (c Chore) check() error {
	known := []string{DoRepair, DoUpdate, DoRepack, DoUpgrade, DoRotate, DoRun, DoBackup, DoRestore}
	switch {
	case !slices.Contains(known, c.Do):
		return refuse(diag.Suggest(c.Do, known), "there is no chore %s", diag.Quote(c.Do))
	case (c.Do == DoRotate) != (len(c.Secrets) > 0):
		return refuse("", `"rotate" needs the names of secrets, and no other chore takes any`)
	case (c.Do == DoRestore) != (c.Backup != ""):
		return refuse("", `"restore" needs the name of a backup, and no other chore takes one`)
	case c.Do == DoRun && (c.Service == "" || c.Operation == ""), c.Do != DoRun && c.Service+c.Operation+c.Instance != "":
		return refuse("", `"run" needs a service and an operation, and no other chore takes them`)
	}
	return nil
}

// PlanChore plans a chore, for Start. Only DoUpdate takes anything from the catalog.
func (a *Assistant) PlanChore(ctx context.Context, name string, c Chore) (*Plan, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	switch c.Do {
	case DoBackup:
		return a.planNamelessBackup(ctx, name)
	case DoRestore:
		return a.PlanRestore(ctx, RestoreRequest{Deployment: name, BackupSource: BackupSource{Backup: c.Backup}})
	case DoUpgrade:
		return a.PlanUpgrade(ctx, UpgradeRequest{Deployment: name})
	case DoRun:
		return a.PlanOperation(ctx, OperationRequest{Deployment: name, Service: c.Service, Operation: c.Operation, Instance: c.Instance})
	}
	d, _, err := a.find(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case d.lastRun.State == report.RunRunning:
		return nil, &Busy{d.lastRun}
	case d.design() == nil:
		return nil, refuse("", "%s has no stored design", d.stored.Name)
	}
	p, err := a.Plan(ctx, Request{
		Design: d.design(), Rotate: c.Secrets, Repack: c.Do == DoRepack, UpdateComponents: c.Do == DoUpdate, StoredComponents: c.Do != DoUpdate,
	})
	if err != nil {
		return nil, err
	}
	if p.before.lastRun.ID != d.lastRun.ID { // the design that was read may be the newest no more
		return nil, ErrStalePlan
	}
	p.origin = d.revision.Origin
	return p, nil
}

// planNamelessBackup leaves the file's name out of the review, since it holds the time of planning.
func (a *Assistant) planNamelessBackup(ctx context.Context, name string) (*Plan, error) {
	p, err := a.PlanBackup(ctx, BackupRequest{Deployment: name})
	if err != nil {
		return nil, err
	}
	last := len(p.steps) - 1
	p.steps[last].Title = "check and keep the backup"
	p.Report.Steps[last] = p.steps[last].Step
	reviewed := *p.Report
	reviewed.Backup = nil
	p.Report.Fingerprint = fingerprint(p, &reviewed)
	return p, nil
}

// Upkeep is what chores a deployment has, besides those that all have.
type Upkeep struct {
	// Generated names the secrets that can be rotated.
	Generated       []string
	Operations      []report.Operation
	AutomaticRepair bool
}

// Upkeep asks no machine.
func (a *Assistant) Upkeep(ctx context.Context, name string) (Upkeep, error) {
	d, _, err := a.find(ctx, name)
	if err != nil {
		return Upkeep{}, err
	}
	// A deployment whose stored design cannot be resolved has none to offer, and can still be repaired.
	operations, _ := a.Operations(ctx, name, "")
	return Upkeep{Generated: generatedNames(d.revision.Values), Operations: operations, AutomaticRepair: d.repairsItself()}, nil
}

// Revise begins a draft of a deployment's design as it stands, in which to change values or the text.
func (a *Assistant) Revise(ctx context.Context, name string) (*Draft, error) {
	r, err := a.Design(ctx, name)
	if err != nil {
		return nil, err
	}
	return a.NewDraft(ctx, DraftOptions{From: r.Design, Finished: true, Values: r.Answers})
}
