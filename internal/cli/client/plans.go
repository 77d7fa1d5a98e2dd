package client

import (
	"context"
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

// An order asks for a plan: that of a design, or else that of a chore on a deployment.
type order struct {
	design     *wire.PlanRequest
	deployment string
	chore      wire.Chore
}

// ask returns a plan that only this client can start, and the revision that a rollback goes back to.
func (c *Client) ask(ctx context.Context, o order) (_ *assistant.Plan, revision int, err error) {
	var reply wire.PlanReply
	if o.design != nil {
		reply, err = post[wire.PlanReply](ctx, c, "/plan", o.design)
	} else {
		reply, err = post[wire.PlanReply](ctx, c, deploymentPath(o.deployment)+"/plan", o.chore)
	}
	if err != nil {
		return nil, 0, c.nameHolder(ctx, o.deployment, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.planned[reply.Fingerprint] = o
	return &assistant.Plan{Report: &reply.Plan, Missing: reply.Missing}, reply.Revision, nil
}

func (c *Client) orderOf(p *assistant.Plan) order {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.planned[p.Report.Fingerprint]
}

// Plan sends a design, with what it reads from this host's environment and files.
func (c *Client) Plan(ctx context.Context, r assistant.Request) (*assistant.Plan, error) {
	request, err := c.describe(r.Design)
	if err != nil {
		return nil, err
	}
	request.Set = r.Answers
	request.PlanOptions = wire.PlanOptions{Rotate: r.Rotate, Repack: r.Repack, UpdateComponents: r.UpdateComponents, Why: r.Why}
	if r.TimeLimit > 0 {
		request.TimeLimit = r.TimeLimit.String()
	}
	catalog, err := c.Components(ctx)
	if err != nil {
		return nil, err
	}
	if request.Enclosures, err = assistant.Enclose(r, catalog); err != nil {
		return nil, err
	}
	plan, _, err := c.ask(ctx, order{design: request})
	return plan, err
}

// describe prefers the text as it was written, so that the server's messages point at its lines.
func (c *Client) describe(d *design.Design) (request *wire.PlanRequest, err error) {
	request = &wire.PlanRequest{File: d.File, Design: string(d.Source)}
	if d.Retargeted != nil {
		request.Design, request.Target = string(d.Retargeted), d.Target.Kind
	} else if d.Source == nil {
		request.Design = string(d.Marshal())
	}
	if b := d.Bundle; b != nil {
		request.Translation = &wire.Translation{Components: b.Components, Archives: b.Archives, Notes: b.Notes, Obstacles: b.Obstacles}
		if b.Original != nil {
			request.Translation.Template, err = c.options.PackTemplate(b.Original)
		}
	}
	return request, err
}

// WithoutBackup plans again, less the backup that comes first.
func (c *Client) WithoutBackup(ctx context.Context, p *assistant.Plan) (*assistant.Plan, error) {
	o := c.orderOf(p)
	if o.chore.NoBackup = true; o.design != nil {
		o.design = new(*o.design)
		o.design.NoBackup = true
	}
	plan, _, err := c.ask(ctx, o)
	return plan, err
}

// CheckTarget finds nothing, since the server checks its targets when a run starts.
func (c *Client) CheckTarget(context.Context, *assistant.Plan) error { return nil }

func (c *Client) planChore(ctx context.Context, name string, chore wire.Chore) (*assistant.Plan, error) {
	plan, _, err := c.ask(ctx, order{deployment: name, chore: chore})
	return plan, err
}

// PlanRemoval plans the removal of a deployment.
func (c *Client) PlanRemoval(ctx context.Context, name string) (*assistant.Plan, error) {
	return c.planChore(ctx, name, wire.Chore{Chore: assistant.Chore{Do: wire.DoDown}})
}

// PlanReturn plans a deployment with the values of one of its Revisions, and says of which.
func (c *Client) PlanReturn(ctx context.Context, name, service string, number int) (*assistant.Plan, int, error) {
	return c.ask(ctx, order{deployment: name, chore: wire.Chore{Chore: assistant.Chore{Do: wire.DoRollback, Service: service}, To: number}})
}

// PlanUpgrade plans an upgrade.
func (c *Client) PlanUpgrade(ctx context.Context, r assistant.UpgradeRequest) (*assistant.Plan, error) {
	return c.planChore(ctx, r.Deployment, wire.Chore{Chore: assistant.Chore{Do: assistant.DoUpgrade}, Reboot: r.Reboot})
}

// PlanOperation plans one of a service's operations.
func (c *Client) PlanOperation(ctx context.Context, r assistant.OperationRequest) (*assistant.Plan, error) {
	chore := assistant.Chore{Do: assistant.DoRun, Service: r.Service, Operation: r.Operation, Instance: r.Instance}
	return c.planChore(ctx, r.Deployment, wire.Chore{Chore: chore})
}

// PlanBackup plans a backup into the server's home. Only the plan in the run's first event has the file's name.
func (c *Client) PlanBackup(ctx context.Context, r assistant.BackupRequest) (*assistant.Plan, error) {
	if r.Output != "" || r.Passphrase.Reveal() != "" {
		return nil, refusef("cannot use --output or --passphrase-file with a server, which keeps a backup in its home and under its key; its page of backups has the file")
	}
	return c.planChore(ctx, r.Deployment, wire.Chore{Chore: assistant.Chore{Do: assistant.DoBackup}})
}

// PlanScheduledBackup plans a backup to the design's destination.
func (c *Client) PlanScheduledBackup(ctx context.Context, name string) (*assistant.Plan, error) {
	return c.planChore(ctx, name, wire.Chore{Chore: assistant.Chore{Do: assistant.DoBackup}, Now: true})
}

// PlanRestore plans a restore from the server's home, or from the deployment's own destination.
func (c *Client) PlanRestore(ctx context.Context, r assistant.RestoreRequest) (*assistant.Plan, error) {
	if err := checkSource(r.BackupSource); err != nil {
		return nil, err
	}
	return c.planChore(ctx, r.Deployment, wire.Chore{Chore: assistant.Chore{Do: assistant.DoRestore, Backup: r.Backup}, Services: r.Services})
}

func checkSource(source assistant.BackupSource) error {
	switch {
	case source.From+source.KeyFile+source.Passphrase.Reveal() != "":
		return refusef("cannot use --from, --key or --passphrase-file with a server, which opens only its own backups; run this on the server's host")
	case strings.Contains(source.Backup, "/"):
		return refusef(`cannot send the file %s to a server; give a name from "lipari backup --list", or run this on the server's host`, source.Backup)
	}
	return nil
}
