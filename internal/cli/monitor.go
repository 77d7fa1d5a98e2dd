package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"
)

// monitorOptions say what "serve" tells to other programs of its work.
type monitorOptions struct {
	logFormat, metrics string
}

func (o *monitorOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.logFormat, "log-format", "", "log every run, step and alert on standard error, in the `FORMAT` logfmt or json")
	cmd.Flags().StringVar(&o.metrics, "metrics", "", "serve /metrics and /healthz on `ADDRESS`, with no sign-in")
	completeWith(cmd, "log-format", []string{"logfmt", "json"})
}

func (o *monitorOptions) structured() bool { return o.logFormat != "" }

// logs returns the log of what serve does, and that of its faults, which is never silent.
func (o *monitorOptions) logs() (work, faults *slog.Logger, _ error) {
	switch o.logFormat {
	case "":
		return slog.New(slog.DiscardHandler), slog.New(slog.NewTextHandler(os.Stderr, nil)), nil
	case "logfmt":
		work = slog.New(slog.NewTextHandler(os.Stderr, nil))
	case "json":
		work = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	default:
		return nil, nil, fmt.Errorf("--log-format is logfmt or json, not %q", o.logFormat)
	}
	return work, work, nil
}

// serveMetrics serves a handler, if that was asked for, until stop is called.
func (o *monitorOptions) serveMetrics(handler http.Handler, faults *slog.Logger) (stop func(), _ error) {
	if o.metrics == "" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", o.metrics)
	if err != nil {
		return nil, fmt.Errorf("cannot serve the metrics: %w; give --metrics a free address, such as localhost:9707", err)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			faults.Error("cannot serve the metrics", "error", err)
		}
	}()
	return func() { _ = server.Close() }, nil // a scrape that is cut short loses nothing
}
