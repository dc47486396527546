package store

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Watched is what the watcher knows of a live job.
type Watched struct {
	Job       *analyzer.Job     `json:"-"`
	Progress  analyzer.Progress `json:"progress,omitzero"`
	Described bool              `json:"described,omitempty"` // its settings have been read
	SlowAt    time.Time         `json:"slow_at,omitzero"`
	Hold      *analyzer.Hold    `json:"hold,omitempty"` // once it has been looked into, and until it moves

	// Stood is how long it stood still before it last moved, short pauses apart.
	Stood time.Duration `json:"stood,omitempty"`
}

// Pending is a finished job that has yet to be recorded.
type Pending struct {
	Job    *analyzer.Job `json:"-"`
	Listed bool          `json:"listed,omitempty"` // the history server's list has it
	Seen   time.Time     `json:"seen"`
	Tries  int           `json:"tries,omitempty"`
	Next   time.Time     `json:"next,omitzero"`
}

// withJob is the stored form of both: their own fields, and the job as a record.
type withJob[T any] struct {
	Own T      `json:"own"`
	Job []byte `json:"job"`
	// MemoryMiB is what a live job holds, for which a record has no place.
	MemoryMiB int64 `json:"memory_mib,omitempty"`
}

func liveKey(cluster string, id analyzer.JobID) []byte { return append(key(cluster), idKey(id)...) }

func decodeWatched(encoded []byte) Watched {
	stored := fromJSON[withJob[Watched]](encoded)
	stored.Own.Job = decodeJob(stored.Job)
	stored.Own.Job.Live.MemoryMiB = stored.MemoryMiB
	return stored.Own
}

// Watched returns what is known of a live job.
func (tx *Tx) Watched(cluster string, id analyzer.JobID) (Watched, bool) {
	if encoded := tx.get(liveBucket, liveKey(cluster, id)); encoded != nil {
		return decodeWatched(encoded), true
	}
	return Watched{}, false
}

// AllWatched returns a cluster's live jobs as of the last pass.
func (tx *Tx) AllWatched(cluster string) (all []Watched) {
	for _, encoded := range tx.scan(liveBucket, key(cluster)) {
		all = append(all, decodeWatched(encoded))
	}
	return all
}

// WatchedQueries returns those of a session's queries that were live at the last pass, in order.
func (tx *Tx) WatchedQueries(cluster string, session analyzer.JobID) (queries []Watched) {
	for _, encoded := range tx.scan(liveBucket, append(key(cluster), applicationKey(session)...)) {
		if w := decodeWatched(encoded); w.Job.ID.DAG > 0 {
			queries = append(queries, w)
		}
	}
	return queries
}

// SaveWatched saves a live job. Its counters and settings are left out: the next sample has newer ones.
func (tx *Tx) SaveWatched(w Watched) {
	job := *w.Job
	job.Counters = nil
	job.Maps.Counters = nil
	job.Reduces.Counters = nil
	job.Settings = nil
	stored := withJob[Watched]{Own: w, Job: encodeJob(&job), MemoryMiB: job.Live.MemoryMiB}
	tx.putJSON(liveBucket, liveKey(job.Cluster, job.ID), stored)
}

// DeleteWatched forgets a job that is no longer live.
func (tx *Tx) DeleteWatched(cluster string, id analyzer.JobID) {
	tx.delete(liveBucket, liveKey(cluster, id))
}

func decodePending(encoded []byte) Pending {
	stored := fromJSON[withJob[Pending]](encoded)
	stored.Own.Job = decodeJob(stored.Job)
	return stored.Own
}

// Pending returns a job from the backlog.
func (tx *Tx) Pending(cluster string, id analyzer.JobID) (Pending, bool) {
	if encoded := tx.get(backlogBucket, liveKey(cluster, id)); encoded != nil {
		return decodePending(encoded), true
	}
	return Pending{}, false
}

// Backlog returns a cluster's jobs that wait to be recorded, the latest to finish first.
func (tx *Tx) Backlog(cluster string) (backlog []Pending) {
	for _, encoded := range tx.scan(backlogBucket, key(cluster)) {
		backlog = append(backlog, decodePending(encoded))
	}
	slices.SortStableFunc(backlog, func(a, b Pending) int { return b.Job.Finish.Compare(a.Job.Finish) })
	return backlog
}

// SavePending puts a job in the backlog.
func (tx *Tx) SavePending(p Pending) {
	tx.putJSON(backlogBucket, liveKey(p.Job.Cluster, p.Job.ID), withJob[Pending]{Own: p, Job: encodeJob(p.Job)})
}

// DeletePending takes a job out of the backlog.
func (tx *Tx) DeletePending(cluster string, id analyzer.JobID) {
	tx.delete(backlogBucket, liveKey(cluster, id))
}
