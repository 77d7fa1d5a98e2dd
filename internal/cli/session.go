package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
)

// A session is one invocation of lipari: its streams, the flags that commands share, and the assistant.
type session struct {
	*terminal.Streams
	assistant *assistant.Assistant

	catalogs []string
	team     teamOptions
	json     bool
	// begun means that the command line was understood, and changing that the command's work matters
	// more than its output.
	begun, changing bool
}

// addSharedFlags adds the flags that every command takes.
func (s *session) addSharedFlags(root *cobra.Command) {
	root.PersistentFlags().StringArrayVar(&s.catalogs, "catalog", nil, "add the components in `DIR`, or in a git repository given as URL#COMMIT; may be repeated")
	cobra.CheckErr(root.MarkPersistentFlagDirname("catalog"))
	s.team.addFlags(root)
}

// action makes a command of a function that needs the assistant.
func (s *session) action(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s.begun = true
		return s.withAssistant(func() error { return run(cmd.Context(), args) })
	}
}

func (s *session) withAssistant(run func() error) (err error) {
	s.assistant, err = s.team.open(assistant.Options{Catalogs: s.catalogs, FrontEnd: "terminal"})
	if err != nil {
		return err
	}
	if err := run(); err != nil {
		return errors.Join(err, s.assistant.Close())
	}
	return s.assistant.Close()
}

func (s *session) addJSONFlag(cmd *cobra.Command, prints string) {
	cmd.Flags().BoolVar(&s.json, "json", false, "print "+prints)
}

// outliveReaders keeps the process going when a pipe that it writes to is closed. The signal is
// caught rather than ignored, since child processes would inherit the ignoring.
func (s *session) outliveReaders() {
	s.changing = true
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}

// commandLine writes a command for the user to run with this session's catalogs.
func (s *session) commandLine(words ...string) string {
	for _, catalog := range s.catalogs {
		words = append(words, "--catalog", catalog)
	}
	return view.Command(words...)
}
