package watch

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/deadline"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/store"
)

// sighting is the runs that a deadline needs and the store lacks, and what may be hidden from this pass.
// Its times are by the cluster's clock.
type sighting struct {
	now   time.Time
	names analyzer.Naming

	live       []deadline.Live
	unrecorded []*analyzer.Job // they have ended
	// Settings, once they are read, can give a job another name.
	undescribed map[analyzer.JobID]bool
	soonRead    []*analyzer.Job         // live or unrecorded, and not for long, so that a warning can wait for them
	unlisted    map[analyzer.JobID]bool // live at an earlier pass, and in no list since
	seesAll     bool                    // every run that has ended lately has been listed
}

// sighting needs mu.
func (p *pass) sighting(s session) sighting {
	seen := sighting{
		now:         p.now().Add(p.skew),
		names:       p.Site.Names,
		undescribed: map[analyzer.JobID]bool{},
		unlisted:    map[analyzer.JobID]bool{},
		seesAll:     !slices.ContainsFunc(p.sources(), (*source).isDown) && !p.lacksNews(),
	}
	for id, t := range p.live {
		job := t.asObserved(*t.Job)
		job.Submit = t.Job.Submit
		job.Start = t.Job.Start
		isStalled := t.isRunning() && !p.resumed && t.Progress.Quiet() >= p.stallLimit()
		seen.live = append(seen.live, deadline.Live{
			Job:      job,
			Progress: t.Progress,
			Stalled:  isStalled,
			Stood:    t.Stood,
			Hold:     t.Hold,
		})
		seen.unlisted[id] = t.listed.Before(p.began) || !job.State.Live()
		seen.undescribed[id] = t.awaitsDescription()
		isReadable := t.isRunning() && t.describeTried.IsZero() && !t.lastSampleFailed()
		if t.awaitsDescription() && isReadable {
			seen.soonRead = append(seen.soonRead, job)
		}
	}
	slices.SortFunc(seen.live, func(a, b deadline.Live) int { return a.Job.ID.Compare(b.Job.ID) })
	// A job that was imported without its cluster may turn out to run on another.
	for _, other := range p.Site.Clusters.Names() {
		if other == p.cluster.Name() {
			continue
		}
		for _, watched := range s.AllWatched(other) {
			seen.live = append(seen.live, deadline.Live{Job: watched.Job})
		}
	}
	for _, pending := range s.Backlog(p.cluster.Name()) {
		job := pending.Job
		if seen.now.Sub(job.Finish) > followedFor+units.Day {
			break
		}
		if !s.Has(job.Cluster, job.ID) {
			p.Site.Names.Identify(job)
			seen.unrecorded = append(seen.unrecorded, job)
			if !p.wasSeenLive(pending) {
				seen.soonRead = append(seen.soonRead, job)
			}
		}
	}
	return seen
}

// wasSeenLive reports whether a finished job ran through enough passes for its settings to have been read.
func (p *pass) wasSeenLive(pending store.Pending) bool {
	fewPasses := 3 * p.interval
	duration, _ := pending.Job.Duration(pending.Job.Finish)
	listedAfter := pending.Seen.Add(p.skew).Sub(pending.Job.Finish)
	return !p.resumed && duration > fewPasses && listedAfter < fewPasses
}

// addTo gives some stored jobs the runs that a selector picks.
func (s sighting) addTo(jobs []deadline.Job, selector alert.Selector) []deadline.Job {
	places := map[string]int{}
	for i, job := range jobs {
		places[job.Latest.Series.Name] = i
	}
	// A name's runs stay together, even when one is in another queue, say, than the selector names.
	entryOf := func(job *analyzer.Job) *deadline.Job {
		if i, known := places[job.Series.Name]; known {
			return &jobs[i]
		}
		if !selector.Matches(job) {
			return nil
		}
		places[job.Series.Name] = len(jobs)
		jobs = append(jobs, deadline.Job{Latest: job})
		return &jobs[len(jobs)-1]
	}
	for _, live := range s.live {
		if entry := entryOf(live.Job); entry != nil {
			entry.Live = append(entry.Live, live)
		} else if i := s.soleLookalike(jobs, live.Job); i >= 0 {
			named := *live.Job
			named.Series = jobs[i].Latest.Series
			live.Job = &named
			jobs[i].Live = append(jobs[i].Live, live)
		}
	}
	for _, job := range s.unrecorded {
		if entry := entryOf(job); entry != nil {
			entry.Runs = slices.Insert(entry.Runs, 0, job.Run())
		}
	}
	return jobs
}

// soleLookalike returns the place of the only job whose latest run was submitted as a live one was, or -1.
// A name that is given in a job's settings cannot be read until its master answers.
func (s sighting) soleLookalike(jobs []deadline.Job, live *analyzer.Job) int {
	if !s.undescribed[live.ID] {
		return -1
	}
	looksAlike := func(job deadline.Job) bool {
		return mayBeRenamedTo(live, job.Latest) && s.names.Normalize(job.Latest.Name) == live.Series.Name
	}
	i := slices.IndexFunc(jobs, looksAlike)
	if i >= 0 && slices.ContainsFunc(jobs[i+1:], looksAlike) {
		return -1
	}
	return i
}

// mayBeRenamedTo reports whether a job that has not been read may turn out to be a run of a known one.
func mayBeRenamedTo(unread, known *analyzer.Job) bool {
	sameUser := unread.User == known.User || known.User == ""
	// An imported run does not show where its name came from.
	namedInSettings := known.Labels.Name != "" || known.Labels.SchedulerName != "" || len(known.Settings) == 0
	return sameUser && unread.Labels.Name == "" && (unread.NameCut || namedInSettings)
}

// confirms reports whether hjob has seen enough to stand by an outlook. That a step has not started, or has not been
// tried again, is sure only if no run can be hidden.
func (s sighting) confirms(o deadline.Outlook) bool {
	h := o.Holder
	if h.Live != nil {
		return !s.unlisted[h.Live.Job.ID]
	}
	isIdle := h.Reason == deadline.NotStarted || h.Reason == deadline.Failed
	if !isIdle {
		return true
	}
	for _, job := range s.soonRead {
		duration, _ := job.Duration(s.now)
		couldDoIt := job.State.Live() || duration >= h.Usual/4
		isInTurn := job.Submit.After(o.Due.Add(-units.Day))
		isTheFailure := h.Run != nil && h.Run.ID == job.ID
		if couldDoIt && isInTurn && !isTheFailure && mayBeRenamedTo(job, h.Latest) {
			return false
		}
	}
	return s.seesAll
}
