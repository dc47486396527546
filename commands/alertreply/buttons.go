package alertreply

import (
	"cmp"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/internal/buttons"
	"github.com/hjob-project/hjob/commands/reply"
)

// choices are the buttons that an alert may have.
type choices struct {
	log       reply.Button
	topJobs   reply.Button
	whySlower reply.Button
	details   reply.Button
	history   reply.Button
	muteDay   reply.Button
	muteWeek  reply.Button
	notUseful reply.Button
}

func choicesFor(a alert.Alert) choices {
	return choices{
		log:       buttons.Log(a.JobID),
		topJobs:   buttons.TopJobs(a.Cluster, a.Queue),
		whySlower: buttons.WhySlower(a.JobID),
		details:   buttons.Details(a.JobID),
		history:   buttons.History(cmp.Or(a.JobID, a.Name)),
		muteDay:   buttons.MuteDay(a.Name),
		muteWeek:  buttons.MuteWeek(a.Name),
		notUseful: buttons.NotUseful(cmp.Or(a.Rule, string(a.Kind)), cmp.Or(a.JobID, a.Name)),
	}
}

// mattering returns what the reader of an alert is likeliest to want, best first.
func (c choices) mattering(a alert.Alert) []reply.Button {
	// A day's quiet is no use against a job that fails every night.
	if a.Streak != nil && a.Streak.Runs > 1 {
		return []reply.Button{c.log, c.details, c.muteWeek}
	}
	if a.IsNote() {
		return []reply.Button{c.log, c.details, c.muteDay}
	}
	switch a.Kind {
	case alert.Failed, alert.Stalled:
		return []reply.Button{c.log, c.topJobs, c.details, c.muteDay}
	case alert.Slow:
		return []reply.Button{c.whySlower, c.details, c.muteDay}
	case alert.Late:
		return []reply.Button{c.log, c.topJobs, c.whySlower, c.details, c.history, c.muteDay}
	case alert.LongRunning:
		return []reply.Button{c.details, c.history, c.muteWeek}
	case alert.InputChanged, alert.Missing:
		return []reply.Button{c.history, c.details, c.muteDay}
	case alert.Creep, alert.Outcome:
		return []reply.Button{c.history, c.details}
	case alert.Suggestion:
		return []reply.Button{c.details, c.notUseful}
	case alert.Incident:
		return []reply.Button{c.log, c.topJobs, c.details}
	}
	return []reply.Button{c.details, c.history, c.muteDay}
}

func (m Message) buttonsFor(a alert.Alert) []reply.Button {
	// Most notes are good news, and the alert that heads their thread has the buttons.
	needsNothing := a.IsNote() && !m.hasFailed(a)
	if needsNothing || a.Kind == alert.Blind || a.Kind == alert.Digest {
		return nil
	}
	c := choicesFor(a)
	hasJob := !a.Job.IsZero()
	hasName := a.Name != ""
	isCrowding := a.Kind == alert.Incident && !a.IsOfFailure()
	isLateAndRunning := a.Kind == alert.Late && a.Live && !m.waitsForRoom(a)
	isSlow := (a.Kind == alert.Slow || isLateAndRunning) && !m.hasFailed(a)

	var offer buttons.Offer
	offer.Add(m.hasLog(a), c.log)
	offer.Add(isCrowding || m.waitsForRoom(a), c.topJobs)
	offer.Add(isSlow, c.whySlower)
	// The job of a missing run is the run before, whose diagnosis says nothing about it.
	offer.Add(hasJob && a.Kind != alert.Missing, c.details)
	offer.Add(hasName, c.history)
	offer.Add(hasName && !m.To.IsUser(), buttons.Subscribe(a.Name))
	offer.Add(hasName, c.muteDay, c.muteWeek)
	if cluster := m.Clusters.Named(a.Cluster); cluster != nil && hasJob {
		offer = append(offer, buttons.OpenInHadoop(cluster.Link(&analyzer.Job{ID: a.Job})))
	}
	offer = append(offer, c.notUseful)
	return offer.Showing(c.mattering(a)...)
}

// detailsOfEachName is a choice between jobs, so none of it goes in a menu.
func detailsOfEachName(alerts []alert.Alert) []reply.Button {
	var all []reply.Button
	seen := map[string]bool{}
	for _, a := range alerts {
		if !seen[a.Name] {
			all = append(all, buttons.NamedDetails(a.Name, a.JobID))
		}
		seen[a.Name] = true
	}
	return all
}
