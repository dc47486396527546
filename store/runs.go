package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
)

// idKey has a fixed length, since a cluster's name follows it. A session's queries come straight after it.
func idKey(id analyzer.JobID) []byte {
	return binary.BigEndian.AppendUint32(applicationKey(id), uint32(id.DAG))
}

// applicationKey is the start of an idKey, which a session and its queries share.
func applicationKey(id analyzer.JobID) []byte {
	key := binary.BigEndian.AppendUint64(nil, uint64(id.Epoch))
	return binary.BigEndian.AppendUint32(key, uint32(id.Number))
}

// nameKey is a hash, since a long name in every entry would be much of the index.
func nameKey(name string) []byte {
	sum := sha256.Sum256([]byte(name))
	return slices.Clip(sum[:nameKeyBytes])
}

// sequenceOf finds a run. One that was imported without a cluster belongs to any.
func (tx *Tx) sequenceOf(cluster string, id analyzer.JobID) []byte {
	prefix := idKey(id)
	var found []byte
	for key, sequence := range tx.scan(idsBucket, prefix) {
		stored := string(key[len(prefix):])
		if stored == cluster {
			return bytes.Clone(sequence)
		}
		if found == nil && analyzer.SameCluster(stored, cluster) {
			found = bytes.Clone(sequence)
		}
	}
	return found
}

// sequenceIn returns the sequence that ends a key of the series or the finishes.
func sequenceIn(key []byte) []byte { return key[len(key)-sequenceBytes:] }

func (tx *Tx) recordAt(sequence []byte) []byte {
	record := tx.get(runsBucket, sequence)
	if record == nil {
		panic(damage{"an index names a run that is not there"})
	}
	return record
}

func (tx *Tx) jobAt(sequence []byte) *analyzer.Job { return decodeJob(tx.recordAt(sequence)) }

// briefAt reads a run's brief into job, so that a search through many runs needs only one.
func (tx *Tx) briefAt(sequence []byte, job *analyzer.Job) {
	*job = analyzer.Job{}
	decoder(tx.recordAt(sequence)).brief(job)
}

// briefsAround yields the sequences and briefs of the runs that ended before a time, and then of the others, the
// nearest first. Each side ends after so many runs, or at the first that isTooFar. A brief lasts until the next.
func (tx *Tx) briefsAround(at time.Time, most int, isTooFar func(*analyzer.Job) bool) iter.Seq2[[]byte, *analyzer.Job] {
	return func(yield func([]byte, *analyzer.Job) bool) {
		place := appendTime(nil, at)
		var brief analyzer.Job
		for _, side := range []entries{tx.below(finishesBucket, nil, place), tx.from(finishesBucket, nil, place)} {
			lookedAt := 0
			for key := range side {
				tx.briefAt(sequenceIn(key), &brief)
				lookedAt++
				if lookedAt > most || isTooFar(&brief) {
					break
				}
				if !yield(sequenceIn(key), &brief) {
					return
				}
			}
		}
	}
}

// Job returns a stored run, or nil. An empty cluster stands for any.
func (tx *Tx) Job(cluster string, id analyzer.JobID) *analyzer.Job {
	if sequence := tx.sequenceOf(cluster, id); sequence != nil {
		return tx.jobAt(sequence)
	}
	return nil
}

// Load returns a run in full, or nil.
func (tx *Tx) Load(run analyzer.Run) *analyzer.Job { return tx.Job(run.Cluster, run.ID) }

// Has reports whether a run is stored.
func (tx *Tx) Has(cluster string, id analyzer.JobID) bool { return tx.sequenceOf(cluster, id) != nil }

// isFuller reports whether one record of a run tells more than another.
func isFuller(job, other *analyzer.Job) bool {
	otherHas := virtues(other)
	for i, has := range virtues(job) {
		if has != otherHas[i] {
			return has
		}
	}
	return false
}

// virtues lists what a record has, the weightiest first.
func virtues(j *analyzer.Job) []bool {
	stages := j.Stages()
	hasTaskTimes := slices.ContainsFunc(stages, func(stage analyzer.Stage) bool { return stage.Times.Count > 0 })
	hasSampledTasks := slices.ContainsFunc(stages, func(stage analyzer.Stage) bool { return stage.Typical != nil })
	return []bool{
		len(j.Counters) > 0,
		len(j.Settings) > 0,
		hasTaskTimes,
		hasSampledTasks || len(j.Failures) > 0,
		stages[0].Counted,
		!j.NameCut,
	}
}

// combined returns the fuller of two records of a run, with what only the other knew.
func combined(stored, arrived *analyzer.Job) *analyzer.Job {
	if isFuller(arrived, stored) {
		return merged(arrived, stored)
	}
	return merged(stored, arrived)
}

func merged(fuller, other *analyzer.Job) *analyzer.Job {
	both := *fuller
	both.Merge(other)
	return &both
}

// Record stores a finished run, and reports whether it is new. Of two records
// of one run the fuller is kept, with what only the other knew.
func (tx *Tx) Record(job *analyzer.Job) (added bool) {
	sequence := tx.sequenceOf(job.Cluster, job.ID)
	if sequence == nil {
		tx.saveRun(job, tx.nextSequence(runsBucket))
		return true
	}
	stored := tx.jobAt(sequence)
	both := combined(stored, job)
	if !bytes.Equal(encodeJob(both), encodeJob(stored)) {
		tx.unindex(stored, sequence)
		tx.saveRun(both, sequence)
	}
	return false
}

func (tx *Tx) saveRun(job *analyzer.Job, sequence []byte) {
	tx.put(runsBucket, sequence, encodeJob(job))
	tx.index(job, sequence)
	lastUse := []string{expiringMark, "queue", job.User, job.Cluster, job.Queue}
	if job.Queue != "" && job.Finish.After(tx.Mark(lastUse...)) {
		tx.SetMark(job.Finish, lastUse...)
	}
}

func indexKeys(job *analyzer.Job, sequence []byte) (id, series, finish []byte) {
	id = append(idKey(job.ID), job.Cluster...)
	finish = append(appendTime(nil, job.Finish), sequence...)
	series = append(nameKey(job.Series.Name), finish...)
	return id, series, finish
}

func (tx *Tx) index(job *analyzer.Job, sequence []byte) {
	id, series, finish := indexKeys(job, sequence)
	tx.put(idsBucket, id, sequence)
	if tx.isCovered(job) {
		return
	}
	if queryID := keptQueryID(job); queryID != "" {
		tx.put(queriesBucket, queryKey(queryID, sequence), nil)
	}
	tx.put(seriesBucket, series, encodeRun(job.Run()))
	tx.put(finishesBucket, finish, nil)
	tx.indexName(job)
	if job.ID.DAG > 0 {
		tx.cover(job)
	}
}

func (tx *Tx) unindex(job *analyzer.Job, sequence []byte) {
	id, _, _ := indexKeys(job, sequence)
	tx.delete(idsBucket, id)
	tx.unlist(job, sequence)
}

// unlist takes a run out of every index but that of ids.
func (tx *Tx) unlist(job *analyzer.Job, sequence []byte) {
	_, series, finish := indexKeys(job, sequence)
	tx.delete(queriesBucket, queryKey(job.QueryID, sequence))
	tx.delete(seriesBucket, series)
	tx.delete(finishesBucket, finish)
	if !tx.hasPrefix(seriesBucket, nameKey(job.Series.Name)) {
		tx.unindexName(job.Series.Name)
	}
}

func runsOf(series entries) iter.Seq[analyzer.Run] {
	return func(yield func(analyzer.Run) bool) {
		for _, encoded := range series {
			if !yield(decodeRun(encoded)) {
				return
			}
		}
	}
}

// Runs yields the runs under a normalized name, newest first.
func (tx *Tx) Runs(name string) iter.Seq[analyzer.Run] {
	return runsOf(tx.scanBack(seriesBucket, nameKey(name)))
}

// Latest returns the newest run under a normalized name, or nil.
func (tx *Tx) Latest(name string) *analyzer.Job {
	for key := range tx.scanBack(seriesBucket, nameKey(name)) {
		return tx.jobAt(sequenceIn(key))
	}
	return nil
}

// History returns the runs that a job's baseline is made from, newest first.
func (tx *Tx) History(job *analyzer.Job) []analyzer.Run {
	// A name that many other steps share is not searched without end.
	const mostRead = 100 * baseline.Window
	name := nameKey(job.Series.Name)
	series := tx.scanBack(seriesBucket, name)
	if !job.Finish.IsZero() {
		series = tx.below(seriesBucket, name, appendTime(name, job.Finish))
	}
	var history []analyzer.Run
	var read, succeeded int
	for run := range runsOf(series) {
		read++
		if read > mostRead || succeeded == baseline.Window {
			break
		}
		if !run.Precedes(job) {
			continue
		}
		history = append(history, run)
		if run.State == analyzer.Succeeded && run.Duration > 0 {
			succeeded++
		}
	}
	return history
}

// QueuesOf returns the queues in which a user's stored runs ran.
func (tx *Tx) QueuesOf(cluster, user string) (queues []string) {
	prefix := key(expiringMark, "queue", user)
	for k := range tx.scan(marksBucket, prefix) {
		parts := splitKey(k[len(prefix):])
		usedCluster := parts[0]
		queue := parts[1]
		if analyzer.SameCluster(usedCluster, cluster) {
			queues = append(queues, queue)
		}
	}
	return queues
}

// Since yields the runs that finished at or after a time, oldest first.
func (tx *Tx) Since(since time.Time) iter.Seq[*analyzer.Job] {
	return tx.jobsOf(tx.from(finishesBucket, nil, appendTime(nil, since)))
}

// Newest yields every run, newest first.
func (tx *Tx) Newest() iter.Seq[*analyzer.Job] { return tx.jobsOf(tx.scanBack(finishesBucket, nil)) }

func (tx *Tx) jobsOf(finishes entries) iter.Seq[*analyzer.Job] {
	return func(yield func(*analyzer.Job) bool) {
		for key := range finishes {
			if !yield(tx.jobAt(sequenceIn(key))) {
				return
			}
		}
	}
}
