package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
)

type backupOptions struct {
	keyOptions
	output, verify, design string
	list, state            bool
}

func newBackupCommand(s *session) *cobra.Command {
	var o backupOptions
	cmd := &cobra.Command{
		Use:   "backup [NAME]",
		Short: "Save a deployment's data, or Lipari's own state, in one encrypted file",
		Long: `Saves the data of a deployment while it runs, and prints the file's path. The file
is encrypted with the home's key, and by default goes into the home's folder
"backups".

With --state, saves the home itself and its key, under a passphrase, by default
into the current folder. Keep both kinds of file on another host.`,
		Example:           "  lipari backup blog\n  lipari backup --state --output /mnt/safe\n  lipari backup --list",
		Args:              o.checkArguments,
		ValidArgsFunction: s.argumentCompleter(deploymentNames),
		RunE: s.action(func(ctx context.Context, args []string) error {
			name := append(args, "")[0]
			switch {
			case o.list:
				return listBackups(ctx, s, name)
			case o.state:
				return backUpState(ctx, s, o)
			case o.verify != "" || o.design != "":
				return inspectBackup(ctx, s, o)
			}
			return runBackup(ctx, s, o, name)
		}),
	}
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to `PATH`: a new file, or a folder")
	cmd.Flags().BoolVar(&o.state, "state", false, "save Lipari's own state and key")
	cmd.Flags().BoolVar(&o.list, "list", false, "list the backups in the home, or those of NAME")
	cmd.Flags().StringVar(&o.verify, "verify", "", "read all of `BACKUP` against its checksums, and say what it holds")
	cmd.Flags().StringVar(&o.design, "show-design", "", "print the design that `BACKUP` was taken from")
	o.addFlags(cmd)
	s.addJSONFlag(cmd, "one event a line, or else the result, as JSON")
	return cmd
}

func (o *backupOptions) checkArguments(cmd *cobra.Command, args []string) error {
	reads, modes := o.verify != "" || o.design != "", 0
	for _, set := range []bool{o.list, o.state, o.verify != "", o.design != ""} {
		if set {
			modes++
		}
	}
	switch {
	case modes > 1:
		return errors.New("give only one of --state, --list, --verify and --show-design")
	case o.output != "" && (reads || o.list):
		return errors.New("--output is only for making a backup")
	case o.output == "-":
		return errors.New("--output takes a file or a folder, since a backup is read back before it counts")
	case o.key != "" && !reads:
		return errors.New("--key is only for reading a backup")
	case o.list:
		return arguments(0, "NAME")(cmd, args)
	case modes == 1:
		return arguments(0)(cmd, args)
	}
	return arguments(1, "NAME")(cmd, args)
}

func runBackup(ctx context.Context, s *session, o backupOptions, name string) error {
	s.outliveReaders()
	passphrase, err := o.passphrase()
	if err != nil {
		return err
	}
	done := s.Meanwhile("Looking at the machines")
	plan, err := s.assistant.PlanBackup(ctx, assistant.BackupRequest{Deployment: name, Output: o.output, Passphrase: passphrase})
	done()
	if err != nil {
		return err
	}
	s.Err.Print(view.Warnings(plan.Report.Warnings, s.Err.Width())...)
	again := []string{"backup", name}
	if o.output != "" {
		again = append(again, "--output", o.output)
	}
	if err := s.execute(ctx, plan, assistant.RunOptions{}, view.Command(append(again, o.words()...)...)); err != nil || s.json {
		return err
	}
	s.Out.Value(plan.Report.Backup.File)
	if o.passphraseFile == "" {
		s.Err.Say(text.Faintf("Only %s opens it. To save that too: %s", filepath.Join(s.assistant.Home(), "key.txt"), view.Command("backup", "--state")))
	}
	return nil
}

func backUpState(ctx context.Context, s *session, o backupOptions) error {
	passphrase, err := o.passphrase()
	if err == nil && o.passphraseFile == "" {
		// Nobody should think up a passphrase for a home that cannot be opened.
		if _, err = s.assistant.Names(ctx); err == nil {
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

func listBackups(ctx context.Context, s *session, name string) error {
	backups, err := s.assistant.Backups(ctx, name)
	switch {
	case err != nil:
		return err
	case s.json:
		terminal.PrintJSON(s.Out, backups)
	case len(backups) == 0:
		s.Err.Say(text.Plainf("There are none in %s.", s.assistant.BackupFolder()))
	default:
		s.Out.Print(view.Backups(backups, s.Out.Width())...)
	}
	return nil
}

func inspectBackup(ctx context.Context, s *session, o backupOptions) error {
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
