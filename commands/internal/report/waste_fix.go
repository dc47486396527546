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
	rulesOnIdling = []string{"data-skew", "time-skew", "too-few-partitions", "driver-time"}
)

// retriesRule frees container time by mending an error, which is no advice on waste.
const retriesRule = "retries"

// mostWastefulJob returns the name under which a group wasted most, or nothing if it wasted nothing.
func (l *ledger) mostWastefulJob(a *account) string {
	byName := map[string]Sum{}
	for key, step := range a.steps {
		sum := byName[key.name]
		sum.add(step.sum)
		byName[key.name] = sum
	}
	if a.now.Wasted == (explain.Amount{}) {
		return ""
	}
	return slices.MinFunc(slices.Collect(maps.Keys(byName)), func(a, b string) int {
		return cmp.Or(moreWasteful(byName[a], byName[b], l.Costs), cmp.Compare(a, b))
	})
}

// advise gives a group the fix for its most wasteful job, or the reason that there is none.
func (l *ledger) advise(group *Group, a *account) {
	group.Fix = l.fixFor(a, group.Mostly)
	if group.Fix != nil {
		return
	}
	group.noFix = noneFound
	if l.hasMended(a, group.Mostly) {
		group.noFix = mended
	}
}

// fixFor returns advice on the waste of one of a group's jobs, or nil. It comes from the latest successful run of
// the job's most wasteful step that has any, so what has been mended since is not advised again.
func (l *ledger) fixFor(a *account, name string) *Fix {
	const mostSteps = 3
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(a.steps)), func(key stepKey) bool {
		return key.name != name || a.steps[key].successes == 0
	})
	slices.SortFunc(keys, func(x, y stepKey) int {
		return cmp.Or(moreWasteful(a.steps[x].sum, a.steps[y].sum, l.Costs), a.steps[x].latest.Compare(a.steps[y].latest))
	})
	for _, key := range firstOf(keys, mostSteps) {
		job := l.tx.Job(key.cluster, a.steps[key].latest)
		// With the other jobs of its query or script, advice can have a setting that would hold for them too.
		facts := rules.Facts{Job: job, Others: l.tx.Others(job, l.Now), Now: l.Now}
		if finding, found := bestOnWaste(job, l.Rules.Diagnose(facts).Findings); found {
			return &Fix{
				Name:    name,
				JobID:   job.DisplayID(),
				Runs:    a.steps[key].successes,
				Finding: jsonform.FindingOf(finding),
			}
		}
	}
	return nil
}

// bestOnWaste returns the finding that is likeliest to cut a job's waste: one about the reservation itself, else
// one that frees container time, else one that ends the wait of idle executors.
func bestOnWaste(job *analyzer.Job, findings []analyzer.Finding) (analyzer.Finding, bool) {
	isDirect := func(f analyzer.Finding) bool { return slices.Contains(rulesOnWaste, f.Rule) }
	frees := func(f analyzer.Finding) bool { return f.ContainerGain > 0 && f.Rule != retriesRule && !resizes(job, f) }
	endsIdling := func(f analyzer.Finding) bool { return job.Pool.Held > 0 && slices.Contains(rulesOnIdling, f.Rule) }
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
			last, _ := SumOf(l.tx.Job(key.cluster, step.latest)).size(l.Costs)
			all, _ := step.sum.size(l.Costs)
			latest += last
			usual += all / float64(step.sum.Runs)
		}
	}
	return latest < farLess*usual
}
