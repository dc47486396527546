package bot

import (
	"encoding/json"
	"net/http"
	"sync/atomic"

	"github.com/hjob-project/hjob/bot/internal/deliver"
	"github.com/hjob-project/hjob/bot/internal/watch"
	"github.com/hjob-project/hjob/store"
)

// health answers /healthz. It fails only for what is wrong with hjob itself:
// restarting it would not mend Hadoop or Slack.
type health struct {
	socketMode bool
	connected  atomic.Bool
	watchers   func() map[string]*watch.Watcher // a reload replaces them
	store      *store.Store
	outbox     *deliver.Deliverer
}

func (h *health) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	lags := map[string]int64{}
	for name, watcher := range h.watchers() {
		lags[name] = watcher.Lag().Milliseconds()
	}
	answer := map[string]any{"status": "ok", "watcher_lag_ms": lags}
	if h.socketMode {
		answer["slack_connected"] = h.connected.Load()
	}
	if damaged := h.damagedAlerts(); damaged > 0 {
		answer["damaged_alerts"] = damaged
	}
	status := http.StatusOK
	if err := h.fault(); err != nil {
		answer["status"] = "failing"
		answer["error"] = err.Error()
		status = http.StatusServiceUnavailable
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer)
}

func (h *health) fault() error {
	if err := h.store.Fault(); err != nil {
		return err
	}
	for _, watcher := range h.watchers() {
		if err := watcher.Fault(); err != nil {
			return err
		}
	}
	return h.outbox.Fault()
}

func (h *health) damagedAlerts() int {
	damaged := h.store.Unreadable()
	// A failure here is damage, which fault reports.
	_ = h.store.View(func(tx *store.Tx) error {
		damaged += len(tx.Casualties())
		return nil
	})
	return damaged
}
