package alert

import (
	"cmp"
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// When several people's jobs fail with one error, that is said once, as an incident. Unlike the others it has no
// scope and no end, since its jobs are over. Owners hear of it even where their queue has a channel: they must run
// their jobs again.

// sharedFailureFor returns the incident that takes the place of a failure which other jobs share.
func (r *round) sharedFailureFor(c *Candidate) (Alert, bool) {
	if !c.record.mayBeShared || len(c.failure.Alike) == 0 {
		return Alert{}, false
	}
	topic := sharedFailureTopic(c.Cluster, c.failure.Signature)
	incident, found := r.ledger.LatestAlert(topic)
	if found && c.apartFrom(incident) < sameTroubleWindow {
		// The copy is about the newcomers' own job, whose error they may see.
		incident.Job = c.Job
		incident.JobID = c.JobID
		r.tellNewcomers(incident, c.job, r.toldOfFailure(c))
		return incident, true
	}
	incident = r.sharedFailure(c)
	incident.Topic = topic
	r.save(incident)
	return incident, true
}

// toldOfFailure returns those who would have heard of the failure by itself, and those who asked for incidents.
func (r *round) toldOfFailure(c *Candidate) []Recipient {
	silence := r.silenceOf(c.job, r.now)
	if silence.forEveryone != nil {
		return nil
	}
	to := addOnce(nil, r.Settings.QueueChannel(c.job))
	to = addOnce(to, r.Audience.subscribers(c.job, Incident)...)
	if c.record.isNews() {
		to = addOnce(to, c.To...)
	}
	return without(to, silence.muted)
}

func (r *round) sharedFailure(c *Candidate) Alert {
	jobs := append([]*analyzer.Job{c.job}, c.failure.Alike...)
	incident := Alert{
		Key:     incidentKey(c.job, r.now),
		Kind:    Incident,
		At:      r.now,
		Cluster: c.Cluster,
		Job:     c.Job,
		JobID:   c.JobID,
		Fault:   c.Fault,
		Headline: fmt.Sprintf("%s of several users failed with the same error on %s.",
			units.Plural(len(jobs), "job"), cmp.Or(c.Cluster, "the cluster")),
		Details: []string{
			fmt.Sprintf("For example %s (%s) failed because %s.", c.Name, c.JobID, c.failure.Summary),
			affectedJobs(jobs),
		},
		Action: "Most likely nothing in these jobs needs changing. " + c.failure.Action + ".",
		To:     addOnce(r.toldOfFailure(c), r.Settings.Alerts.AdminChannel),
	}
	// The first to fail were told before there was a pattern, perhaps to change their jobs.
	for _, earlier := range c.failure.Alike {
		if told, found := lookUp(r.ledger, jobKey(earlier, Failed)); found {
			incident.To = addOnce(incident.To, told.To...)
		}
	}
	if len(incident.To) == 0 {
		incident.markUnaddressed()
	}
	return incident
}
