package cli

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
)

type backupOptions struct {
	keyOptions
	output, verify, design string
	list, state, now       bool
}

func newBackupCommand(s *session) *cobra.Command {
	var o backupOptions
	cmd := &cobra.Command{
		Use:   "backup [NAME]",
		Short: "Save a deployment's data, or Lipari's own state, encrypted",
		Long: `Saves the data of a deployment while it runs, and prints the file's path. The file
is encrypted with the home's key, and by default goes into the home's folder
"backups".

With --now, sends a backup to the destination that the design gives under
"backups", as the schedule would. "--list NAME" includes the backups there.

With --state, saves the home itself and its key, under a passphrase, by default
into the current folder. Keep both kinds of file on another host.`,
		Example:           "  lipari backup blog\n  lipari backup blog --now\n  lipari backup --state --output /mnt/safe\n  lipari backup --list blog",
		Args:              o.checkArguments,
		ValidArgsFunction: s.argumentCompleter(deploymentNames),
		RunE: s.anywhere(func(ctx context.Context, args []string) error {
			name := append(args, "")[0]
			switch {
			case o.list:
				return listBackups(ctx, s, o, name)
			case o.now:
				return runScheduledBackup(ctx, s, name)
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
	cmd.Flags().BoolVar(&o.now, "now", false, "take the scheduled backup of NAME at once")
	cmd.Flags().BoolVar(&o.list, "list", false, "list the backups in the home, or those of NAME there and at its destination")
	cmd.Flags().StringVar(&o.verify, "verify", "", "read all of `BACKUP` against its checksums, and say what it holds")
	cmd.Flags().StringVar(&o.design, "show-design", "", "print the design that `BACKUP` was taken from")
	o.addFlags(cmd)
	s.addJSONFlag(cmd, "one event a line, or else the result, as JSON")
	return cmd
}

func (o *backupOptions) checkArguments(cmd *cobra.Command, args []string) error {
	reads, modes := o.verify != "" || o.design != "", 0
	for _, set := range []bool{o.now, o.list, o.state, o.verify != "", o.design != ""} {
		if set {
			modes++
		}
	}
	switch {
	case modes > 1:
		return errors.New("give only one of --now, --state, --list, --verify and --show-design")
	case o.now && o.output+o.passphraseFile != "":
		return errors.New("--now takes the destination and the password from the design")
	case o.from != "" && (!o.list || len(args) == 0):
		return errors.New("--from is for --list NAME, where a machine of NAME does the reading")
	case o.output != "" && (reads || o.list):
		return errors.New("--output is only for making a backup")
	case o.output == "-":
		return errors.New("--output takes a file or a folder, since a backup is read back before it counts")
	case o.key != "" && !reads:
		return errors.New("--key is only for reading a backup")
	case o.list:
		return arguments(0, "NAME")(cmd, args)
	case modes == 1 && !o.now:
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
	plan, err := s.controller.PlanBackup(ctx, assistant.BackupRequest{Deployment: name, Output: o.output, Passphrase: passphrase})
	done()
	if err != nil {
		return err
	}
	s.Err.Print(view.Warnings(plan.Report.Warnings, s.Err.Width())...)
	again := []string{"backup", name}
	if o.output != "" {
		again = append(again, "--output", o.output)
	}
	if err := s.execute(ctx, plan, assistant.RunOptions{}, s.command(append(again, o.words()...)...)); err != nil || s.json {
		return err
	}
	s.Out.Value(plan.Report.Backup.File)
	if s.assistant == nil {
		s.Err.Say(text.Faint("It is on the server, and only the server's key opens it."))
	} else if o.passphraseFile == "" {
		s.Err.Say(text.Faintf("Only %s opens it. To save that too: %s", filepath.Join(s.assistant.Home(), "key.txt"), s.command("backup", "--state")))
	}
	return nil
}

func runScheduledBackup(ctx context.Context, s *session, name string) error {
	s.outliveReaders()
	done := s.Meanwhile("Looking at the machines")
	plan, err := s.controller.PlanScheduledBackup(ctx, name)
	done()
	if err != nil {
		return err
	}
	s.Err.Print(view.Warnings(plan.Report.Warnings, s.Err.Width())...)
	if err := s.execute(ctx, plan, assistant.RunOptions{}, s.command("backup", name, "--now")); err != nil || s.json {
		return err
	}
	s.Err.Say(text.Faintf("Only its password opens it. To keep a copy of that: %s", s.command("secret", plan.Report.Name, "backups.password")))
	return nil
}
