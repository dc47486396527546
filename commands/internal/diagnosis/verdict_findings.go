package diagnosis

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// ofWarnings is the verdict on a job with a finding that is worth sending, and the place of the one that it states.
// A wait to start is no part of the run's duration, so it is told beside the reason for that, and never as it.
func (c *Case) ofWarnings() (said string, place int) {
	if len(c.Findings) == 0 || !c.Findings[0].Severity.Pushed() {
		return "", noFinding
	}
	place = slices.IndexFunc(c.Findings, func(finding analyzer.Finding) bool {
		return finding.Severity.Pushed() && !finding.IsAboutWait()
	})
	if place == 0 {
		return c.ofWarning(c.Findings[0]), 0
	}
	over, isLonger := c.overrun()
	wait, _ := c.Job.Wait(c.Now)
	waitBeside := "; before that, it waited " + units.Duration(wait) + " to start"
	switch {
	case place > 0:
		return c.ofWarning(c.Findings[place]) + waitBeside, place
	case isLonger:
		return c.tookLonger(over) + c.allowance(over) + waitBeside, noFinding
	}
	return "started late: " + c.Findings[0].Summary, 0
}

func (c *Case) ofWarning(finding analyzer.Finding) string {
	over, isLonger := c.overrun()
	quarterOfExcess := over.excess / 4
	explainsLittle := isLonger && finding.Gain < quarterOfExcess
	switch {
	case !finding.SavesTime():
		return "needs a look: " + finding.Summary
	case explainsLittle:
		return c.tookLonger(over) + ", and only a little of that is because " + finding.Summary
	case c.isFasterThanUsual():
		return "was faster than usual, and could be faster still: " + finding.Summary
	}
	return "is slow because " + finding.Summary
}

// ofMinorFindings keeps a job from being called healthy above an indicator that is flagged, or above faults that
// cost it much of its time.
func (c *Case) ofMinorFindings() (said string, place int) {
	place = slices.IndexFunc(c.Findings, c.isNotable)
	if place < 0 {
		place = c.largestOfMany()
	}
	if place >= 0 {
		return "has nothing urgent, though " + c.Findings[place].Summary, place
	}
	// An indicator can be flagged with no advice to give, as for a JVM that has only warmed up.
	for _, indicator := range c.Indicators {
		if indicator.Status == analyzer.Flagged {
			return "has nothing urgent, though the " + indicator.ID + " indicator is flagged", noFinding
		}
	}
	return "", noFinding
}

// isNotable reports whether a finding that is too small to be sent still keeps a job from being called healthy.
func (c *Case) isNotable(finding analyzer.Finding) bool {
	_, isIndicator := c.indicator(finding.Rule)
	bestGain := max(finding.Gain, finding.GainHigh)
	if isIndicator || c.mayHalve(bestGain) {
		return true
	}
	switch finding.Rule {
	case moreExecutorsRule:
		return false // nearly any job would end somewhat sooner on a larger cluster
	case driverRule, badNodeRule:
		return true
	case retriesRule:
		return hadSetbacks(c.Job)
	}
	return c.isMuch(finding.Gain)
}

// largestOfMany returns the place of the finding that gains most, if all of them together gain much. Else noFinding.
func (c *Case) largestOfMany() int {
	largest := noFinding
	var ofFaults, ofAll time.Duration
	for place, finding := range c.Findings {
		ofAll += finding.Gain
		if finding.Rule != moreExecutorsRule && finding.Rule != retriesRule {
			ofFaults += finding.Gain
		}
		if largest == noFinding || finding.Gain > c.Findings[largest].Gain {
			largest = place
		}
	}
	if c.isMuch(ofFaults) || c.mayHalve(ofAll) {
		return largest
	}
	return noFinding
}

// mayHalve reports whether a gain is half of the run or more. Unlike isMuch, it counts even a few seconds.
func (c *Case) mayHalve(gain time.Duration) bool {
	duration, known := c.Job.Duration(c.Now)
	if !known {
		duration = workingTime(c.Job)
	}
	return duration > 0 && gain >= duration/2
}

// isMuch reports whether a gain is a quarter of the time that advice can shorten.
func (c *Case) isMuch(gain time.Duration) bool {
	// MapReduce starts a JVM for each task, so a few seconds of its time are chance.
	const leastWithoutGraph = 30 * time.Second
	working := workingTime(c.Job)
	if working <= 0 {
		working, _ = c.Job.Duration(c.Now)
	}
	mayBeChance := len(c.Job.Graph) == 0 && gain < min(leastWithoutGraph, working/2)
	return working > 0 && gain >= working/4 && !mayBeChance
}

// hadSetbacks reports whether more went wrong than the odd failed attempt.
func hadSetbacks(job *analyzer.Job) bool {
	const manyAttempts = 10
	failed := 0
	for _, stage := range job.Stages() {
		if stage.State == analyzer.Failed {
			return true
		}
		failed += stage.FailedAttempts
	}
	return job.Pool.Lost > 0 || failed >= manyAttempts
}

// workingTime runs from a job's first stage to the end of its last. No advice shortens the start-up.
func workingTime(job *analyzer.Job) time.Duration {
	path := job.CriticalPath()
	path = slices.DeleteFunc(path, func(stage analyzer.Stage) bool { return stage.Finish.IsZero() })
	if len(path) == 0 || path[0].Ready.IsZero() {
		return 0
	}
	return path[len(path)-1].Finish.Sub(path[0].Ready)
}
