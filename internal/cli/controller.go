package cli

import (
	"context"
	"iter"
	"sync"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/client"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
)

// A controller keeps the deployments: this process's assistant, or a server's. Its methods are the assistant's.
type controller interface {
	designer
	planner
	runner
	reporter
}

type designer interface {
	Components(context.Context) ([]report.Component, error)
	ReadFile(context.Context, design.Original) (*design.Design, error)
	NewDraft(context.Context, assistant.DraftOptions) (*assistant.Draft, error)
	Drafts(context.Context) ([]*assistant.Draft, error)
	Answer(ctx context.Context, id, questionID, value string) (*assistant.Draft, error)
	Back(ctx context.Context, id string) (*assistant.Draft, error)
	DiscardDraft(ctx context.Context, id string) error
}

type planner interface {
	Plan(context.Context, assistant.Request) (*assistant.Plan, error)
	PlanRemoval(ctx context.Context, name string) (*assistant.Plan, error)
	PlanReturn(ctx context.Context, name, service string, number int) (*assistant.Plan, int, error)
	PlanUpgrade(context.Context, assistant.UpgradeRequest) (*assistant.Plan, error)
	PlanOperation(context.Context, assistant.OperationRequest) (*assistant.Plan, error)
	PlanBackup(context.Context, assistant.BackupRequest) (*assistant.Plan, error)
	PlanScheduledBackup(ctx context.Context, name string) (*assistant.Plan, error)
	PlanRestore(context.Context, assistant.RestoreRequest) (*assistant.Plan, error)
	WithoutBackup(context.Context, *assistant.Plan) (*assistant.Plan, error)
}

type runner interface {
	CheckIdle(ctx context.Context, name string) error
	CheckTarget(context.Context, *assistant.Plan) error
	Start(context.Context, *assistant.Plan, assistant.RunOptions) (*startedRun, error)
	Runs(ctx context.Context, name string) ([]report.Run, error)
	Events(ctx context.Context, run, seq int64) ([]report.Event, error)
	Follow(ctx context.Context, run, seq int64) iter.Seq2[report.Event, error]
}

type reporter interface {
	Diagnoses(context.Context) ([]report.Diagnosis, error)
	Names(context.Context) ([]string, error)
	Statuses(ctx context.Context, names ...string) ([]*report.Status, error)
	Recorded(ctx context.Context, name string) (*report.Status, error)
	ServiceLogs(context.Context, assistant.LogRequest, func(report.LogLine)) error
	SecretNames(ctx context.Context, name string) ([]string, error)
	Secret(ctx context.Context, name, variable string) (string, error)
	Operations(ctx context.Context, name, service string) ([]report.Operation, error)
	Revisions(ctx context.Context, name, service string) ([]report.Revision, error)
	History(ctx context.Context, name string, limit int) ([]report.Deed, error)
	Alerts(context.Context) ([]report.Alert, error)
	TryAlerts(ctx context.Context, name string) ([]report.Delivery, error)
	Backups(ctx context.Context, name string) ([]report.Backup, error)
	ScheduledBackups(ctx context.Context, name string, source assistant.BackupSource) ([]report.Backup, error)
}

// A startedRun is one that this command began. Its functions are the methods of assistant.Run.
type startedRun struct {
	ID     int64
	Cancel func()
	Wait   func() error
}

type localController struct{ *assistant.Assistant }

func (c localController) Components(context.Context) ([]report.Component, error) {
	return report.DescribeCatalog(c.Catalog()), nil
}

func (c localController) Diagnoses(ctx context.Context) ([]report.Diagnosis, error) {
	return c.Doctor(ctx), nil
}

func (localController) WithoutBackup(_ context.Context, p *assistant.Plan) (*assistant.Plan, error) {
	return p.WithoutBackup(), nil
}

func (c localController) Start(ctx context.Context, p *assistant.Plan, options assistant.RunOptions) (*startedRun, error) {
	run, err := c.Assistant.Start(ctx, p, options)
	if err != nil {
		return nil, err
	}
	var cancelling sync.Once
	cancel := func() {
		_ = c.Cancel(context.WithoutCancel(ctx), run.ID) // for the history; the run stops even if that cannot be written
		run.Cancel()
	}
	wait := func() error {
		defer cancelling.Do(func() {}) // so that the command does not end before the history is written
		return run.Wait()
	}
	return &startedRun{run.ID, func() { cancelling.Do(cancel) }, wait}, nil
}

type remoteController struct {
	*client.Client
	// reader is asked only to read designs, for which it opens no home.
	reader *assistant.Assistant
}

func (c remoteController) ReadFile(ctx context.Context, original design.Original) (*design.Design, error) {
	return c.reader.ReadFile(ctx, original)
}

func (c remoteController) Start(ctx context.Context, p *assistant.Plan, options assistant.RunOptions) (*startedRun, error) {
	run, err := c.Client.Start(ctx, p, options)
	if err != nil {
		return nil, err
	}
	return &startedRun{run.ID, run.Cancel, run.Wait}, nil
}
