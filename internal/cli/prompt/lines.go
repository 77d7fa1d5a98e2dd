package prompt

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/term"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/design"
)

const backWord = "<"

// holdByLines serves terminals that cannot move their cursor, and screen readers.
func holdByLines(ctx context.Context, streams *terminal.Streams, d Dialogue) error {
	for q := d.Question(); q != nil; q = d.Question() {
		streams.Err.Print(writtenOut(q, d.CanGoBack(), streams.Err.Width())...)
		answer, err := readAnswer(ctx, streams, q.Kind == design.AskSecret)
		switch {
		case err != nil:
		case answer == backWord && d.CanGoBack():
			err = d.Back()
		case answer == "":
			err = d.Answer(q.Default)
		default:
			err = d.Answer(answer)
		}
		if rejection, ok := errors.AsType[*Rejection](err); ok {
			streams.Err.Say(text.Plain("That will not do: " + rejection.Reason))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func writtenOut(q *design.Question, back bool, width int) []text.Line {
	lines := append([]text.Line{{}}, text.Plain(q.Text).Wrap(width)...)
	lines = append(lines, text.Indent(width, margin, text.Split(text.Plain, q.Help)...)...)
	for i, choice := range q.Choices {
		meaning := text.Separate(text.Plain(": "), text.Plain(choice.Label), text.Plain(choice.Help))
		lines = append(lines, text.Hang(width, text.Plainf("  %d. ", i+1), meaning)...)
	}
	var hints []string
	switch q.Kind {
	case design.AskMany:
		hints = append(hints, `Give numbers with commas between them, or "none".`)
	case design.AskNumber:
		hints = append(hints, fmt.Sprintf("Give a number from %d to %d.", q.Min, q.Max))
	}
	if q.Default != "" || q.Kind == design.AskMany {
		hints = append(hints, fmt.Sprintf("Enter means: %s.", spoken(q, q.Default)))
	}
	if back {
		hints = append(hints, backWord+" goes back.")
	}
	return append(lines, text.Split(text.Plain, strings.Join(hints, " "))...)
}

// readAnswer reads one line, which is all that a terminal hands over at a time.
func readAnswer(ctx context.Context, streams *terminal.Streams, hidden bool) (string, error) {
	fd := int(streams.In.Fd())
	if state, err := term.GetState(fd); err == nil {
		defer func() { _ = term.Restore(fd, state) }() // an interruption would leave the echo off
	}
	_, _ = streams.Err.File.WriteString("> ")
	typed := make(chan string, 1)
	go func() {
		defer close(typed)
		if hidden {
			if line, err := term.ReadPassword(fd); err == nil {
				typed <- string(line)
			}
		} else if line, err := bufio.NewReader(streams.In).ReadString('\n'); err == nil {
			typed <- strings.TrimRight(line, "\r\n")
		}
	}()
	select {
	case line, ok := <-typed:
		if ok {
			return line, nil
		}
	case <-ctx.Done():
	}
	return "", ErrInterrupted
}
