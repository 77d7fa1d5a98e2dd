package nfsmount

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/spf13/pflag"

	"github.com/lipari-deploy/lipari/internal/nfsmount/nfs3"
)

const usage = `Usage: lipari-nfsmount [--port 2049] [--mount-port 20048] HOST:/EXPORT MOUNTPOINT

Mounts an NFS version 3 export through FUSE, and stays in the foreground until SIGTERM.
Run it as root, for instance in a systemd unit of Type=notify.

  --port N         the server's TCP port for NFS
  --mount-port N   the server's TCP port for the mount protocol
`

type options struct {
	export     nfs3.Export
	mountpoint string
}

// Main runs the command. It returns 0 after a clean stop, 1 after a failure and 2 for wrong arguments.
func Main(args []string, stdout, stderr io.Writer) int {
	logger := log.New(stderr, "lipari-nfsmount: ", 0)
	opts, err := parseArguments(args)
	if errors.Is(err, pflag.ErrHelp) {
		fmt.Fprint(stdout, usage)
		return 0
	}
	if err != nil {
		logger.Printf("cannot read the arguments: %v\n\n%s", err, usage)
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	if err := run(ctx, opts, supervisor{logger}); err != nil && !errors.Is(err, context.Canceled) {
		logger.Print(err)
		return 1
	}
	return 0
}

func parseArguments(args []string) (options, error) {
	var opts options
	flags := pflag.NewFlagSet("lipari-nfsmount", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Uint16Var(&opts.export.Port, "port", 2049, "")
	flags.Uint16Var(&opts.export.MountPort, "mount-port", 20048, "")
	if err := flags.Parse(args); err != nil {
		return opts, err
	}
	if opts.export.Port == 0 || opts.export.MountPort == 0 {
		return opts, errors.New("a port must be between 1 and 65535, since no portmapper is asked")
	}
	if flags.NArg() != 2 || flags.Arg(1) == "" {
		return opts, errors.New("an export and a mount point are needed")
	}
	host, path, found := strings.Cut(flags.Arg(0), ":/")
	opts.export.Host, opts.export.Path = strings.Trim(host, "[]"), "/"+path
	bareColon := strings.Contains(host, ":") && !strings.HasPrefix(host, "[")
	if !found || opts.export.Host == "" || bareColon {
		return opts, fmt.Errorf("%q is not of the form HOST:/EXPORT or [IPV6]:/EXPORT", flags.Arg(0))
	}
	var err error
	opts.mountpoint, err = filepath.Abs(flags.Arg(1))
	return opts, err
}

// supervisor tells the log, and systemd if it listens, how the mount is doing.
type supervisor struct{ log *log.Logger }

func (s supervisor) report(status string) {
	s.log.Print(status)
	s.notify("STATUS=" + status)
}

func (s supervisor) notify(state string) {
	if _, err := daemon.SdNotify(false, state); err != nil {
		s.log.Printf("cannot notify systemd: %v", err)
	}
}
