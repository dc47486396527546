package alert

import (
	"fmt"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// This file alone builds and parses keys and topics. Stores hold both, so a form here never changes: after an
// upgrade, a changed key would make an old event look new, and its alert would be sent again.
//
// A key names one event. An event that is found twice gets the same key, and a ledger keeps only the first.
//
//	CLUSTER/JOB/KIND                       slow, long-running, input-changed, failed, missing, overlap or outcome
//	CLUSTER/JOB/creep                      growth over weeks, by the run that showed it
//	CLUSTER/JOB/failed/news                that failure again, once more history has made it news to its owners
//	CLUSTER/JOB/failed/recovered           the note that this run ended a streak of failures
//	CLUSTER/JOB/slow/over/RECIPIENT        the run passed that subscriber's own limit
//	CLUSTER/JOB/suggestion/RULE            one rule's advice
//	CLUSTER/JOB/stalled/MASTER-HIGH        one stall; MASTER is 0 while the job waits to start
//	CLUSTER/JOB/stalled/MASTER-HIGH/alone  that stall again, once it has outlasted its incident
//	CLUSTER/JOB/stalled/MASTER-HIGH/again  that stall again, once the retry of its attempt has hung too
//	CLUSTER/incident/MILLISECONDS-JOB.     an incident, by when it was found and its first job
//	CLUSTER/incident/MILLISECONDS-JOB./JOB its copy for those whom a later job brings in
//	CLUSTER/blind/SERVER/SECONDS           the watcher has had no answer from a server since then
//	CLUSTER/unlisted/SERVER/SECONDS        a server has refused to list some finished jobs since then
//	CLUSTER/late/2006-01-02T15:04/"JOBS"   one day's deadline, by the clock on the wall, for a selector in lower case
//	KEY/failed, KEY/absent                 the note that a deadline has passed with a step failed, or not started
//	KEY/stopped                            the note that a step has failed since the warning, before the deadline
//	/damage/NANOSECONDS                    the outbox set damaged alerts aside then
//	/digest/CHANNEL/2006-01-02T15:04:05    the weekly report that was due then, by the clock on the wall
//	KEY/moving                             the note that a stall is over
//	KEY/behind                             the note that a waiting job, or a full queue, is behind a job that has stalled
//	KEY/ended                              the note that a job, an incident or a server's trouble has ended
//
// CLUSTER is the configured name. It may hold slashes, and it is empty for an imported run that names none.
// JOB is the id in its job_ form, whatever the engine, or a Tez query's dag_ id; for missing it is the latest run's.
// MASTER is the application master's attempt, and HIGH the most bytes that the job had moved. Times count from 1970.
//
// A ledger finds keys by prefix, so all that is about one job, or one incident, starts alike. The full stop keeps
// an incident's key from being the start of another's.
//
// A topic names news that several events can share. Within a time, a second alert on a topic is a repeat.
//
//	CLUSTER/KIND/SCRIPT/RUNID     the jobs of one scheduled run; without a run id there is no topic
//	CLUSTER/KIND/SCRIPT/          all of a script's runs: slow, long-running, failed, missing and creep
//	CLUSTER/slow/SCRIPT/RUNID/over/RECIPIENT
//	CLUSTER/suggestion/NAME/RULE
//	CLUSTER/outcome/SCRIPT/RULE
//	CLUSTER/incident/HOST/QUEUE   either or both may be empty
//	CLUSTER/incident//error:HASH  jobs that failed with one root error
//
// NAME is the normalized name, and SCRIPT is that name without a Hive stage or a launcher's mark.

// BlindKey names the silence of one of a cluster's servers.
func BlindKey(cluster, server string, since time.Time) string {
	return fmt.Sprintf("%s/%s/%s/%d", cluster, Blind, server, since.Unix())
}

// UnlistedKey names a server's refusal to list some of a cluster's finished jobs.
func UnlistedKey(cluster, server string, since time.Time) string {
	return fmt.Sprintf("%s/unlisted/%s/%d", cluster, server, since.Unix())
}

// DamageKey names a finding of damaged alerts in the store.
func DamageKey(found time.Time) string {
	return fmt.Sprintf("/damage/%d", found.UnixNano())
}

// DigestKey names a channel's weekly report. It holds the time on the wall, in due's zone, so that the hour which
// autumn repeats sends no second report.
func DigestKey(channel Recipient, due time.Time) string {
	return fmt.Sprintf("/%s/%s/%s", Digest, channel, due.Format("2006-01-02T15:04:05"))
}

// lateKey quotes the selector, so that one turn's key is never the start of another's.
func lateKey(turn Turn) string {
	day := turn.Due.Format(time.DateOnly)
	return fmt.Sprintf("%s/%s/%sT%s/%q", turn.Cluster, Late, day, turn.By, turn.Selector.folded())
}

// lateNoteKey names the note on how a turn has ended. For lateEnded it is the same as EndedKey.
func lateNoteKey(key, ending string) string { return key + "/" + ending }

// EndedKey names the note that what an alert reported has ended.
func EndedKey(key string) string { return key + "/ended" }

func movingKey(stallKey string) string { return stallKey + "/moving" }

const behindSuffix = "/behind"

func behindKey(key string) string { return key + behindSuffix }

func aloneKey(stallKey string) string { return stallKey + "/alone" }

const stuckAgainSuffix = "/again"

func newsKey(failedKey string) string { return failedKey + "/news" }

func recoveredKey(job *analyzer.Job) string { return jobKey(job, Failed) + "/recovered" }

// overLimitOf makes a slow run's key, or its topic, that of one subscriber's own limit.
func overLimitOf(subscriber Recipient, slow string) string {
	return slow + "/over/" + string(subscriber)
}

// jobPrefix starts every key that is about the job.
func jobPrefix(job *analyzer.Job) string { return job.Cluster + "/" + job.ID.String() + "/" }

// jobKey names an event that a job has at most once. For the other kinds, it is the start of their keys.
func jobKey(job *analyzer.Job, kind Kind) string { return jobPrefix(job) + string(kind) }

func suggestionKey(job *analyzer.Job, rule string) string {
	return jobKey(job, Suggestion) + "/" + rule
}

// stallPoint is where a job stopped, which tells one of its stalls from the next. It holds no time, since clocks jump.
type stallPoint struct {
	master int
	high   int64
}

const stallPointForm = "%d-%d"

func stallPointOf(progress analyzer.Progress) stallPoint {
	return stallPoint{master: progress.AMAttempt, high: progress.High}
}

// isWaitToStart reports whether the job had no application master.
func (p stallPoint) isWaitToStart() bool { return p.master == 0 }

func stallKey(job *analyzer.Job, point stallPoint) string {
	return jobKey(job, Stalled) + "/" + fmt.Sprintf(stallPointForm, point.master, point.high)
}

// parseStallKey reads the key of one of the job's stalls, or of a note on one. It reports false for any other key.
func parseStallKey(job *analyzer.Job, key string) (stallPoint, bool) {
	rest, isStall := strings.CutPrefix(key, jobKey(job, Stalled)+"/")
	if !isStall {
		return stallPoint{}, false
	}
	var point stallPoint
	_, err := fmt.Sscanf(rest, stallPointForm, &point.master, &point.high)
	return point, err == nil
}

// incidentPrefix starts the keys of all of a cluster's incidents, their copies and their notes.
func incidentPrefix(cluster string) string { return cluster + "/" + string(Incident) + "/" }

func incidentKey(first *analyzer.Job, found time.Time) string {
	return fmt.Sprintf("%s%d-%s.", incidentPrefix(first.Cluster), found.UnixMilli(), first.ID)
}

func incidentCopyKey(incidentKey string, joining *analyzer.Job) string {
	return incidentKey + "/" + joining.ID.String()
}

// subject is what a key is about: one job, a cluster's incidents, or its silent servers.
// The zero value stands for all other keys.
type subject struct {
	cluster string
	name    string // a job's id, "incident" or "blind"
}

// parseSubject reads a key, or a prefix that goes on to the slash after its subject. Both give the same answer.
// Since a cluster's name may hold slashes, the subject is the first part after it that has a subject's form.
func parseSubject(key string) subject {
	start := 0
	for part := range strings.SplitAfterSeq(key, "/") {
		name, isWhole := strings.CutSuffix(part, "/")
		if start > 0 && isWhole && isSubjectName(name) {
			return subject{cluster: key[:start-len("/")], name: name}
		}
		start += len(part)
	}
	return subject{}
}

func isSubjectName(name string) bool {
	isRun := strings.HasPrefix(name, "job_") || strings.HasPrefix(name, "dag_")
	return isRun || name == string(Incident) || name == string(Blind)
}

// maxRunIDBytes bounds a run id, which is the job's own text, in an alert and in a topic.
const maxRunIDBytes = 200

func topic(cluster string, kind Kind, name, detail string) string {
	return cluster + "/" + string(kind) + "/" + name + "/" + detail
}

// runTopic is shared by the jobs of one scheduled run. A job without a run id has none.
func runTopic(job *analyzer.Job, kind Kind) string {
	if job.Labels.RunID == "" {
		return ""
	}
	return topic(job.Cluster, kind, job.Series.Script(), plaintext.Shorten(job.Labels.RunID, maxRunIDBytes))
}

// scriptTopic is shared by all of a script's runs.
func scriptTopic(job *analyzer.Job, kind Kind) string {
	return topic(job.Cluster, kind, job.Series.Script(), "")
}

// suggestionTopic keeps a script's stages apart, since each is tuned by itself.
func suggestionTopic(job *analyzer.Job, rule string) string {
	return topic(job.Cluster, Suggestion, job.Series.Name, rule)
}

func outcomeTopic(job *analyzer.Job, rule string) string {
	return topic(job.Cluster, Outcome, job.Series.Script(), rule)
}

func incidentTopic(cluster string, scope Scope) string {
	return topic(cluster, Incident, scope.Host, scope.Queue)
}

func sharedFailureTopic(cluster, signature string) string {
	return topic(cluster, Incident, "", "error:"+signature)
}
