package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
)

// A session is one invocation of lipari: its streams, the flags that commands share, and the controller.
type session struct {
	*terminal.Streams
	controller controller
	// assistant is nil against a server, so that nothing acts on this host's home by mistake.
	assistant *assistant.Assistant
	notices   chan string

	catalogs []string
	team     teamOptions
	server   serverOptions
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
	s.server.addFlags(root)
}

type (
	work        = func(ctx context.Context, args []string) error
	commandFunc = func(*cobra.Command, []string) error
)

// standalone makes a command of work that opens what it needs by itself.
func (s *session) standalone(run work) commandFunc {
	return func(cmd *cobra.Command, args []string) error {
		s.begun = true
		return run(cmd.Context(), args)
	}
}

// anywhere makes a command of work that needs only the controller, which may be a server.
func (s *session) anywhere(run work) commandFunc {
	return s.standalone(func(ctx context.Context, args []string) error {
		return s.withController(ctx, func() error { return run(ctx, args) })
	})
}

// action makes a command of work that needs this host's assistant. It is refused if a server is set.
func (s *session) action(run work) commandFunc {
	return func(cmd *cobra.Command, args []string) error {
		s.begun = true
		if err := s.server.refuse(strconv.Quote(cmd.CommandPath())); err != nil {
			return err
		}
		return s.withAssistant(cmd.Context(), func() error { return run(cmd.Context(), args) })
	}
}

// offline makes a command of work that takes only the catalog from the assistant, and so ignores a server.
func (s *session) offline(run work) commandFunc {
	return s.standalone(func(ctx context.Context, args []string) (err error) {
		if s.assistant, err = assistant.Open(ctx, assistant.Options{Catalogs: s.catalogs}); err != nil {
			return err
		}
		return run(ctx, args)
	})
}

func (s *session) withController(ctx context.Context, run func() error) error {
	if s.server.url() == "" {
		return s.withAssistant(ctx, run)
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	return run()
}

func (s *session) withAssistant(ctx context.Context, run func() error) (err error) {
	s.assistant, err = s.team.open(ctx, assistant.Options{Catalogs: s.catalogs, FrontEnd: "terminal"})
	if err != nil {
		return err
	}
	s.controller = localController{s.assistant}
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

// command writes one for the user to run against the same controller.
func (s *session) command(words ...string) string {
	if s.server.given("server") {
		words = append(slices.Clip(words), "--server="+s.server.flag)
	}
	return view.Command(words...)
}

// commandLine is command with this session's catalogs, for one that reads a design.
func (s *session) commandLine(words ...string) string {
	for _, catalog := range s.catalogs {
		words = append(words, "--catalog", catalog)
	}
	return s.command(words...)
}
