package cli

import (
	"cmp"
	"context"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
)

func backUpState(ctx context.Context, s *session, o backupOptions) error {
	if err := s.server.refuse(`"lipari backup --state"`); err != nil {
		return err
	}
	passphrase, err := o.passphrase()
	if err == nil && o.passphraseFile == "" {
		// Nobody should think up a passphrase for a home that cannot be opened.
		if _, err = s.controller.Names(ctx); err == nil {
			passphrase, err = s.askNewPassphrase(ctx)
		}
	}
	if err != nil {
		return err
	}
	done := s.Meanwhile("Copying the home")
	backup, err := s.assistant.BackUpState(ctx, cmp.Or(o.output, "."), passphrase)
	done()
	switch {
	case err != nil:
		return err
	case s.json:
		terminal.PrintJSON(s.Out, backup)
	default:
		s.Out.Value(backup.File)
		s.Err.Say(text.Faint("Keep it and its passphrase away from this host, and make a new one when machines or secrets change."))
	}
	return nil
}

func (s *session) askNewPassphrase(ctx context.Context) (secret.Text, error) {
	first, err := s.askPassphrase(ctx, "Which passphrase shall protect the backup?")
	if err != nil {
		return first, err
	}
	second, err := s.askPassphrase(ctx, "Type it again.")
	if err == nil && second.Reveal() != first.Reveal() {
		err = usagef("the two passphrases differ, so nothing was written")
	}
	return first, err
}

func restoreState(ctx context.Context, s *session, o restoreOptions, backup string) error {
	if err := s.server.refuse(`"lipari restore --state"`); err != nil {
		return err
	}
	restored, err := unlocking(ctx, s, o.keyOptions, backup, func(source assistant.BackupSource) (*report.RestoredState, error) {
		return s.assistant.RestoreState(ctx, source)
	})
	switch {
	case err != nil:
		return err
	case s.json:
		terminal.PrintJSON(s.Out, restored)
	default:
		s.Err.Print(view.RestoredState(restored, s.Err.Width())...)
	}
	return nil
}
