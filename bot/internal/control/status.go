package control

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/hjob-project/hjob/bot/internal/config"
)

// Status is which configuration a running hjob serve has. It holds no setting's value.
type Status struct {
	PID     int                `json:"pid"`
	Path    string             `json:"path"`
	ReadAt  time.Time          `json:"read_at"`
	InForce config.Fingerprint `json:"in_force"`
	// Refusal is why the last reload was refused, if it was.
	Refusal string `json:"refusal,omitempty"`
}

// ErrNoStatus is the answer of a serve from a release that could not reload.
var ErrNoStatus = errors.New("hjob serve is too old to say which configuration it has")

// StatusHandler serves the status alone.
func StatusHandler(server Server) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(server.Status())
	})
	return mux
}

// Status asks the server which configuration it has.
func (c *Client) Status(ctx context.Context) (Status, error) {
	var status Status
	isKnown := true
	err := c.call(ctx, http.MethodGet, "/status", nil, func(resp *http.Response) error {
		isKnown = resp.StatusCode != http.StatusNotFound
		return json.NewDecoder(resp.Body).Decode(&status)
	})
	if !isKnown {
		return Status{}, ErrNoStatus
	}
	return status, err
}

// A terminal finds serve by store.path. When that has changed in the file, serve answers for its status beside the
// store that it will have after a restart. That socket has a name of its own, so no verb takes it for the store's.
const nextStore = ".next"

// ListenAtNextStore opens the socket beside a store that the caller does not hold yet.
func ListenAtNextStore(storePath string) (net.Listener, error) { return Listen(storePath + nextStore) }

// DialNextStore returns nil unless a serve with another store has found this one in its file.
func DialNextStore(storePath string) *Client { return Dial(storePath + nextStore) }
