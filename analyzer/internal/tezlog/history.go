// Package tezlog turns the history of Tez 0.7 to 0.10 into jobs, one for each DAG.
//
// Tez writes the same events in three ways: as simple history, as protobuf history, and as the timeline server's
// entities. Each has a decoder here that makes entities (simple.go, proto.go, timeline.go). A History takes those in,
// in any order and from any mix of sources (add.go), and job.go makes the jobs. Input is streamed. Beyond a bound,
// attempts are left out while counts and counters stay exact. Whatever is missing is told in a job's gaps.
//
// A query's text stays in Log.Properties, and so goes no further than Digest. No file is opened here.
package tezlog

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/unpack"
	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	// MaxBytes is the most that is read of one history file, once unpacked.
	MaxBytes = 8 << 30
	// MaxReplyBytes is the most that is read of one reply of the timeline server.
	MaxReplyBytes = 256 << 20

	maxRecordBytes = 64 << 20
	maxErrorBytes  = 64 << 10
	maxNameBytes   = 256

	maxSessions = 1_000
	maxDAGs     = 20_000
	maxVertices = 60_000
	// maxAttempts is where sampling starts. Failed attempts and the slowest are held up to twice as many.
	maxAttempts = 400_000
	// maxTextBytes bounds the settings, queries and diagnostics that are held, together.
	maxTextBytes = 512 << 20
)

var (
	// ErrTooLarge is the error for a history of more than MaxBytes.
	ErrTooLarge = fmt.Errorf("this is over %s unpacked, the limit for a Tez history file; "+
		"diagnose the query by its id instead", units.Memory(MaxBytes))

	errLongRecord = fmt.Errorf("this has a record of over %s; it is damaged, or is not a Tez history file",
		units.Memory(maxRecordBytes))
	errTooMany = fmt.Errorf("this holds more than hjob reads at once: %d sessions, %d DAGs, %d vertices or %s of "+
		"settings and errors; split it", maxSessions, maxDAGs, maxVertices, units.Memory(maxTextBytes))
)

// History gathers what is known of a session, or of several. Adding something twice does no harm.
type History struct {
	sessions map[analyzer.JobID]*session
	dags     map[analyzer.JobID]*dag
	queries  map[string]*hiveQuery // by Hive's id

	names          map[string]string // one copy of each host's, container's and counter's name
	latest         *dag              // the one that the last entity was about
	lastWasDamaged bool              // a line of simple history, since that entity

	vertexCount  int
	attemptCount int
	attemptLimit int
	textBytes    int64
}

// New returns an empty history.
func New() *History {
	return &History{
		sessions:     map[analyzer.JobID]*session{},
		dags:         map[analyzer.JobID]*dag{},
		queries:      map[string]*hiveQuery{},
		names:        map[string]string{},
		attemptLimit: maxAttempts,
	}
}

// AddHistory adds simple or protobuf history, plain or in any codec, whole or cut at either end. The lines that YARN
// puts around a log are passed over. After an error, what came before it has been added.
func (h *History) AddHistory(r io.Reader) error {
	stream, err := unpack.Open(r)
	if err != nil {
		return err
	}
	if IsProto(stream.Head) {
		return h.AddProto(stream)
	}
	return h.AddSimple(stream)
}

// IDs lists the DAGs, in order.
func (h *History) IDs() []analyzer.JobID {
	return slices.SortedFunc(maps.Keys(h.dags), analyzer.JobID.Compare)
}

// Logs returns the Log of each DAG, in order.
func (h *History) Logs() []*Log {
	var logs []*Log
	for _, id := range h.IDs() {
		logs = append(logs, h.Log(id))
	}
	return logs
}

// Log returns a new Log of one DAG, or nil if nothing is known of it. A DAG that has no end is Running.
func (h *History) Log(id analyzer.JobID) *Log {
	d := h.dags[id]
	if d == nil {
		return nil
	}
	return h.log(d)
}

// Properties returns a copy of a session's settings, without those that describe one query. It is empty if
// they were not added.
func (h *History) Properties(id analyzer.JobID) analyzer.Properties {
	properties := analyzer.Properties{}
	if s := h.sessions[id.Session()]; s != nil {
		maps.Copy(properties, s.properties)
	}
	return properties
}

// SlowestTasks returns the id of the longest task of each of a DAG's finished vertices, the longest first.
// Those are the tasks that a sample of attempts should hold.
func (h *History) SlowestTasks(id analyzer.JobID) []string {
	d := h.dags[id]
	if d == nil {
		return nil
	}
	vertices := d.sortedVertices()
	slices.SortStableFunc(vertices, func(a, b *vertex) int { return cmp.Compare(b.stats.longest, a.stats.longest) })
	var tasks []string
	for _, v := range vertices {
		if index, known := v.slowestTask(); known {
			tasks = append(tasks, taskID(id, v.number, index))
		}
	}
	return tasks
}
