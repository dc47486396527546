package alert

import (
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// FollowUp says, in the threads of the alerts that were sent about a job, that
// it is moving again or has ended. It saves and returns those notes.
func (d *Decider) FollowUp(o Observation, ledger Ledger, now time.Time) []Alert {
	earlier := ledger.Alerts(jobPrefix(o.Job))
	var notes []Alert
	for _, a := range earlier {
		note, due := d.noteOn(a, o, now)
		if !due || slices.ContainsFunc(earlier, func(saved Alert) bool { return saved.Key == note.Key }) {
			continue
		}
		d.applyMutes(&note, o.Job, now)
		if slices.ContainsFunc(notes, note.isSaidBy) {
			note.withhold("its thread has been told that")
		}
		ledger.SaveAlert(note)
		notes = append(notes, note)
	}
	return notes
}

// isSaidBy reports whether another note gives all of this one's hearers the same news in the same thread.
func (a Alert) isSaidBy(other Alert) bool {
	return a.Follows == other.Follows && a.Headline == other.Headline && len(without(a.To, other.To)) == 0
}

// noteOn returns the note that an alert calls for, given how its job is doing.
func (d *Decider) noteOn(a Alert, o Observation, now time.Time) (Alert, bool) {
	if !a.Kind.isFollowedUp() || !a.isSent() || a.IsNote() {
		return Alert{}, false
	}
	note := Alert{
		Kind:    a.Kind,
		At:      now,
		Cluster: a.Cluster,
		Job:     a.Job,
		JobID:   a.JobID,
		Name:    a.Name,
		User:    a.User,
		Queue:   a.Queue,
		To:      a.To,
		Follows: a.thread(),
	}
	endedSince := a.Live && !o.Job.State.Live()
	// A thread says once how each of its jobs ended, however many alerts it holds.
	isJobsFirst := !strings.HasPrefix(a.Follows, jobPrefix(o.Job))
	switch {
	case endedSince && isJobsFirst:
		note.Key = EndedKey(a.Key)
		note.Headline = a.subject() + " " + howItEnded(o.Job) + "."
	case isMovingAgain(a, o):
		note.Key = movingKey(a.Key)
		note.Headline = a.subject() + " " + howItMoved(a, o.Job) + "."
	default:
		return d.blockerNote(note, a, o)
	}
	return note, true
}

func howItMoved(stall Alert, job *analyzer.Job) string {
	point, _ := parseStallKey(job, stall.Key)
	if point.isWaitToStart() {
		return "has started"
	}
	return "is moving again"
}

func howItEnded(job *analyzer.Job) string {
	var ending string
	switch job.State {
	case analyzer.Succeeded:
		ending = "succeeded"
	case analyzer.Failed:
		ending = "failed"
	case analyzer.Killed:
		ending = "was killed"
	default:
		if job.ID.DAG > 0 {
			return "has ended, and nothing says how"
		}
		return "is gone from the ResourceManager, which does not say how it ended"
	}
	if duration, known := job.Duration(job.Finish); known {
		return ending + " after " + units.Duration(duration)
	}
	return ending
}
