package api

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lipari-deploy/lipari/internal/cli"
)

// mostArguments is more than any command names, so one that takes as many takes any number.
const mostArguments = 4

var (
	flagInUsage = regexp.MustCompile(`--\w\S* \S+`)
	placeholder = regexp.MustCompile(`[A-Z][A-Z.=|]*`)
)

func TestNoArgumentIsTakenAwayOrNewlyRequired(t *testing.T) {
	keep(t, "arguments.txt", arguments(t, cli.Command()))
}

// arguments says what each position means, and how many may be given. An optional one only adds lines.
func arguments(t *testing.T, cmd *cobra.Command) (lines []string) {
	if cmd.HasSubCommands() {
		for _, child := range cmd.Commands() {
			lines = append(lines, arguments(t, child)...)
		}
		return lines
	}
	path := cmd.CommandPath()
	for i, names := range placeholder.FindAllString(flagInUsage.ReplaceAllString(cmd.Use, ""), -1) {
		meanings := strings.Split(strings.TrimSuffix(names, "..."), "|")
		if i == 0 {
			meanings = append(meanings, cmd.ValidArgs...)
		}
		for _, meaning := range meanings {
			lines = append(lines, fmt.Sprintf("%s $%d %s", path, i+1, meaning))
		}
	}
	usual := counts(cmd)
	for _, n := range usual {
		lines = append(lines, fmt.Sprintf("%s takes %d", path, n))
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		fresh, _, err := cli.Command().Find(strings.Fields(path)[1:])
		if err != nil {
			t.Fatal(err)
		}
		// Only switches and texts change what a command takes, and "true" suits both.
		if fresh.ParseFlags([]string{"--" + f.Name + "=true"}) != nil {
			return
		}
		if with := counts(fresh); !slices.Equal(with, usual) {
			for _, n := range with {
				lines = append(lines, fmt.Sprintf("%s --%s takes %d", path, f.Name, n))
			}
		}
	})
	return lines
}

func counts(cmd *cobra.Command) (accepted []int) {
	for n := range mostArguments + 1 {
		if cmd.ValidateArgs(slices.Repeat([]string{"x"}, n)) == nil {
			accepted = append(accepted, n)
		}
	}
	return accepted
}
