package alert

import (
	"iter"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
)

// Replay takes finished runs through a Decider in the order in which they ended.
// Each decision sees only runs that had ended by then. Nothing is sent or stored.
type Replay struct {
	Decider *Decider
	// History returns the runs that ended before a job. It is asked once for each step of a name.
	History func(*analyzer.Job) []analyzer.Run
	// Runs yields all the runs under a name, newest first. Their times show what was live at a moment.
	Runs func(name string) iter.Seq[analyzer.Run]

	ledger      Notebook
	steps       map[stepID]*step
	stepsByName map[string][]*step
	crowds      map[string]Crowd // by cluster: the runs that ended lately, which stand in for those that were live
}

// stepID tells apart the steps that have histories of their own.
type stepID struct {
	cluster string
	name    string
	step    string
}

// step is what a replay has seen of one step of a name.
type step struct {
	latest  *analyzer.Job
	history runStack
}

// Next replays one run, and returns the decisions that it brings.
func (r *Replay) Next(job *analyzer.Job) []Alert {
	if r.steps == nil {
		r.steps = map[stepID]*step{}
		r.stepsByName = map[string][]*step{}
		r.crowds = map[string]Crowd{}
	}
	own := r.stepOf(job)
	candidates := r.candidates(job, own)
	reviewed := r.Decider.Review(Observation{Job: job, History: own.history.runs()}, &r.ledger, job.Finish)
	own.latest = job
	r.addToHistories(job)
	r.addToCrowd(job, candidates)
	if len(candidates) == 0 {
		return reviewed
	}
	crowd := r.ranBeside(job)
	r.Decider.CloseIncidents(job.Cluster, crowd, &r.ledger, job.Finish)
	return append(r.Decider.Decide(candidates, crowd, &r.ledger, job.Finish), reviewed...)
}

func (r *Replay) stepOf(job *analyzer.Job) *step {
	id := stepID{cluster: job.Cluster, name: job.Series.Name, step: job.Labels.Step}
	if known, ok := r.steps[id]; ok {
		return known
	}
	added := &step{history: runStack{slots: r.History(job)}}
	r.steps[id] = added
	r.stepsByName[id.name] = append(r.stepsByName[id.name], added)
	return added
}

// candidates returns what the watcher would have found, from the end of the step's previous run to the end of this.
func (r *Replay) candidates(job *analyzer.Job, own *step) []Candidate {
	now := job.Finish
	history := own.history.runs()
	// A run that ended at the same moment was not known yet.
	for len(history) > 0 && !history[0].Finish.Before(now) {
		history = history[1:]
	}
	found := r.Decider.Detect(Observation{Job: job, History: history}, now)
	previous := own.latest
	if previous == nil {
		return found
	}
	found = append(found, r.missedTurn(previous, history, job.Run().Submit)...)
	if job.Start.Before(previous.Finish) {
		found = append(found, Overlapping([]*analyzer.Job{previous, job}, now)...)
	}
	return found
}

// missedTurn returns the alert that was due between the previous run and the next one's submission, if any.
func (r *Replay) missedTurn(previous *analyzer.Job, history []analyzer.Run, nextSubmit time.Time) []Candidate {
	if len(history) < 2 {
		return nil
	}
	// Finding a schedule is costly, and a gap that is no longer than the one before it cannot be a missed turn.
	gap := nextSubmit.Sub(history[0].Submit)
	gapBefore := history[0].Submit.Sub(history[1].Submit)
	if gap <= gapBefore {
		return nil
	}
	missing := Overdue(previous, history, nextSubmit)
	return slices.DeleteFunc(missing, func(c Candidate) bool { return r.wasLive(c.Name, c.At) })
}

// wasLive reports whether any run under a name had been submitted, and had not ended, at a time.
func (r *Replay) wasLive(name string, at time.Time) bool {
	for run := range r.Runs(name) {
		if run.Finish.Before(at) {
			return false
		}
		if run.Submit.Before(at) {
			return true
		}
	}
	return false
}

// addToHistories adds the run to its step's history. An imported run that knows no step or cluster is history for
// all of them.
func (r *Replay) addToHistories(job *analyzer.Job) {
	run := job.Run()
	for _, other := range r.stepsByName[job.Series.Name] {
		sameStep := run.Step == "" || run.Step == other.latest.Labels.Step
		if sameStep && analyzer.SameCluster(run.Cluster, other.latest.Cluster) {
			other.history.push(run)
		}
	}
}

func (r *Replay) addToCrowd(job *analyzer.Job, candidates []Candidate) {
	// A slow run ends long after the healthy ones that started with it, so those are remembered for hours.
	const memory = 6 * time.Hour
	crowd := r.crowds[job.Cluster]
	for len(crowd) > 0 && job.Finish.Sub(crowd[0].Job.Finish) > memory {
		crowd = crowd[1:]
	}
	member := Member{Job: job}
	if slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Kind == Slow }) {
		member.SlowAt = job.Finish
	}
	r.crowds[job.Cluster] = append(crowd, member)
}

// ranBeside returns the runs that ended while the job ran, and the job itself.
func (r *Replay) ranBeside(job *analyzer.Job) Crowd {
	endedBeforeItBegan := func(m Member) bool { return m.Job.Finish.Before(job.Start) }
	return slices.DeleteFunc(slices.Clone(r.crowds[job.Cluster]), endedBeforeItBegan)
}

// runStack holds a history, newest first. It keeps free slots in front, so that a new run seldom moves the others.
type runStack struct {
	slots []analyzer.Run
	free  int // how many slots at the front hold no run
}

func (s *runStack) runs() []analyzer.Run { return s.slots[s.free:] }

func (s *runStack) push(run analyzer.Run) {
	if s.free == 0 {
		s.makeRoom()
	}
	s.free--
	s.slots[s.free] = run
}

// makeRoom moves the runs behind as many free slots, and drops those that are too old for a baseline.
func (s *runStack) makeRoom() {
	const (
		mostKept   = 2 * baseline.Window // a window counts only successes
		fewestFree = 4
	)
	kept := s.slots[:min(len(s.slots), mostKept)]
	s.free = max(len(kept), fewestFree)
	s.slots = make([]analyzer.Run, s.free+len(kept))
	copy(s.slots[s.free:], kept)
}
