package store

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/explain"
)

// Watched is what the watcher knows of a live job.
type Watched struct {
	Job       *analyzer.Job     `json:"-"`
	Progress  analyzer.Progress `json:"progress,omitzero"`
	Described bool              `json:"described,omitempty"` // its settings have been read
	SlowAt    time.Time         `json:"slow_at,omitzero"`
	Hold      *analyzer.Hold    `json:"hold,omitempty"` // once it has been looked into, and until it moves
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
}

func liveKey(cluster string, id analyzer.JobID) []byte { return append(key(cluster), idKey(id)...) }

func decodeWatched(encoded []byte) Watched {
	stored := fromJSON[withJob[Watched]](encoded)
	stored.Own.Job = decodeJob(stored.Job)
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

// SaveWatched saves a live job. Its counters and settings are left out: the next sample has newer ones.
func (tx *Tx) SaveWatched(w Watched) {
	job := *w.Job
	job.Counters, job.Maps.Counters, job.Reduces.Counters, job.Settings = nil, nil, nil, nil
	tx.putJSON(liveBucket, liveKey(job.Cluster, job.ID), withJob[Watched]{w, encodeJob(&job)})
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
	tx.putJSON(backlogBucket, liveKey(p.Job.Cluster, p.Job.ID), withJob[Pending]{p, encodeJob(p.Job)})
}

// DeletePending takes a job out of the backlog.
func (tx *Tx) DeletePending(cluster string, id analyzer.JobID) {
	tx.delete(backlogBucket, liveKey(cluster, id))
}

// Mark returns a named time, such as a cursor. It is zero until set.
func (tx *Tx) Mark(name ...string) time.Time {
	if value := tx.get(marksBucket, key(name...)); len(value) == 8 {
		return timeAt(value)
	}
	return time.Time{}
}

// SetMark sets a named time; the zero time clears it. Marks whose name starts with "once" are pruned with age.
func (tx *Tx) SetMark(at time.Time, name ...string) {
	if at.IsZero() {
		tx.delete(marksBucket, key(name...))
	} else {
		tx.put(marksBucket, key(name...), appendTime(nil, at))
	}
}

// AddLoad adds one sample of each queue to its hour.
func (tx *Tx) AddLoad(cluster string, at time.Time, queues []analyzer.QueueLoad) {
	for _, queue := range queues {
		start := at.Truncate(time.Hour)
		k := appendTime(key(cluster, queue.Name), start)
		hour, _ := getJSON[explain.Hour](tx, queuesBucket, k)
		tx.putJSON(queuesBucket, k, explain.Hour{Start: start.UTC(), Samples: hour.Samples + 1, Load: hour.Load + queue.Load(), Waiting: hour.Waiting + float64(queue.Waiting), LimitMiB: max(hour.LimitMiB, queue.LimitMiB)})
	}
}

// Queues returns the names of a cluster's queues that have been sampled.
func (tx *Tx) Queues(cluster string) (names []string) {
	prefix := key(cluster)
	for next := prefix; next != nil; {
		start := next
		next = nil
		for k := range tx.from(queuesBucket, prefix, start) {
			name, _, _ := strings.Cut(string(k[len(prefix):]), "\x00")
			names, next = append(names, name), append(bytes.Clone(prefix), name+"\x01"...)
			break
		}
	}
	return names
}

// Hours returns a queue's sampled hours from a time on.
func (tx *Tx) Hours(cluster, queue string, since time.Time) []explain.Hour {
	prefix := key(cluster, queue)
	return allJSON[explain.Hour](tx.from(queuesBucket, prefix, appendTime(slices.Clip(prefix), since)))
}
