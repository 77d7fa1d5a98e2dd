// Package monitor turns what a controller does into structured logs and Prometheus metrics.
package monitor

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/report"
)

// A Monitor is the observer of an assistant. No label of a metric holds a user's text, so their number is bounded.
type Monitor struct {
	log      *slog.Logger
	registry *prometheus.Registry

	hosted                        prometheus.Gauge
	takeovers                     prometheus.Counter
	runs, steps, alerts, requests *prometheus.CounterVec
	durations                     *prometheus.HistogramVec
}

// New returns a monitor that writes to a log.
func New(log *slog.Logger) *Monitor {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	with.NewGauge(prometheus.GaugeOpts{
		Name: "lipari_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": programs.Version()},
	}).Set(1)
	return &Monitor{
		log: log, registry: registry,
		hosted:    with.NewGauge(prometheus.GaugeOpts{Name: "lipari_runs_in_progress", Help: "Runs that this controller is executing."}),
		takeovers: with.NewCounter(prometheus.CounterOpts{Name: "lipari_takeovers_total", Help: "Runs that it took up half done."}),
		runs:      counter("lipari_runs_total", "Runs that it ended.", "kind", "state"),
		steps:     counter("lipari_steps_total", "Steps that it executed.", "do", "state"),
		alerts:    counter("lipari_alerts_total", "Alerts that it raised.", "kind"),
		requests:  counter("lipari_http_requests_total", "Requests that it answered.", "method", "code"),
		durations: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "lipari_step_duration_seconds", Help: "How long its steps took.", Buckets: prometheus.ExponentialBuckets(0.1, 3, 10),
		}, []string{"do"}),
	}
}

func kind(run report.Run) string {
	if run.Removal {
		return "removal"
	}
	return cmp.Or(string(run.Errand), "change")
}

func (m *Monitor) about(run report.Run) *slog.Logger {
	return m.log.With("deployment", run.Deployment, "run", run.ID)
}

// RunTaken implements assistant.Observer.
func (m *Monitor) RunTaken(run report.Run, resumed bool) {
	message := "run started"
	if m.hosted.Inc(); resumed {
		message = "run taken over"
		m.takeovers.Inc()
	}
	m.about(run).Info(message, "kind", kind(run), "who", run.Who, "front_end", run.FrontEnd)
}

// StepEnded implements assistant.Observer.
func (m *Monitor) StepEnded(run report.Run, step report.Step, took time.Duration, err error) {
	m.durations.WithLabelValues(step.Do).Observe(took.Seconds())
	log := m.about(run).With("step", step.ID, "do", step.Do, "title", step.Title, "machine", step.Machine, "seconds", took.Round(time.Millisecond).Seconds())
	if err != nil {
		m.steps.WithLabelValues(step.Do, "failed").Inc()
		log.Warn("step failed", "error", err)
		return
	}
	m.steps.WithLabelValues(step.Do, "done").Inc()
	log.Info("step done")
}

// RunLeft implements assistant.Observer.
func (m *Monitor) RunLeft(run report.Run) {
	if m.hosted.Dec(); run.State == report.RunRunning {
		m.about(run).Info("run handed over")
		return
	}
	m.runs.WithLabelValues(kind(run), run.State).Inc()
	m.about(run).Info("run ended", "kind", kind(run), "state", run.State)
}

// Alerted notes a new alert.
func (m *Monitor) Alerted(alert report.Alert) {
	m.alerts.WithLabelValues(string(alert.Kind)).Inc()
	level := slog.LevelWarn
	if alert.Kind == report.Recovered {
		level = slog.LevelInfo
	}
	m.log.Log(context.Background(), level, "alert", "deployment", alert.Deployment, "kind", alert.Kind, "text", alert.Text)
}

// Counted returns a handler whose requests are counted. They are not logged, since a path may be a secret link.
func (m *Monitor) Counted(handler http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(m.requests, handler)
}
