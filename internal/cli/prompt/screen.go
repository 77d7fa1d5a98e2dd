package prompt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/design"
)

// readable is the width beyond which prose is tiring.
const readable = 100

// A screen holds a whole dialogue in one program, so that keys typed ahead reach the next question.
type screen struct {
	dialogue      Dialogue
	question      *design.Question
	field         *field
	rejection     string
	width, height int
	ended         bool
	err           error
}

type interruption struct{}

func holdOnScreen(ctx context.Context, streams *terminal.Streams, d Dialogue) error {
	s := &screen{dialogue: d}
	s.width, s.height = streams.Err.Size()
	program := streams.Program(s)
	defer context.AfterFunc(ctx, func() { program.Send(interruption{}) })()
	if _, err := program.Run(); err != nil {
		return fmt.Errorf("cannot ask on this terminal: %w", err)
	}
	return s.err
}

func (s *screen) Init() tea.Cmd { return s.advance(nil) }

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if s.ended {
		return s, nil
	}
	switch msg := msg.(type) {
	case interruption:
		return s, s.end(ErrInterrupted)
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 {
			s.width, s.height = msg.Width, msg.Height
			return s, s.show(s.field.value())
		}
	case tea.KeyPressMsg:
		return s, s.press(msg)
	}
	return s, s.field.update(msg)
}

func (s *screen) press(key tea.KeyPressMsg) tea.Cmd {
	switch key.String() {
	case "ctrl+c":
		return s.end(ErrInterrupted)
	case "esc", "shift+tab":
		if !s.dialogue.CanGoBack() {
			return nil
		}
		return s.advance(s.dialogue.Back())
	// An Enter typed before the terminal was put in raw mode arrives as ctrl+j.
	case "enter", "ctrl+j":
		return s.advance(s.dialogue.Answer(s.field.value()))
	}
	s.rejection = ""
	return s.field.update(key)
}

// advance acts on the outcome of an answer, or of going back.
func (s *screen) advance(err error) tea.Cmd {
	if rejection, ok := errors.AsType[*Rejection](err); ok {
		s.rejection = rejection.Reason
		return nil
	}
	s.question, s.rejection = s.dialogue.Question(), ""
	if err != nil || s.question == nil {
		return s.end(err)
	}
	return s.show(startingValue(s.question))
}

func (s *screen) show(value string) tea.Cmd {
	s.field = newField(s.question, value, s.textWidth()-margin, s.height-len(s.heading())-len(s.footing()))
	return s.field.Focus()
}

func (s *screen) end(err error) tea.Cmd {
	s.ended, s.err = true, err
	return tea.Quit
}

func (s *screen) textWidth() int { return min(s.width-1, readable) }

func (s *screen) View() tea.View {
	if s.ended || s.field == nil {
		return tea.NewView("")
	}
	heading, input, footing := s.heading(), s.field.View(), s.footing()
	room := s.height - len(heading) - lipgloss.Height(input) - len(footing)
	return tea.NewView(text.Render(slices.Concat(s.history(room), heading)...) + "\n" + input + "\n" + text.Render(footing...))
}

// history shows as many of the latest answers as there is room for.
func (s *screen) history(room int) []text.Line {
	exchanges := s.dialogue.History()
	shown := min(len(exchanges), room-1)
	if shown <= 0 {
		return nil
	}
	var lines []text.Line
	for _, exchange := range exchanges[len(exchanges)-shown:] {
		lines = append(lines, exchange.line().Fit(s.width-1))
	}
	return append(lines, text.Line{})
}

func (s *screen) heading() []text.Line {
	lines := text.Hang(s.textWidth(), text.Accent("? "), text.Strong(s.question.Text))
	help := text.Indent(s.textWidth(), margin, text.Split(text.Faint, s.question.Help)...)
	if len(help) > 0 && s.height >= 16 {
		help = append(help, text.Line{})
	}
	// On a short terminal, the question and its choices matter more than the help.
	return append(lines, help[:min(len(help), max(s.height-len(lines)-6, 0))]...)
}

func (s *screen) footing() []text.Line {
	lines := []text.Line{{}}
	if s.rejection != "" {
		lines = text.Hang(s.textWidth(), text.Bad("  ✗ "), text.Plain(s.rejection))
	}
	keys := fieldKeys(s.question)
	if s.dialogue.CanGoBack() {
		keys = append(keys, keyHint("esc", "back"))
	}
	keys = append(keys, keyHint("ctrl+c", "quit"))
	return append(lines, text.Indent(s.textWidth(), margin, text.Dotted(keys...))...)
}

func keyHint(key, does string) text.Line { return text.Join(text.Plain(key), text.Faint(" "+does)) }
