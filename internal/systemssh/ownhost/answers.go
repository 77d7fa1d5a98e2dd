package ownhost

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/systemssh"
)

// answers are the values that a script printed under each name.
type answers map[string][]string

func (a answers) one(name string) string { return strings.Join(a[name], " ") }

// ask runs one of the scripts. Its error names the host.
func ask(ctx context.Context, destination, attempt, line string) (answers, error) {
	output, err := systemssh.Output(ctx, destination, line)
	if _, ok := errors.AsType[*systemssh.Failure](err); ok {
		return nil, err
	}
	found := readAnswers(output)
	if err == nil && len(found) == 0 {
		err = errors.New("it ran no command; the account needs a POSIX login shell, and no forced command")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot %s %s: %w", attempt, destination, err)
	}
	return found, nil
}

// readAnswers passes over whatever the user's shell prints at login.
func readAnswers(output string) answers {
	found := answers{}
	for line := range strings.Lines(output) {
		if answer, ours := strings.CutPrefix(line, "lipari-host: "); ours {
			name, value, _ := strings.Cut(answer, "=")
			found[name] = append(found[name], systemssh.OneLine(value))
		}
	}
	return found
}
