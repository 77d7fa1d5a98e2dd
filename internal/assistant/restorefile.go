package assistant

import (
	"context"
	"errors"
	"io"
	"reflect"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/archive"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
)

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

func (s *fileSupply) verifying([]load) schedule.Step {
	return schedule.Step{Step: report.Step{Do: "verify", Title: verifyTitle}, Errand: func(ctx context.Context, _ schedule.Runner) (err error) {
		if s.reader, err = s.assistant.openBackup(ctx, s.source); err != nil {
			return err
		}
		if !reflect.DeepEqual(s.reader.Contents, s.planned) {
			return errors.New("the file has changed since the restore was planned")
		}
		return s.reader.Verify(ctx)
	}}
}

func (s *fileSupply) loading(part string, work *render.Work) schedule.Step {
	return schedule.Step{Errand: func(ctx context.Context, r schedule.Runner) error {
		data, err := s.reader.Part(part)
		if err != nil {
			return err
		}
		work.Task.Transfer = &agent.Transfer{From: io.TeeReader(data, meter("sent", r.Busy))}
		return r.Perform(ctx, work)
	}}
}

func (s *fileSupply) close() {
	if s.reader != nil {
		s.reader.Close()
	}
}
