// Package metrics holds what hjob tells Prometheus. The names are promises to dashboards.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics is one hjob's figures.
type Metrics struct {
	Requests, Recorded, Alerts, Messages *prometheus.CounterVec
	Live, Backlog                        *prometheus.GaugeVec
	Duplicates                           prometheus.Counter

	Reloaded, ReloadedAt, AwaitingRestart prometheus.Gauge

	registry *prometheus.Registry
	lags     *lags
}

// New returns metrics that start at zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	watchers := &lags{}
	registry.MustRegister(watchers)
	return &Metrics{
		registry: registry,
		lags:     watchers,
		Requests: counter("hjob_hadoop_requests_total", "Requests to Hadoop.", "cluster", "server", "outcome"),
		Recorded: counter("hjob_runs_recorded_total", "Finished runs that the watcher has stored.", "cluster"),
		Alerts:   counter("hjob_alerts_total", "Alerts decided: queued or withheld.", "kind", "outcome"),
		Messages: counter("hjob_messages_total",
			"Tries at posting an alert: sent, retried, failed or unreadable.", "outcome"),
		Duplicates: counter("hjob_possible_duplicates_total",
			"Messages posted again because an earlier post may not have arrived.").WithLabelValues(),
		Live:    gauge("hjob_live_jobs", "Waiting and running jobs.", "cluster"),
		Backlog: gauge("hjob_backlog_jobs", "Finished jobs that have yet to be recorded.", "cluster"),
		Reloaded: gauge("hjob_config_last_reload_successful",
			"0 if the last reload of the configuration was refused, and else 1.").WithLabelValues(),
		ReloadedAt: gauge("hjob_config_last_reload_success_timestamp_seconds",
			"When the configuration was last read and taken.").WithLabelValues(),
		AwaitingRestart: gauge("hjob_config_settings_awaiting_restart",
			"Settings that had changed at that time, and need a restart.").WithLabelValues(),
	}
}

// Outbox reports the messages that are due and the age of the oldest, worked out at each scrape.
func (m *Metrics) Outbox(due func() (messages int, oldest time.Duration)) {
	gauge := func(name, help string, value func() float64) {
		promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
	}
	gauge("hjob_outbox_messages", "Messages that are due and not yet posted.", func() float64 {
		messages, _ := due()
		return float64(messages)
	})
	gauge("hjob_outbox_age_seconds", "How long the oldest of those has waited.", func() float64 {
		_, oldest := due()
		return oldest.Seconds()
	})
}

// Handler serves /metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
