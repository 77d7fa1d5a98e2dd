package monitor

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/lipari-deploy/lipari/internal/report"
)

// State is what all controllers know alike.
type State interface {
	Names(context.Context) ([]string, error)
	Alerts(context.Context) ([]report.Alert, error)
}

const stateTimeout = 3 * time.Second

// Handler serves /metrics, and /healthz, which fails while the state cannot be read.
func (m *Monitor) Handler(state State) http.Handler {
	m.registry.MustRegister(stateCollector{
		State:       state,
		up:          prometheus.NewDesc("lipari_store_up", "Whether the state can be read.", nil, nil),
		deployments: prometheus.NewDesc("lipari_deployments", "Deployments that exist.", nil, nil),
		open:        prometheus.NewDesc("lipari_alerts_open", "Alerts with no recovery yet.", nil, nil),
	})
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), stateTimeout)
		defer cancel()
		if _, err := state.Names(ctx); err != nil {
			m.log.Warn("cannot read the state", "error", err)
			http.Error(w, "cannot read the state", http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("ok\n")) // the status says it all
	})
	return mux
}

type stateCollector struct {
	State
	up, deployments, open *prometheus.Desc
}

func (c stateCollector) Describe(to chan<- *prometheus.Desc) {
	to <- c.up
	to <- c.deployments
	to <- c.open
}

func (c stateCollector) Collect(to chan<- prometheus.Metric) {
	gauge := func(of *prometheus.Desc, value int) {
		to <- prometheus.MustNewConstMetric(of, prometheus.GaugeValue, float64(value))
	}
	ctx, cancel := context.WithTimeout(context.Background(), stateTimeout)
	defer cancel()
	names, unnamed := c.Names(ctx)
	alerts, unread := c.Alerts(ctx)
	if errors.Join(unnamed, unread) != nil {
		gauge(c.up, 0)
		return
	}
	open := 0
	for _, alert := range alerts {
		if alert.Open {
			open++
		}
	}
	gauge(c.up, 1)
	gauge(c.deployments, len(names))
	gauge(c.open, open)
}
