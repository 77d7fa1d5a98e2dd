// Command manual writes the manual pages and the completion scripts under a prefix's share folder.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/lipari-deploy/lipari/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: manual SHARE")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func write(share string) error {
	var made error
	in := func(folder string) string {
		path := filepath.Join(share, folder)
		made = errors.Join(made, os.MkdirAll(path, 0o755))
		return path
	}
	root := cli.Command()
	err := errors.Join(
		root.GenBashCompletionFileV2(in("bash-completion/completions")+"/lipari", true),
		root.GenZshCompletionFile(in("zsh/site-functions")+"/_lipari"),
		root.GenFishCompletionFile(in("fish/vendor_completions.d")+"/lipari.fish", true))
	forPages(root)
	err = errors.Join(err, doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "Lipari", Manual: "Lipari"}, in("man/man1")))
	return errors.Join(made, err)
}

// forPages opens each description with its summary, which the help shows elsewhere.
func forPages(cmd *cobra.Command) {
	cmd.DisableAutoGenTag = true
	if cmd.HasParent() {
		cmd.Long = strings.TrimSpace(cmd.Short + ".\n\n" + cmd.Long)
	}
	for _, child := range cmd.Commands() {
		forPages(child)
	}
}
