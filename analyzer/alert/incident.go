package alert

import (
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// An incident is one alert in place of many: jobs that stall or slow down together have a cause outside them.
// This file has its life, from its first job to its end. incident_scope.go says when troubles are an incident,
// and incident_words.go what it says.

// incidentFor returns the incident that takes the candidate's place. It joins an open one, or else begins one if
// enough jobs share the trouble.
func (r *round) incidentFor(c *Candidate) (Alert, bool) {
	if !c.Kind.joinsIncidents() || c.alone {
		return Alert{}, false
	}
	own, ok := r.troubleOf(c.job)
	if !ok {
		return Alert{}, false
	}
	cause, isShared := r.sharedCause(own)
	for _, incident := range openIncidents(r.ledger, c.Cluster) {
		beganWithIt := incident.Scope.includes(own, incident.At)
		causeGoesOn := isShared && cause.isSameCause(*incident.Scope)
		if beganWithIt || causeGoesOn {
			r.tellNewcomers(incident, own.job, r.incidentRecipients([]trouble{own}))
			return incident, true
		}
	}
	if !isShared {
		return Alert{}, false
	}
	return r.beginIncident(c, cause), true
}

// openIncidents returns the cluster's incidents that have not ended.
func openIncidents(ledger Ledger, cluster string) []Alert {
	var open []Alert
	// In order of key, the note on an incident's end comes after the incident. Notes and copies have no scope.
	for _, a := range ledger.Alerts(incidentPrefix(cluster)) {
		if a.Scope != nil {
			open = append(open, a)
			continue
		}
		open = slices.DeleteFunc(open, func(incident Alert) bool { return a.Key == EndedKey(incident.Key) })
	}
	return open
}

func (r *round) beginIncident(first *Candidate, scope Scope) Alert {
	members := r.members(scope)
	incident := Alert{
		Key:     incidentKey(first.job, r.now),
		Kind:    Incident,
		At:      r.now,
		Cluster: first.Cluster,
		JobID:   first.JobID,
		Queue:   scope.Queue,
		To:      r.incidentRecipients(members),
		Topic:   incidentTopic(first.Cluster, scope),
		Scope:   &scope,
	}
	if blamed, ok := r.culpritOf(scope, first); ok {
		incident.Job = blamed.job.ID
		incident.JobID = blamed.job.DisplayID()
		incident.User = blamed.job.User
		incident.Owners = r.Settings.OwnersOf(blamed.job, r.Audience.Claims)
		incident.Details = []string{blamed.sentence}
	}
	wordIncident(&incident, first, members)

	// A node and the whole cluster are the admins' business.
	if scope.Queue == "" {
		incident.To = addOnce(incident.To, r.Settings.Alerts.AdminChannel)
	}
	if len(incident.To) == 0 {
		incident.markUnaddressed()
	}
	earlier, found := r.ledger.LatestAlert(incident.Topic)
	cameBackSoon := found && r.now.Sub(earlier.At) < sameTroubleWindow
	if cameBackSoon && earlier.isSent() {
		incident.Follows = earlier.thread()
	}
	r.save(incident)
	return incident
}

// tellNewcomers sends a copy of an incident to those of a joining job's people who have not heard of it.
func (r *round) tellNewcomers(incident Alert, joining *analyzer.Job, newcomers []Recipient) {
	for _, told := range r.ledger.Alerts(incident.Key) {
		newcomers = without(newcomers, told.To)
	}
	if len(newcomers) == 0 {
		return
	}
	copied := incident
	copied.Key = incidentCopyKey(incident.Key, joining)
	copied.At = r.now
	copied.To = newcomers
	copied.Withheld = ""
	// It is no incident of its own, and the newcomers have no earlier thread.
	copied.Scope = nil
	copied.Topic = ""
	copied.Follows = ""
	r.save(copied)
}

// incidentRecipients returns the jobs' subscribers and their queues' channels.
// Owners are told only where their queue has no channel.
func (r *round) incidentRecipients(members []trouble) []Recipient {
	var to []Recipient
	for _, t := range members {
		silence := r.silenceOf(t.job, r.now)
		if silence.forEveryone != nil || !r.Settings.Covers(t.job) {
			continue
		}
		// Whoever asked for the alerts that an incident replaces hears of the incident.
		people := r.Audience.subscribers(t.job, Incident, Stalled, Slow)
		if channel := r.Settings.QueueChannel(t.job); channel != "" {
			people = append(people, channel)
		} else {
			people = append(people, r.Settings.OwnersOf(t.job, r.Audience.Claims)...)
		}
		to = addOnce(to, without(people, silence.muted)...)
	}
	return to
}

// CloseIncidents says, in its thread, that an incident is over once most of its jobs are out of trouble.
func (d *Decider) CloseIncidents(cluster string, crowd Crowd, ledger Ledger, now time.Time) []Alert {
	open := openIncidents(ledger, cluster)
	if len(open) == 0 {
		return nil
	}
	r := d.newRound(nil, crowd, ledger, now)
	for _, incident := range open {
		if r.isOver(incident) {
			r.endIncident(incident)
		} else {
			r.noteBlocker(incident)
		}
	}
	return r.decided
}

func (r *round) isOver(incident Alert) bool {
	// Its first jobs may be candidates that the crowd does not show as troubled yet.
	if r.now.Equal(incident.At) {
		return false
	}
	left := 0
	for _, t := range r.troubles {
		if r.isStillIn(incident, t) {
			left++
		}
	}
	if left == 0 {
		return true
	}
	const lingeringPercent = 25
	stillFull := incident.Scope.Crowded // a queue is, for as long as one job waits
	manyLinger := reachesPercent(left, incident.Scope.Jobs, lingeringPercent)
	enoughForAnIncident := left >= r.Settings.Alerts.IncidentJobs
	return !stillFull && !manyLinger && !enoughForAnIncident
}

func (r *round) isStillIn(incident Alert, t trouble) bool {
	if incident.Scope.includes(t, incident.At) {
		return true
	}
	// A job that has got room has left a full queue's incident, whatever its trouble is since.
	if incident.Scope.Crowded {
		return false
	}
	// The ledger knows who joined, even when the clock has jumped since.
	joined := func(a Alert) bool { return a.Incident == incident.Key }
	return slices.ContainsFunc(r.ledger.Alerts(jobPrefix(t.job)), joined)
}

// tellingsOf returns an open incident and its copies.
func (r *round) tellingsOf(incident Alert) []Alert {
	isNote := func(a Alert) bool { return strings.HasSuffix(a.Key, behindSuffix) }
	return slices.DeleteFunc(slices.Clone(r.ledger.Alerts(incident.Key)), isNote)
}

// endIncident writes a note under the incident, and under each copy of it.
func (r *round) endIncident(incident Alert) {
	for _, told := range r.tellingsOf(incident) {
		// The incident's own note marks it as ended, so that one is saved even if it goes to nobody.
		if told.Key != incident.Key && len(told.To) == 0 {
			continue
		}
		r.save(r.incidentNote(told, EndedKey(told.Key), incidentOverHeadline(incident, r.now)))
	}
}

// incidentNote returns a note for those who got an incident, or one copy of it.
func (r *round) incidentNote(told Alert, key, headline string) Alert {
	return Alert{
		Key:      key,
		Kind:     Incident,
		At:       r.now,
		Cluster:  told.Cluster,
		Queue:    told.Queue,
		Headline: headline,
		To:       told.To,
		Withheld: told.Withheld,
		Follows:  told.thread(),
	}
}

// hasOutlastedIncident reports whether a stall was put down to an incident that ended a while ago.
// If the job is stalled still, it has a trouble of its own.
func hasOutlastedIncident(stall Alert, ledger Ledger, now time.Time) bool {
	const timeToRecover = 5 * time.Minute
	if stall.Incident == "" {
		return false
	}
	end, isOver := lookUp(ledger, EndedKey(stall.Incident))
	return isOver && now.Sub(end.At).Abs() >= timeToRecover
}
