package metrics

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

var lagDescription = prometheus.NewDesc("hjob_watcher_lag_seconds",
	"Time since the watcher last listed the cluster's live jobs.", []string{"cluster"}, nil)

// lags collects from the watchers that there are at the time of a scrape.
type lags struct {
	byCluster sync.Map // of func() float64
}

func (l *lags) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- lagDescription }

func (l *lags) Collect(figures chan<- prometheus.Metric) {
	for cluster, lag := range l.byCluster.Range {
		seconds := lag.(func() float64)()
		figures <- prometheus.MustNewConstMetric(lagDescription, prometheus.GaugeValue, seconds, cluster.(string))
	}
}

// WatchLag reports how long ago a cluster was last seen, worked out at each scrape. It replaces an earlier call's.
func (m *Metrics) WatchLag(cluster string, seconds func() float64) {
	m.lags.byCluster.Store(cluster, seconds)
}

// ForgetCluster drops the gauges of a cluster that is no longer watched, so that its lag sets off no alarm.
func (m *Metrics) ForgetCluster(cluster string) {
	m.lags.byCluster.Delete(cluster)
	m.Live.DeleteLabelValues(cluster)
	m.Backlog.DeleteLabelValues(cluster)
}
