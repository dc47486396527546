package deadline

import (
	"math"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	// Where no earlier run shows how a job's time divides, its maps take between these shares of it.
	leastMapShare = 0.3
	mostMapShare  = 0.9

	// Below this share of its work, a job's pace says nothing yet.
	leastDone = 0.02
	// The rest of a run goes at its pace so far, give or take paceError. Its start-up, and a figure for progress that
	// is off by progressError, count for most while little is done.
	paceError     = 0.3
	progressError = 0.01
	startUp       = 15 * time.Second
)

// pace is the duration that a running job's progress points to.
type pace struct {
	shortest, longest time.Duration // the same if it is known how the job's time divides
	logError          float64
}

// paceOf reports false for a job whose progress does not follow its work, or that has done too little.
// Usual is an earlier run in full, or nil.
func paceOf(job, usual *analyzer.Job, worked time.Duration) (pace, bool) {
	if !job.Profile().Progress.FollowsWork || worked <= 0 {
		return pace{}, false
	}
	maps, reduces := phasesDone(job)
	doneIf := func(mapShare float64) float64 { return maps*mapShare + reduces*(1-mapShare) }
	least := doneIf(leastMapShare)
	most := doneIf(mostMapShare)
	if share, known := mapShareOf(job, usual); known {
		least = doneIf(share)
		most = least
	}
	if most < leastDone {
		return pace{}, false
	}
	ofTheRest := math.Hypot(paceError, startUp.Seconds()/worked.Seconds()) * (1 - most)
	return pace{
		shortest: time.Duration(float64(worked) / most),
		longest:  time.Duration(float64(worked) / least),
		logError: math.Hypot(ofTheRest, progressError/most),
	}, true
}

// phasesDone reads the ResourceManager's progress, which gives the maps and the reducers a half each, however long
// they take.
func phasesDone(job *analyzer.Job) (maps, reduces float64) {
	scale := job.Profile().Progress
	done := min(max(job.Live.Progress-scale.SetUp, 0)/scale.Tasks, 1)
	if hasNoReducers(job) {
		return done, 0
	}
	return min(2*done, 1), max(2*done-1, 0)
}

func hasNoReducers(job *analyzer.Job) bool { return job.Reduces.Counted && job.Reduces.Total == 0 }

// mapShareOf returns the share of a job's time that passes before its last map ends.
func mapShareOf(job, usual *analyzer.Job) (float64, bool) {
	if hasNoReducers(job) {
		return 1, true
	}
	if usual == nil || hasNoReducers(usual) {
		return 0, false
	}
	whole, _ := usual.Duration(usual.Finish)
	ofMaps := usual.Maps.Finish.Sub(usual.Start)
	if ofMaps <= 0 || ofMaps > whole {
		return 0, false
	}
	return float64(ofMaps) / float64(whole), true
}

// correct returns a belief with the pace taken into account. A range that holds the prediction adds nothing to it.
func (p pace) correct(b belief, predicted time.Duration) belief {
	if p.shortest < predicted && predicted < p.longest {
		return b
	}
	return b.given(logSeconds(min(max(predicted, p.shortest), p.longest)), p.logError)
}

// alone returns the time that a job with no earlier run will take. It is sure only of the shortest.
func (p pace) alone(worked time.Duration) span {
	shortest := belief{{weight: 1, mean: logSeconds(p.shortest), spread: p.logError}}
	likely := time.Duration(math.Sqrt(float64(p.shortest) * float64(p.longest)))
	return span{likely: likely, margin: max(likely-shortest.outlasts(warningChance, worked), 0)}
}
