package rules

import (
	"time"

	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/units"
)

// How a job can give its executors back while its driver works alone.

// releaseExecutors adds to the advice the settings, if there are any, that would free executors during the pauses.
func (in input) releaseExecutors(a *advice, pauses []pause, longest, duration time.Duration) {
	const (
		shortestTimeout = 10 * time.Second
		usualTimeout    = time.Minute
	)
	if !in.hasExecutors() {
		return
	}
	timeout := min(max(longest/6, shortestTimeout), usualTimeout).Round(time.Second)
	released := scale(in.releasable(pauses, timeout), float64(in.Job.Pool.Most))
	var advised settings
	var why string
	if in.allocatesDynamically() {
		// Each pause starts with the executors at hand, and some of that time is already given back.
		waitedOut := scale(timeout, float64(len(pauses)*in.Job.Pool.Most))
		released = min(released, in.Job.Pool.Held-in.heldInStages(duration)-waitedOut)
		advised, why = in.unblockDynamicAllocation(timeout)
	} else {
		advised = in.turnOnDynamicAllocation(timeout)
	}
	if len(advised) == 0 || released < scale(timeout, float64(in.Job.Pool.Most)) {
		return
	}
	a.action += "; until then, release idle executors"
	a.evidence += why
	a.settings = advised
	a.gain.containers = released
}

// releasable is how long an executor could be away in all, if it left after being idle for so long.
func (in input) releasable(pauses []pause, timeout time.Duration) time.Duration {
	var away time.Duration
	for _, p := range pauses {
		// Without the shuffle service, an executor stays for as long as its shuffle files may be needed.
		if in.Job.SettingIsOn(shuffleServiceKey) || !p.shuffled {
			away += max(p.length-timeout, 0)
		}
	}
	return away
}

// turnOnDynamicAllocation returns nothing if the job's version could not keep its shuffles then.
func (in input) turnOnDynamicAllocation(timeout time.Duration) settings {
	advised := settings{
		dynamicKey:       "true",
		mostExecutorsKey: whole(max(in.Job.Pool.Most, int(in.amount(executorCountKey)))),
		idleTimeoutKey:   whole(timeout.Seconds()) + "s",
	}
	if in.Job.SettingIsOn(shuffleServiceKey) {
		return advised
	}
	if !sizing.Has(in.Job, shuffleTrackingKey) {
		return nil
	}
	advised[shuffleTrackingKey] = "true"
	return advised
}

// unblockDynamicAllocation finds what kept idle executors in spite of it. why has a space before it.
func (in input) unblockDynamicAllocation(timeout time.Duration) (advised settings, why string) {
	advised = settings{}
	if fewest := in.amount(fewestExecutorsKey); fewest > 1 {
		advised[fewestExecutorsKey] = "0"
		if in.amount(initialExecutorsKey) == 0 {
			advised[initialExecutorsKey] = whole(fewest) // which otherwise follows the least
		}
		why += " Dynamic allocation keeps at least " + units.Plural(int(fewest), "executor") + "."
	}
	if waits := scale(time.Second, in.amount(idleTimeoutKey)); waits > 2*timeout {
		advised[idleTimeoutKey] = whole(timeout.Seconds()) + "s"
		why += " An idle executor is kept for " + units.Duration(waits) + "."
	}
	if len(advised) > 0 {
		return advised, why
	}
	return settings{cachedTimeoutKey: whole(timeout.Seconds()) + "s"},
		" Dynamic allocation kept its executors, as it does when they hold cached data. " +
			"That data would have to be computed again, so keep this setting only if the job is no slower."
}
