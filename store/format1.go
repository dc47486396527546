package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/store/internal/pages"
)

// Format 1 has the same records and the same JSON. It differs in this:
//   - only the records of jobs and runs have a checksum, which leaves out the key
//   - a job's id in a key is 12 bytes, with no room for a part of an application
//   - there are no handles and no counts, and a name has no value
//   - a change does not name its selector, and a run has only a sentence for why it has no baseline
//   - its release knew fewer forms of secret, so names and errors can hold some

const format1IDBytes = 12

// format1Copy is an upgrade in progress.
type format1Copy struct {
	to      *Store
	pending []oldEntry
	// The indexes are built afresh. These sums of the old entries, and of what
	// they should have been, tell whether the old file is fit to be a backup.
	found, expected map[bucket]uint32
	names           map[string]bool
}

type oldEntry struct {
	bucket     bucket
	key, value []byte
}

// copyFormat1 fills an empty store from one of format 1.
func copyFormat1(from, to *Store) error {
	const entriesAtOnce = 2000
	to.db.NoSync = true // nothing depends on the copy until it is whole
	c := format1Copy{to: to, found: map[bucket]uint32{}, expected: map[bucket]uint32{}, names: map[string]bool{}}
	var failure error
	err := from.walk(func(name string, key, value []byte) error {
		c.pending = append(c.pending, oldEntry{bucket: bucket(name), key: bytes.Clone(key), value: bytes.Clone(value)})
		if len(c.pending) == entriesAtOnce {
			failure = c.flush()
		}
		return failure
	})
	if err == nil {
		failure = c.flush()
	}
	if cause, isDamage := failure.(pages.Damage); isDamage { //nolint:errorlint // flush does not wrap it
		return from.damaged(cause)
	}
	if failure != nil {
		return failure
	}
	if err == nil && !maps.Equal(c.found, c.expected) {
		to.mended = (&Store{path: from.path}).damaged("an index does not agree with its runs")
	}
	return err
}

func (c *format1Copy) flush() error {
	defer func() { c.pending = c.pending[:0] }()
	return c.to.Update(func(tx *Tx) error {
		for _, e := range c.pending {
			if c.copyEntry(tx, e) {
				continue
			}
			if !e.bucket.canSpare() {
				return pages.Damage("one of its \"" + string(e.bucket) + "\" cannot be read")
			}
			// Without a seal it is unreadable here too, and so will be set aside and reported.
			tx.putSealed(e.bucket, e.key, e.value)
			c.to.unreadable.add(entryRef{bucket: e.bucket, key: string(e.key)})
		}
		return nil
	})
}

// copyEntry reports whether an entry could be read.
func (c *format1Copy) copyEntry(tx *Tx, e oldEntry) bool {
	switch e.bucket {
	case metaBucket:
		return true
	case runsBucket:
		return c.copyRun(tx, e)
	case idsBucket, finishesBucket:
		c.found[e.bucket] += checksum(e.bucket, e.key, e.value)
		return true
	case namesBucket:
		c.found[e.bucket] += checksum(e.bucket, e.key, nil)
		return true
	case seriesBucket:
		if _, sound := format1Unseal(e.value); sound {
			c.found[e.bucket] += checksum(e.bucket, e.key, nil)
		}
		return true
	case liveBucket:
		return copyWithJob[Watched](tx, e)
	case backlogBucket:
		return copyWithJob[Pending](tx, e)
	case changesBucket:
		return copyChange(tx, e)
	case alertsBucket:
		return copyAlert(tx, e)
	case wishesBucket:
		return copyWish(tx, e)
	}
	readable := isReadable(e)
	if readable {
		tx.put(e.bucket, e.key, e.value)
	}
	return readable
}

// isReadable tests an entry that is the same in both formats.
func isReadable(e oldEntry) bool {
	switch e.bucket {
	case marksBucket:
		return len(e.value) == timeBytes
	case timesBucket:
		return len(e.key) >= timeBytes
	case topicsBucket:
		return true
	case queuesBucket:
		return len(e.key) >= timeBytes && parses[explain.Hour](e.value)
	case votesBucket:
		return parses[Vote](e.value)
	case receiptsBucket:
		return parses[Receipt](e.value)
	case outboxBucket:
		// One that names another key than its own could never be taken out.
		var m Message
		return json.Unmarshal(e.value, &m) == nil && bytes.Equal(m.ref().key(), e.key)
	}
	return false
}

func parses[T any](encoded []byte) bool { return json.Unmarshal(encoded, new(T)) == nil }

func format1Unseal(sealed []byte) (record []byte, sound bool) {
	end := len(sealed) - crc32.Size
	if end < 0 {
		return nil, false
	}
	return sealed[:end], crc32.Checksum(sealed[:end], castagnoli) == binary.BigEndian.Uint32(sealed[end:])
}

func format1Job(sealed []byte) (*analyzer.Job, bool) {
	record, sound := format1Unseal(sealed)
	if !sound {
		return nil, false
	}
	job := decodeJob(record)
	job.Series.Reason = format1Reasons[job.Series.NoBaseline]
	return job, true
}

// format1Reasons has the sentences in which format 1 kept why a run has no baseline.
var format1Reasons = map[string]analyzer.NoBaselineReason{
	"it is a long-lived application":                        analyzer.ReasonLongLived,
	"it is a Tez session, which runs any number of queries": analyzer.ReasonSession,
	"only the start of its name is known":                   analyzer.ReasonCutName,
	"its name is its tool's default, which unrelated jobs share; " +
		"set hjob.name to give it its own": analyzer.ReasonDefaultName,
}

// redactName cleans a name as a new run's would be, so that the job keeps its history and its subscribers.
func redactName[S ~string](name S) S {
	job := analyzer.Job{Name: string(name)}
	job.Redact()
	return S(job.Name)
}

func redactJob(job *analyzer.Job) {
	job.Redact()
	for _, name := range []*string{&job.Series.Name, &job.Labels.Name, &job.Labels.SchedulerName} {
		*name = redactName(*name)
	}
}

func (c *format1Copy) copyRun(tx *Tx, e oldEntry) bool {
	job, sound := format1Job(e.value)
	if !sound || len(e.key) != sequenceBytes {
		return false
	}
	id, series, finish := indexKeys(job, e.key)
	oldID := slices.Concat(id[:format1IDBytes], []byte(job.Cluster))
	c.expected[idsBucket] += checksum(idsBucket, oldID, e.key)
	c.expected[seriesBucket] += checksum(seriesBucket, series, nil)
	c.expected[finishesBucket] += checksum(finishesBucket, finish, nil)
	if name := job.Series.Name; !c.names[name] {
		c.names[name] = true
		c.expected[namesBucket] += checksum(namesBucket, key(name), nil)
	}
	redactJob(job)
	tx.put(runsBucket, e.key, encodeWhole(job))
	tx.index(job, e.key)
	return true
}

func copyWithJob[T any](tx *Tx, e oldEntry) bool {
	var stored withJob[T]
	if json.Unmarshal(e.value, &stored) != nil {
		return false
	}
	job, sound := format1Job(stored.Job)
	if sound {
		redactJob(job)
		stored.Job = encodeWhole(job)
		tx.putJSON(e.bucket, liveKey(job.Cluster, job.ID), stored)
	}
	return sound
}

// format1Change finds the selector in each of the four sentences that format 1's release wrote.
var format1Change = regexp.MustCompile(
	`^(?:muted (.+) for \S+ for \S+|unmuted (.+) for \S+|claimed (.+) for \S+|removed the claim of \S+ on (.+))$`)

func copyChange(tx *Tx, e oldEntry) bool {
	var change Change
	if json.Unmarshal(e.value, &change) != nil || len(e.key) != sequenceBytes {
		return false
	}
	change.Selector = alert.Selector(format1Change.ReplaceAllString(change.What, "$1$2$3$4"))
	if string(change.Selector) == change.What {
		change.Selector = ""
	}
	if clean := redactName(change.Selector); clean != change.Selector {
		change.What = strings.ReplaceAll(change.What, string(change.Selector), string(clean))
		change.Selector = clean
	}
	tx.putJSON(changesBucket, e.key, change)
	return true
}

func copyAlert(tx *Tx, e oldEntry) bool {
	var a alert.Alert
	if json.Unmarshal(e.value, &a) != nil {
		return false
	}
	a.Name = redactName(a.Name)
	// An incident or a digest names other jobs than its own, anywhere in its words.
	for _, words := range []*string{&a.Headline, &a.Action, &a.Withheld} {
		*words = redactName(*words)
	}
	for i, detail := range a.Details {
		a.Details[i] = redactName(detail)
	}
	tx.putJSON(alertsBucket, e.key, a)
	return true
}

// copyWish takes a subscription, a mute or a claim.
func copyWish(tx *Tx, e oldEntry) bool {
	var s alert.Subscription
	var m alert.Mute
	var claim alert.Claim
	err := errors.Join(json.Unmarshal(e.value, &s), json.Unmarshal(e.value, &m), json.Unmarshal(e.value, &claim))
	if err != nil {
		return false
	}
	selector := redactName(s.Selector)
	switch kind := splitKey(e.key)[0]; kind {
	case subscriptionWish:
		s.Selector = selector
		tx.Subscribe(s)
	case muteWish:
		m.Selector = selector
		tx.Mute(m)
	case claimWish:
		claim.Selector = selector
		tx.Claim(claim)
	default:
		return false
	}
	return true
}
