// Package server is the program lipari-agent: it answers requests, and runs each task in a worker
// process that does not depend on whoever asked.
package server

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/journal"
)

const usage = `Usage: lipari-agent serve [--state FOLDER] [--greet]
       lipari-agent connect [--state FOLDER]
       lipari-agent version

Lipari installs this program on its machines. "serve" answers on standard input and output, and
"connect" through the XMPP server that FOLDER/enrolment.json names.
`

// Main runs lipari-agent with its arguments, and returns the exit status. The running executable
// must do nothing but call it, since it starts itself again for each task.
func Main(args []string) int {
	if slices.Equal(args, []string{"version"}) {
		fmt.Printf("lipari-agent, protocol %d\n", agent.ProtocolVersion)
		return 0
	}
	flags := flag.NewFlagSet("lipari-agent", flag.ContinueOnError)
	flags.Usage = func() {}
	folder := flags.String("state", "/var/lib/lipari-agent", "")
	greet := flags.Bool("greet", false, "")
	if len(args) == 0 || !slices.Contains([]string{"serve", "connect", "work", "apply"}, args[0]) || flags.Parse(args[1:]) != nil || flags.NArg() > 0 {
		fmt.Fprint(os.Stderr, usage)
		return 2
	}
	if err := run(args[0], *folder, *greet); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func run(command, folder string, greet bool) error {
	syscall.Umask(0o022)
	if err := os.Setenv("PATH", completePath(os.Getenv("PATH"))); err != nil {
		return err
	}
	state, err := journal.Open(folder)
	if err != nil {
		return err
	}
	switch command {
	case "work":
		return work(state)
	case "apply":
		return apply(state)
	case "connect":
		return serveOutward(newServer(state), state.Folder())
	}
	if greet {
		fmt.Println("lipari-agent: ready")
	}
	return serveStream(newServer(state), os.Stdin, os.Stdout)
}

// completePath adds the system's folders, which sudo and sshd do not always give.
func completePath(path string) string {
	folders := slices.DeleteFunc(filepath.SplitList(path), func(folder string) bool { return !filepath.IsAbs(folder) })
	for _, folder := range []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"} {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, ":")
}
