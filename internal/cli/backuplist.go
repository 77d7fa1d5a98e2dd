package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/report"
)

// listBackups shows those in the home even if the destination cannot be read.
func listBackups(ctx context.Context, s *session, o backupOptions, name string) error {
	files, err := s.controller.Backups(ctx, name)
	if err != nil {
		return err
	}
	scheduled, err := unlocking(ctx, s, o.keyOptions, "", func(source assistant.BackupSource) ([]report.Backup, error) {
		return s.controller.ScheduledBackups(ctx, name, source)
	})
	hasDestination := !errors.Is(err, assistant.ErrNoSchedule)
	if !hasDestination {
		err = nil
	}
	if s.json {
		if err == nil {
			terminal.PrintJSON(s.Out, append(files, scheduled...))
		}
		return err
	}
	if len(files) > 0 {
		s.Out.Print(view.Backups(files, s.Out.Width())...)
	}
	switch {
	case len(scheduled) > 0:
		if len(files) > 0 {
			s.Out.Print(text.Line{})
		}
		s.Out.Print(view.ScheduledBackups(scheduled, s.Out.Width())...)
	case hasDestination && err == nil:
		s.Out.Say(text.Plain("There are none at the destination yet."))
	case !hasDestination && len(files) == 0 && s.assistant == nil:
		s.Out.Say(text.Plain("There are none on the server."))
	case !hasDestination && len(files) == 0:
		s.Out.Say(text.Plainf("There are none in %s.", s.assistant.BackupFolder()))
	}
	return err
}

func inspectBackup(ctx context.Context, s *session, o backupOptions) error {
	if err := s.server.refuse(`"lipari backup" with --verify or --show-design`); err != nil {
		return err
	}
	inspect := s.assistant.VerifyBackup
	if o.design != "" {
		inspect = s.assistant.Backup
	}
	backup, err := unlocking(ctx, s, o.keyOptions, cmp.Or(o.verify, o.design), func(source assistant.BackupSource) (*report.Backup, error) {
		return inspect(ctx, source)
	})
	switch {
	case err != nil:
		return err
	case s.json:
		terminal.PrintJSON(s.Out, backup)
	case o.design == "":
		s.Out.Print(view.Backup(backup, s.Out.Width())...)
		s.Err.Print(text.Join(text.Good("✓ "), text.Plain("Every part matches its checksum.")))
	case backup.Contents.Design == "":
		return usagef("%s holds Lipari's own state, and no single design", o.design)
	default:
		s.Out.Value(strings.TrimSuffix(backup.Contents.Design, "\n"))
	}
	return nil
}
