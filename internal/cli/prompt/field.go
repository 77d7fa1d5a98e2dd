package prompt

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/design"
)

// margin lines an answer up with the text of its question.
const margin = 2

// A field is the widget in which one answer is given.
type field struct {
	huh.Field
	value func() string
}

// startingValue is what a field holds at first. A typed default is only a placeholder, which Enter
// accepts and typing replaces.
func startingValue(q *design.Question) string {
	if q.Kind == design.AskOne || q.Kind == design.AskMany || q.Kind == design.AskLines {
		return q.Default
	}
	return ""
}

func newField(q *design.Question, value string, width, room int) *field {
	f := &field{value: func() string { return value }}
	rows := 0
	switch q.Kind {
	case design.AskOne:
		var options []huh.Option[string]
		options, rows = choices(q, width-len("> "))
		f.Field = huh.NewSelect[string]().Value(&value).Options(options...)
	case design.AskMany:
		var options []huh.Option[string]
		options, rows = choices(q, width-len("> [x] "))
		picked := strings.Split(value, ",")
		f.Field = huh.NewMultiSelect[string]().Value(&picked).Options(options...).Filterable(false)
		f.value = func() string { return strings.Join(picked, ",") }
	case design.AskLines:
		f.Field = huh.NewText().Value(&value).Lines(max(min(room, 5), 1)).ExternalEditor(false)
	case design.AskSecret:
		f.Field = huh.NewInput().Value(&value).EchoMode(huh.EchoModePassword)
	default:
		f.Field = huh.NewInput().Value(&value).Placeholder(text.Clean(q.Default))
	}
	keys := huh.NewDefaultKeyMap()
	keys.Select.Filter.SetEnabled(false)
	keys.MultiSelect.Filter.SetEnabled(false)
	f.WithKeyMap(keys).WithTheme(huh.ThemeFunc(theme)).WithWidth(width + margin)
	if rows > 0 {
		f.WithHeight(max(min(rows, room), 1))
	}
	return f
}

func (f *field) update(msg tea.Msg) tea.Cmd {
	_, cmd := f.Update(msg)
	return cmd
}

// choices words each choice with its meaning: beside it if the labels are short, or else under it.
func choices(q *design.Question, width int) (options []huh.Option[string], rows int) {
	widest := 0
	for _, choice := range q.Choices {
		widest = max(widest, text.Plain(choice.Label).Width())
	}
	for _, choice := range q.Choices {
		label, meaning := text.Plain(choice.Label), text.Split(text.Faint, choice.Help)
		lines := text.Hang(width, label.Pad(widest+2), meaning...)
		if widest > width/3 {
			lines = slices.Concat(label.Wrap(width), text.Indent(width, 2, meaning...))
		}
		options = append(options, huh.NewOption(text.Render(lines...), choice.Value))
		rows += len(lines)
	}
	return options, rows
}

func fieldKeys(q *design.Question) []text.Line {
	accept := keyHint("enter", "accept")
	switch q.Kind {
	case design.AskOne:
		return []text.Line{keyHint("↑↓", "choose"), accept}
	case design.AskMany:
		return []text.Line{keyHint("↑↓", "move"), keyHint("space", "tick"), accept}
	case design.AskLines:
		return []text.Line{keyHint("alt+enter", "new line"), accept}
	case design.AskNumber:
		return []text.Line{text.Faint(fmt.Sprintf("%d to %d", q.Min, q.Max)), accept}
	}
	return []text.Line{accept}
}

// theme marks the current choice with a sign as well as a colour.
func theme(dark bool) *huh.Styles {
	t := huh.ThemeBase(dark)
	plain := lipgloss.NewStyle()
	accent := plain.Foreground(lipgloss.Cyan)
	f := &t.Focused
	f.Base = plain.PaddingLeft(margin)
	f.SelectSelector, f.MultiSelectSelector = accent.SetString("> "), accent.SetString("> ")
	f.SelectedOption = accent
	f.SelectedPrefix, f.UnselectedPrefix = accent.SetString("[x] "), plain.SetString("[ ] ")
	f.TextInput.Prompt, f.TextInput.Placeholder = accent, plain.Faint(true)
	t.Blurred = *f
	return t
}
