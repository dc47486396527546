package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
)

var (
	// rulesOnWaste find a reservation that is too large.
	rulesOnWaste = []string{"oversized-containers", "idle-executors"}
	// rulesOnIdling find what keeps most executors waiting for a few tasks, or for the driver.
	rulesOnIdling = []string{"data-skew", slowTaskRule, "too-few-partitions", "driver-time"}
)

const (
	// retriesRule frees container time by mending an error, which is no advice on waste.
	retriesRule = "retries"
	// slowTaskRule, where it has no setting, only points at one task of one run.
	slowTaskRule = "time-skew"
)

// mostWastefulJob returns the name under which a group wasted most, or nothing if it wasted nothing.
func (l *ledger) mostWastefulJob(a *account) string {
	if a.now.Wasted == (explain.Amount{}) {
		return ""
	}
	byName := map[string]Sum{}
	for key, step := range a.steps {
		sum := byName[key.name]
		sum.add(step.sum)
		byName[key.name] = sum
	}
	return slices.MinFunc(slices.Collect(maps.Keys(byName)), func(a, b string) int {
		return cmp.Or(moreWasteful(byName[a], byName[b], l.Costs), cmp.Compare(a, b))
	})
}

// advise gives a group the fix for its most wasteful job. If that frees little, it says where the waste lies.
func (l *ledger) advise(group *Group, a *account) {
	fix, isMain := l.fixFor(a, group.Mostly)
	group.Fix = fix
	switch {
	case fix == nil && l.hasMended(a, group.Mostly):
		group.Source = &rules.Spare{Summary: "Its latest run wasted far less"}
	case !isMain:
		group.Source = l.sourceOf(a, group.Mostly)
	}
}

// stepsByWaste returns the measured steps of one of a group's jobs, the most wasteful first.
func (l *ledger) stepsByWaste(a *account, name string) []stepKey {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(a.steps)), func(key stepKey) bool { return key.name != name })
	slices.SortFunc(keys, func(x, y stepKey) int {
		return cmp.Or(
			moreWasteful(a.steps[x].sum, a.steps[y].sum, l.Costs),
			cmp.Compare(x.cluster, y.cluster),
			cmp.Compare(x.step, y.step),
		)
	})
	return keys
}

// fixFor returns advice on the waste of one of a group's jobs, or nil. It comes from the latest successful run of
// the job's most wasteful step that has any, so what has been mended since is not advised again.
// It is the main fix if it frees a good part of the waste of the step that wasted most.
func (l *ledger) fixFor(a *account, name string) (fix *Fix, isMain bool) {
	const mostSteps = 3
	for place, key := range firstOf(l.stepsByWaste(a, name), mostSteps) {
		step := a.steps[key]
		if step.successes == 0 {
			continue
		}
		job := l.tx.Job(key.cluster, step.latest)
		// With the other jobs of its query or script, advice can have a setting that would hold for them too.
		facts := rules.Facts{Job: job, Others: l.tx.Others(job, l.Now), Now: l.Now, Repeats: step.successes}
		if finding, found := bestOnWaste(job, l.Rules.Diagnose(facts).Findings); found {
			fix = &Fix{Name: name, JobID: job.DisplayID(), Runs: step.successes, Finding: jsonform.FindingOf(finding)}
			return fix, place == 0 && !isSideIssue(job, finding)
		}
	}
	return nil, false
}

// bestOnWaste returns the finding that is likeliest to cut a job's waste: one about the reservation itself, else
// one that frees container time, else one that ends the wait of idle executors.
func bestOnWaste(job *analyzer.Job, findings []analyzer.Finding) (analyzer.Finding, bool) {
	isDirect := func(f analyzer.Finding) bool { return slices.Contains(rulesOnWaste, f.Rule) }
	frees := func(f analyzer.Finding) bool { return f.ContainerGain > 0 && f.Rule != retriesRule && !resizes(job, f) }
	endsIdling := func(f analyzer.Finding) bool {
		isOneRunsMishap := f.Rule == slowTaskRule && len(f.Settings) == 0
		return job.Pool.Held > 0 && slices.Contains(rulesOnIdling, f.Rule) && !isOneRunsMishap
	}
	// What is for the admins, or would hardly touch the waste, is no answer to it.
	findings = slices.DeleteFunc(findings, func(f analyzer.Finding) bool {
		return f.Admin || (!isDirect(f) && isSideIssue(job, f))
	})
	byGain := func(a, b analyzer.Finding) int {
		return cmp.Or(cmp.Compare(a.ContainerGain, b.ContainerGain), cmp.Compare(a.Gain, b.Gain))
	}
	for _, fits := range []func(analyzer.Finding) bool{isDirect, frees, endsIdling} {
		fitting := slices.DeleteFunc(slices.Clone(findings), func(f analyzer.Finding) bool { return !fits(f) })
		if len(fitting) > 0 {
			return slices.MaxFunc(fitting, byGain), true
		}
	}
	return analyzer.Finding{}, false
}

// resizes reports whether advice changes a container. Outside rulesOnWaste it makes one larger, and so adds waste.
func resizes(job *analyzer.Job, finding analyzer.Finding) bool {
	for _, kind := range []analyzer.TaskKind{analyzer.Map, analyzer.Reduce} {
		keys := job.Process(kind)
		if cmp.Or(finding.Settings[keys.Container], finding.Settings[keys.Heap], finding.Settings[keys.Overhead]) != "" {
			return true
		}
	}
	return false
}

// hasMended reports whether a group's job wasted far less in its steps' latest runs than in their average ones.
func (l *ledger) hasMended(a *account, name string) bool {
	const farLess = 0.5
	var latest, usual float64
	for key, step := range a.steps {
		if key.name == name && step.successes > 0 {
			last, _ := sumOf(l.tx.Job(key.cluster, step.latest)).size(l.Costs)
			all, _ := step.sum.size(l.Costs)
			latest += last
			usual += all / float64(step.sum.Runs)
		}
	}
	return latest < farLess*usual
}
