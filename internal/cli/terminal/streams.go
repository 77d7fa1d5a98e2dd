// Package terminal knows what the standard streams are connected to, and prints accordingly.
package terminal

import (
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/lipari-deploy/lipari/internal/cli/text"
)

// Streams are the standard streams of a command. Results go to Out; all else goes to Err.
type Streams struct {
	In       *os.File
	Out, Err *Printer
}

// Standard returns the streams of this process.
func Standard() *Streams {
	return &Streams{In: os.Stdin, Out: newPrinter(os.Stdout), Err: newPrinter(os.Stderr)}
}

// CanAsk reports whether someone is there to answer a question.
func (s *Streams) CanAsk() bool { return s.Err.IsTerminal() && isTerminal(s.In) }

// CanAnimate reports whether lines on Err may be drawn again. A job in the background may not: the
// screen is another's, and touching the terminal's settings would suspend it.
func (s *Streams) CanAnimate() bool {
	if !s.Err.IsTerminal() || isDumb() {
		return false
	}
	group, err := unix.IoctlGetInt(int(s.Err.File.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}

// Program returns a program that draws on Err, and leaves signals to its caller.
func (s *Streams) Program(model tea.Model) *tea.Program {
	input := tea.WithInput(nil)
	if isTerminal(s.In) {
		input = tea.WithInput(s.In)
	}
	return tea.NewProgram(model, input, tea.WithOutput(s.Err.File), tea.WithColorProfile(s.Err.profile),
		tea.WithWindowSize(s.Err.Size()), tea.WithoutSignalHandler(), tea.WithFPS(30))
}

// Meanwhile says on a terminal what a wait is for, once it is long enough to notice. Calling the
// result takes the words away.
func (s *Streams) Meanwhile(activity string) (done func()) {
	if !s.CanAnimate() {
		return func() {}
	}
	shown := make(chan struct{})
	timer := time.AfterFunc(300*time.Millisecond, func() {
		s.Err.write(text.Render(text.Faint(activity + "…").Fit(s.Err.Width() - 1)))
		close(shown)
	})
	return func() {
		if !timer.Stop() {
			<-shown
			_, _ = s.Err.File.WriteString("\r" + ansi.EraseEntireLine)
		}
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func isDumb() bool {
	name := os.Getenv("TERM")
	return name == "" || name == "dumb"
}
