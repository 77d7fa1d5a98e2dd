// Package live draws a run on a terminal while it happens.
package live

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
)

const (
	frameInterval = 100 * time.Millisecond
	// widest keeps the figures at the right within sight of the names at the left.
	widest = 140
)

// ErrAbandoned means that the user would not wait for the run to stop.
var ErrAbandoned = errors.New("left before the run had stopped")

// Watch applies events to run and draws it until they end, leaving the last picture on the screen.
// Ctrl-C, or the end of ctx, calls stop; a second Ctrl-C returns ErrAbandoned.
// Notices are printed above it.
func Watch(ctx context.Context, streams *terminal.Streams, run *progress.Run, events iter.Seq2[report.Event, error], notices <-chan string, stop func()) error {
	s := &screen{frame: frame{run: run, now: time.Now()}, stop: stop}
	s.resize(streams.Err.Size())
	program := streams.Program(s)
	defer context.AfterFunc(ctx, func() { program.Send(stopRequest{}) })()
	over := make(chan struct{})
	defer close(over)
	go func() {
		for {
			select {
			case notice := <-notices:
				program.Send(tea.Println(text.Render(text.Caution(notice)))())
			case <-over:
				return
			}
		}
	}()
	go func() {
		for event, err := range events {
			if err != nil {
				program.Send(ending{err})
				return
			}
			program.Send(event)
		}
		program.Send(ending{})
	}()
	if _, err := program.Run(); err != nil {
		return fmt.Errorf("cannot draw on this terminal: %w", err)
	}
	streams.Err.Print(s.lines()...)
	return s.err
}

type (
	stopRequest struct{}
	ending      struct{ err error }
)

type screen struct {
	frame
	stop func()
	// picture is redrawn on a timer and not for each event, of which there may be thousands a second.
	picture string
	ended   bool
	err     error
}

func (s *screen) Init() tea.Cmd { return tick() }

func tick() tea.Cmd { return tea.Tick(frameInterval, func(now time.Time) tea.Msg { return now }) }

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case report.Event:
		s.run.Apply(msg)
	case time.Time:
		s.now = msg
		s.draw()
		return s, tick()
	case tea.WindowSizeMsg:
		s.resize(msg.Width, msg.Height)
		s.draw()
	case stopRequest:
		s.beginStopping()
	case tea.KeyPressMsg:
		if msg.String() != "ctrl+c" {
			break
		}
		if s.stopping {
			return s, s.end(ErrAbandoned)
		}
		s.beginStopping()
	case ending:
		return s, s.end(msg.err)
	}
	return s, nil
}

func (s *screen) View() tea.View {
	if s.ended {
		return tea.NewView("")
	}
	return tea.NewView(s.picture)
}

// resize leaves the last column and row free, where terminals differ on when they wrap and scroll.
func (s *screen) resize(width, height int) {
	if width > 0 && height > 0 {
		s.width, s.height = min(width-1, widest), height-1
	}
}

func (s *screen) draw() {
	if s.run.State != "" {
		s.picture = text.Render(s.lines()...)
	}
}

func (s *screen) beginStopping() {
	s.stopping = true
	s.stop()
}

func (s *screen) end(err error) tea.Cmd {
	s.ended, s.err = true, err
	return tea.Quit
}
