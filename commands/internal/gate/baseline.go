package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/units"
)

// regressionRule is the rule of the finding that a run is slower than its baseline.
const regressionRule = "slower-than-baseline"

// Tolerance is how much longer than its baseline a run may take: the larger of a share of that, and a time.
type Tolerance struct {
	Share float64
	Time  time.Duration
}

// DefaultTolerance has a time too, because starting containers can double a very short run.
var DefaultTolerance = Tolerance{Share: 0.5, Time: 30 * time.Second}

// ParseTolerance reads "20%", "2m", or both with a comma between them.
func ParseTolerance(typed string) (tolerance Tolerance, ok bool) {
	for part := range strings.SplitSeq(typed, ",") {
		number, isShare := strings.CutSuffix(strings.TrimSpace(part), "%")
		if isShare {
			percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
			ok = err == nil && percent >= 0 && !math.IsInf(percent, 0)
			tolerance.Share = percent / 100
		} else {
			span, err := units.ParseSpan(number)
			ok = err == nil
			tolerance.Time = span
		}
		if !ok {
			return Tolerance{}, false
		}
	}
	return tolerance, true
}

// Regression returns the finding that a run is slower than its baseline, if it is. More input is no excuse:
// reading more of the same data, as when a filter is lost, is the commonest regression.
func (t Tolerance) Regression(job, baseline *analyzer.Job, now time.Time) (analyzer.Finding, bool) {
	took, _ := job.Duration(now)
	usual := baseline.Run().Duration
	allowed := max(t.Share*float64(usual), float64(t.Time))
	if EndedBadly(job) || float64(took-usual) <= allowed {
		return analyzer.Finding{}, false
	}
	evidence := fmt.Sprintf("%s, against %s; up to %s passes",
		units.Duration(took), units.Duration(usual), units.Duration(usual+time.Duration(allowed)))
	if cause := mainCause(job, baseline, now); cause != "" {
		evidence += ". That is mainly because " + cause
	}
	return analyzer.Finding{
		Rule:     regressionRule,
		Severity: analyzer.Warning,
		Summary:  fmt.Sprintf("it took %s as long as its baseline", units.Times(float64(took)/float64(usual))),
		Action:   "To see where the time went, give this run and its baseline to hjob compare",
		Evidence: evidence + ".",
	}, true
}

// mainCause passes over the wait for the queue, which is no part of a run's duration.
func mainCause(job, baseline *analyzer.Job, now time.Time) string {
	comparison, _ := explain.Compare(job, baseline, now)
	parts := slices.DeleteFunc(comparison.Parts, func(part explain.Part) bool { return part.Reason == "queue-wait" })
	if len(parts) == 0 {
		return ""
	}
	largest := slices.MaxFunc(parts, func(a, b explain.Part) int { return cmp.Compare(a.Time, b.Time) })
	if largest.Time <= 0 || largest.Reason == "unexplained" {
		return ""
	}
	return largest.Detail
}

// CanBeBaseline reports whether a run did all its work, in a time that is known.
func CanBeBaseline(job *analyzer.Job) bool {
	return !EndedBadly(job) && !job.State.Live() && job.Run().Duration > 0
}

// Pair gives each run the baseline that it is compared with. A run for which none fits is left out.
//
// A lone run and a lone baseline are a pair whatever they are called. Otherwise a pair has the same name and step.
// If both sides have equally many of those, they are a script's jobs, and are paired in order. One run gets the
// middle of several baselines. Any other gets the longest, since which is its own is not known.
func Pair(runs, baselines []*analyzer.Job) map[*analyzer.Job]*analyzer.Job {
	if len(runs) == 1 && len(baselines) == 1 {
		return map[*analyzer.Job]*analyzer.Job{runs[0]: baselines[0]}
	}
	pairs := map[*analyzer.Job]*analyzer.Job{}
	candidatesOf := byStep(baselines)
	for key, alike := range byStep(runs) {
		candidates := candidatesOf[key]
		if len(candidates) == 0 {
			continue
		}
		byLength := slices.SortedStableFunc(slices.Values(candidates), func(a, b *analyzer.Job) int {
			return cmp.Compare(a.Run().Duration, b.Run().Duration)
		})
		for i, run := range alike {
			switch len(alike) {
			case len(candidates):
				pairs[run] = candidates[i]
			case 1:
				pairs[run] = byLength[len(byLength)/2]
			default:
				pairs[run] = byLength[len(byLength)-1]
			}
		}
	}
	return pairs
}

type step struct{ name, step string }

// byStep groups runs, each group in the order in which they started.
func byStep(runs []*analyzer.Job) map[step][]*analyzer.Job {
	byStart := func(a, b *analyzer.Job) int { return a.Start.Compare(b.Start) }
	groups := map[step][]*analyzer.Job{}
	for _, run := range slices.SortedStableFunc(slices.Values(runs), byStart) {
		key := step{name: run.Series.Name, step: run.Labels.Step}
		groups[key] = append(groups[key], run)
	}
	return groups
}
