package report

import (
	"cmp"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/rules"
)

// worthNaming is the share of a job's waste below which a part of it, or a fix for it, is a side issue.
const worthNaming = 0.2

// sourceOf returns where a job's waste lies, from the latest run of its most wasteful step, or nil.
func (l *ledger) sourceOf(a *account, name string) *rules.Spare {
	key := l.stepsByWaste(a, name)[0]
	step := a.steps[key]
	if step.successes > 0 {
		return l.mainSpare(l.tx.Job(key.cluster, step.latest))
	}
	// A stream or a server always ends by being killed, and its figures are as good as any.
	job := l.tx.Job(key.cluster, step.latestCutShort)
	if job.State == analyzer.Failed {
		return &rules.Spare{Summary: "That comes from runs that did not succeed", Action: "Fix its failure first"}
	}
	return l.mainSpare(job)
}

// mainSpare returns the largest part of a run's waste that may be freed, or else just the largest.
func (l *ledger) mainSpare(job *analyzer.Job) *rules.Spare {
	price := func(s rules.Spare) float64 { return s.GiBHours*l.Costs.GiBHour + s.CoreHours*l.Costs.CoreHour }
	parts := slices.SortedStableFunc(slices.Values(l.Rules.Spare(job)), func(a, b rules.Spare) int {
		return cmp.Or(
			cmp.Compare(price(b), price(a)),
			cmp.Compare(b.GiBHours, a.GiBHours),
			cmp.Compare(b.CoreHours, a.CoreHours),
		)
	})
	if len(parts) == 0 {
		return nil
	}
	wasted := sumOf(job).Wasted
	first := slices.IndexFunc(parts, func(part rules.Spare) bool {
		isLarge := part.GiBHours > worthNaming*wasted.GiBHours() || part.CoreHours > worthNaming*wasted.CoreHours()
		return isLarge && part.Action != ""
	})
	return &parts[max(first, 0)]
}

// isSideIssue reports whether advice would free little of what a run wasted.
func isSideIssue(job *analyzer.Job, finding analyzer.Finding) bool {
	sum := sumOf(job)
	wastedShare := sum.Wasted.CoreHours() / sum.Known.CoreHours()
	if sum.knowsMemory() {
		wastedShare = sum.Wasted.GiBHours() / sum.Known.GiBHours()
	}
	return freedShare(job, finding) < worthNaming*wastedShare
}

// freedShare is how much of a run's container time advice should free. Executors are held until the run ends.
func freedShare(job *analyzer.Job, finding analyzer.Finding) float64 {
	if held := job.Pool.Held; held > 0 {
		return max(finding.ContainerGain.Seconds()/held.Seconds(), finding.Gain.Seconds()/job.Run().Duration.Seconds())
	}
	var held float64
	for _, stage := range job.Stages() {
		held += job.StageTaskTime(stage).Seconds()
	}
	return finding.ContainerGain.Seconds() / held
}
