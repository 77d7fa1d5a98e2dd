package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/monitor"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web"
)

// shutdownGrace is how long requests get to finish once serve is told to stop.
const shutdownGrace = 3 * time.Second

type serveOptions struct {
	listenOptions
	open       bool
	checkEvery time.Duration
	chat       chatOptions
	monitoring monitorOptions
	// log has what serve does, if that was asked for.
	log *slog.Logger
}

func newServeCommand(s *session) *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the web wizard, the live view and the API",
		Long: `Serve prints a link that signs a browser in, and runs until it is interrupted.
LIPARI_TOKEN sets the API's bearer token; otherwise it is the one in the link.
It checks each deployment, tells of a change in its health, and repairs one whose design says "repair: automatic".
Stopping it cancels the runs that it started. What is deployed keeps running.
With --database and --temporal it is one controller of a team, and the others go on with its runs.`,
		Args: arguments(0),
		PreRunE: func(*cobra.Command, []string) (err error) {
			options.log, s.team.log, err = options.monitoring.logs()
			return err
		},
		RunE: s.action(func(ctx context.Context, _ []string) error { return s.serve(ctx, &options) }),
	}
	options.addFlags(cmd)
	cmd.Flags().BoolVar(&options.open, "open", false, "open the pages in a browser, if there is one")
	cmd.Flags().DurationVar(&options.checkEvery, "check-every", 30*time.Second, "check each deployment's machines at this `INTERVAL`; 0 for never")
	options.monitoring.addFlags(cmd)
	options.chat.addFlags(cmd)
	return cmd
}

func (s *session) serve(ctx context.Context, options *serveOptions) error {
	if every := options.checkEvery; every != 0 && every < time.Second {
		return usagef("--check-every cannot be %s; give 1s or more, or 0 for no checks", every)
	}
	s.outliveReaders()
	listener, site, err := options.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	watcher := monitor.New(options.log)
	s.assistant.Observe(watcher)
	stopMetrics, err := options.monitoring.serveMetrics(watcher.Handler(s.assistant), s.team.log)
	if err != nil {
		return err
	}
	defer stopMetrics()
	if err := s.assistant.JoinTeam(ctx); err != nil {
		return err
	}
	site.Token = strings.TrimSpace(os.Getenv("LIPARI_TOKEN"))
	handler := web.New(s.assistant, site)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := &http.Server{
		Handler: watcher.Counted(handler), ErrorLog: slog.NewLogLogger(s.team.log.Handler(), slog.LevelWarn),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(listener)
		stop()
	}()
	waitForChat, err := options.chat.start(ctx, s, handler.SecretLink)
	if err != nil {
		return errors.Join(err, server.Close())
	}
	handler.Ready()
	s.announce(handler, options, listener.Addr())

	if options.checkEvery > 0 {
		s.watchHealth(ctx, options, watcher)
	}
	<-ctx.Done()
	switch {
	case options.monitoring.structured():
		options.log.Info("stopping")
	case s.team.inUse():
		s.Err.Say(text.Faint("Stopping, and handing its runs to the other controllers."))
	default:
		s.Err.Say(text.Faint("Stopping, and cancelling any run that was started here."))
	}
	return errors.Join(shutDown(server, served), waitForChat())
}

// watchHealth prints each alert, until ctx ends.
func (s *session) watchHealth(ctx context.Context, options *serveOptions, watcher *monitor.Monitor) {
	var printing sync.Mutex
	say := func(line text.Line) {
		if options.monitoring.structured() {
			return
		}
		printing.Lock()
		defer printing.Unlock()
		s.Err.Say(text.Dotted(text.Faint(time.Now().Format(time.DateTime)), line))
	}
	s.assistant.Watch(ctx, assistant.WatchOptions{
		Interval: options.checkEvery,
		Alerted: func(alert report.Alert) {
			watcher.Alerted(alert)
			tone := text.Caution
			if alert.Kind == report.Recovered {
				tone = text.Good
			}
			say(tone(alertText(alert)))
		},
		Failed: func(err error) {
			options.log.Warn("cannot watch", "error", err)
			say(text.Caution("While watching: " + err.Error()))
		},
	})
}

func (s *session) announce(handler *web.Server, options *serveOptions, address net.Addr) {
	if options.monitoring.structured() { // whoever reads the logs must not get the link
		options.log.Info("listening", "address", address.String(), "team", s.team.inUse())
		if options.inClear(address) {
			options.log.Warn("serving plain HTTP beyond loopback")
		}
		return
	}
	s.Err.Say(text.Plain(fmt.Sprintf("Lipari is listening on %s. Stop it with Ctrl-C. To sign in, open:", address)))
	s.Out.Print(text.Accent(handler.SignInLink()))
	if options.inClear(address) {
		s.Err.Say(text.Caution("Warning: this is plain HTTP beyond loopback, so anyone on the network can read the token and your secrets. " +
			"Use --tls-cert and --tls-key, or an SSH tunnel."))
	}
	if options.open && !openBrowser(handler.OneTimeLink()) {
		s.Err.Say(text.Faint("There is no browser to open here; copy the link into one."))
	}
}

func shutDown(server *http.Server, served <-chan error) error {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close() // only connections are left, and they are to be cut
	}
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("cannot serve: %w", err)
	}
	return nil
}

// openBrowser reports whether it found a desktop to show the link on.
func openBrowser(link string) bool {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	} else if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return false
	}
	browser := exec.Command(opener, link)
	browser.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that Ctrl-C spares it
	if browser.Start() != nil {
		return false
	}
	go func() { _ = browser.Wait() }() // the link is on the terminal, whatever becomes of it
	return true
}
