package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

// Components describes the server's catalog.
func (c *Client) Components(ctx context.Context) ([]report.Component, error) {
	return get[[]report.Component](ctx, c, "/catalog")
}

// Diagnoses says which targets the server's host can use.
func (c *Client) Diagnoses(ctx context.Context) ([]report.Diagnosis, error) {
	return get[[]report.Diagnosis](ctx, c, "/targets")
}

// Names lists the deployments.
func (c *Client) Names(ctx context.Context) ([]string, error) {
	all, err := get[[]report.Status](ctx, c, "/deployments?recorded=true")
	var names []string
	for _, status := range all {
		names = append(names, status.Name)
	}
	return names, err
}

// Statuses checks the named deployments, or all if none is named.
func (c *Client) Statuses(ctx context.Context, names ...string) (all []*report.Status, err error) {
	if len(names) == 0 {
		return get[[]*report.Status](ctx, c, "/deployments")
	}
	all = make([]*report.Status, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		all[i], err = get[*report.Status](ctx, c, deploymentPath(names[i]))
	}
	return all, err
}

// Recorded is a status from the records alone.
func (c *Client) Recorded(ctx context.Context, name string) (*report.Status, error) {
	return get[*report.Status](ctx, c, deploymentPath(name)+"?recorded=true")
}

// Runs lists a deployment's runs, oldest first.
func (c *Client) Runs(ctx context.Context, name string) ([]report.Run, error) {
	return get[[]report.Run](ctx, c, deploymentPath(name)+"/runs")
}

// CheckIdle returns an *assistant.Busy if a run holds the deployment.
func (c *Client) CheckIdle(ctx context.Context, name string) error {
	runs, err := c.Runs(ctx, name)
	if _, unknown := errors.AsType[*assistant.Refusal](err); unknown {
		return nil
	}
	if len(runs) > 0 && runs[len(runs)-1].State == report.RunRunning {
		return &assistant.Busy{Run: runs[len(runs)-1]}
	}
	return err
}

// nameHolder turns the server's word that a deployment is busy into an *assistant.Busy, if that still holds.
func (c *Client) nameHolder(ctx context.Context, name string, err error) error {
	if worded, ok := errors.AsType[*Error](err); ok && worded.Code == "busy" {
		if busy, held := errors.AsType[*assistant.Busy](c.CheckIdle(ctx, name)); held {
			return busy
		}
	}
	return err
}

// SecretNames lists what Secret takes.
func (c *Client) SecretNames(ctx context.Context, name string) ([]string, error) {
	return get[[]string](ctx, c, deploymentPath(name)+"/secrets")
}

// Secret reveals one.
func (c *Client) Secret(ctx context.Context, name, variable string) (string, error) {
	secret, err := get[wire.Secret](ctx, c, deploymentPath(name)+"/secrets/"+url.PathEscape(variable))
	return secret.Value, err
}

// Operations lists what a deployment's services can be asked to do, or what one can if it is named.
func (c *Client) Operations(ctx context.Context, name, service string) ([]report.Operation, error) {
	return get[[]report.Operation](ctx, c, deploymentPath(name)+"/operations?service="+url.QueryEscape(service))
}

// Revisions lists those that a deployment, or only the named service, can go back to.
func (c *Client) Revisions(ctx context.Context, name, service string) ([]report.Revision, error) {
	return get[[]report.Revision](ctx, c, deploymentPath(name)+"/revisions?service="+url.QueryEscape(service))
}

// Alerts lists the latest, oldest first.
func (c *Client) Alerts(ctx context.Context) ([]report.Alert, error) {
	return get[[]report.Alert](ctx, c, "/alerts")
}

// TryAlerts has the server send a test.
func (c *Client) TryAlerts(ctx context.Context, name string) ([]report.Delivery, error) {
	return call[[]report.Delivery](ctx, c, http.MethodPost, deploymentPath(name)+"/alerts/test", nil)
}

// Backups lists those in the server's home.
func (c *Client) Backups(ctx context.Context, name string) ([]report.Backup, error) {
	return get[[]report.Backup](ctx, c, "/backups?deployment="+url.QueryEscape(name))
}

// ScheduledBackups lists those at a deployment's own destination.
func (c *Client) ScheduledBackups(ctx context.Context, name string, source assistant.BackupSource) ([]report.Backup, error) {
	if err := checkSource(source); err != nil {
		return nil, err
	}
	if name == "" {
		return nil, assistant.ErrNoSchedule
	}
	// A viewer may learn that there is no destination, though not read one.
	status, err := c.Recorded(ctx, name)
	if _, unknown := errors.AsType[*assistant.Refusal](err); unknown || err == nil && !status.ScheduledBackups {
		return nil, assistant.ErrNoSchedule
	} else if err != nil {
		return nil, err
	}
	return call[[]report.Backup](ctx, c, http.MethodPost, deploymentPath(name)+"/destination/list", nil)
}
