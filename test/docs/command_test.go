package docs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lipari-deploy/lipari/internal/cli"
)

// placeholder matches a word, such as NAME, that the reader replaces.
var placeholder = regexp.MustCompile(`(^|[^\w$])[A-Z]{3,}(\W|$)|[…$]`)

// parseCommand reads a whole command line as lipari would.
func parseCommand(words []string) (*cobra.Command, error) {
	cmd, rest, err := cli.Command().Find(words)
	if err != nil {
		return nil, err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil {
		return nil, err
	}
	return cmd, cmp.Or(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

// checkMention reads a command line of which the end, and the values of flags, may be left out.
func checkMention(root *cobra.Command, words []string) error {
	cmd, rest, err := root.Find(words)
	if err != nil {
		return err
	}
	var args []string
	for i := 0; i < len(rest) && !slices.Contains([]string{"--", "|", ">"}, rest[i]); i++ {
		if word := rest[i]; !strings.HasPrefix(word, "-") {
			args = append(args, word)
		} else if flag := flagOf(cmd, word); flag == nil {
			return fmt.Errorf("%s has no flag %s", cmd.CommandPath(), word)
		} else if flag.NoOptDefVal == "" && !strings.Contains(word, "=") && i+1 < len(rest) && !strings.HasPrefix(rest[i+1], "-") {
			i++
		}
	}
	if cmd.HasSubCommands() && len(args) > 0 && placeholder.MatchString(args[0]) {
		return nil
	}
	err = cmd.ValidateArgs(args)
	for more := 1; more <= 3; more++ {
		if cmd.ValidateArgs(slices.Concat(args, make([]string, more))) == nil {
			return nil
		}
	}
	return err
}

var synopsisFlag = regexp.MustCompile(`--[a-z-]+`)

// checkSynopsis reads a line such as "lipari logs NAME [SERVICE]".
func checkSynopsis(line string) error {
	cmd, _, err := cli.Command().Find(strings.Fields(line)[1:])
	if err != nil {
		return err
	}
	if want := cmd.Parent().CommandPath() + " " + cmd.Use; line != want {
		return fmt.Errorf("the synopsis is %q; mark an example as sh", want)
	}
	for _, word := range synopsisFlag.FindAllString(line, -1) {
		if flagOf(cmd, word) == nil {
			return fmt.Errorf("%s has no flag %s", cmd.CommandPath(), word)
		}
	}
	return nil
}

func flagOf(cmd *cobra.Command, word string) *pflag.Flag {
	cmd.InitDefaultHelpFlag()
	name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
	if len(name) == 1 {
		return cmd.Flags().ShorthandLookup(name)
	}
	return cmd.Flag(name)
}

func isCommand(root *cobra.Command, word string) bool {
	return slices.ContainsFunc(root.Commands(), func(cmd *cobra.Command) bool { return cmd.Name() == word })
}

func allFlags(root *cobra.Command) map[string]bool {
	names := map[string]bool{"help": true}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { names[flag.Name] = true })
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(root)
	return names
}

// harmless lists the commands that touch only their folder and their home, as long as the target is
// the simulated one. Any other is only parsed, so that a new command is never run by accident.
var harmless = []string{
	"aeolus plan", "aeolus solve", "alerts", "backup", "catalog check", "catalog list", "catalog new", "catalog show",
	"completion", "down", "export", "graph", "history", "import", "logs", "new", "plan", "policy check", "policy export",
	"policy fix", "restore", "rollback", "run", "secret", "status", "token create", "token list", "token revoke",
	"tosca check", "tosca export", "tosca profile", "up", "upgrade", "version",
}

// outward lists the flags with which a harmless command uses the network.
var outward = []string{"test", "remote-imports"}

// rehearsal returns a parsed command line as it is run here: on the simulated target, and asking
// nothing. It returns nil for one that would leave the sandbox, needs a person or never ends.
func rehearsal(cmd *cobra.Command, words []string, dir string) []string {
	name := strings.TrimPrefix(cmd.CommandPath(), "lipari ")
	fit := slices.Contains(harmless, name) && !slices.ContainsFunc(words, func(word string) bool {
		_, value, _ := strings.Cut(word, "=")
		return placeholder.MatchString(word) || leadsOutside(word) || leadsOutside(value)
	})
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		// The flags that commands share name servers, but for --catalog.
		shared := flag.Name != "catalog" && cmd.Root().PersistentFlags().Lookup(flag.Name) != nil
		fit = fit && !shared && !slices.Contains(outward, flag.Name)
	})
	if !fit || name == "logs" && cmd.Flags().NArg() > 1 && cmd.Flags().Changed("follow") {
		return nil
	}
	words = slices.Clone(words)
	if cmd.Flag("yes") != nil {
		words = append(words, "--yes")
	}
	if name == "new" {
		words = append(words, "--defaults", "--force")
	}
	// A deployment takes no --target, and all those of a sandbox are simulated.
	_, err := os.Lstat(filepath.Join(dir, cmd.Flags().Arg(0)))
	isDeployment := strings.Contains(cmd.Use, "NAME|FILE") && errors.Is(err, fs.ErrNotExist) && !strings.Contains(cmd.Flags().Arg(0), ".")
	if cmd.Flag("target") != nil && name != "aeolus plan" && !isDeployment {
		words = append(words, "--target=simulated")
	}
	return words
}

func leadsOutside(word string) bool {
	return strings.HasPrefix(word, "/") || strings.HasPrefix(word, "~") || strings.Contains(word, "..") ||
		strings.Contains(word, "://") || strings.Contains(word, "#")
}
