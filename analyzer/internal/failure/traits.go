package failure

import (
	"cmp"
	"slices"
)

// This file has what is true of a cause, whichever of its records named it.

// ownCauses read alike in any job that has them, and say nothing of the cluster: each job outgrew a limit of its
// own, or its program gave up without saying why.
var ownCauses = []string{
	"heap", "container-memory", "virtual-memory", "am-memory", "driver-memory", "jvm-memory", "python-memory",
	"shuffle-memory", "map-join-memory", "sort-buffer", "array-too-large", "stack-overflow", "kryo-buffer",
	"result-too-large", "partition-too-large", "broadcast-too-large", "broadcast-timeout", "task-timeout",
	"too-many-partitions", "too-many-files", "counter-limit", "not-serializable", "empty-input",
	"streaming-exit", "launcher-exit", "driver-exit", "task-too-large", "code-too-large", "scheduler-timeout",
	Killed,
}

// IsJobsOwn reports whether several jobs that fail with this cause are no sign of a fault in the cluster.
func IsJobsOwn(cause string) bool { return slices.Contains(ownCauses, cause) }

const findWhatGrows = "Before you ask for more memory again, find what is using it up: " +
	"a key with too many values, a cache, or a leak. If the work is simply large, split it among more tasks"

// nextSteps says, by cause, what to do once more of the same has not helped.
var nextSteps = map[string]string{
	"heap":             findWhatGrows,
	"container-memory": findWhatGrows,
	"virtual-memory":   "Ask the admins to turn yarn.nodemanager.vmem-check-enabled off",
	"am-memory": "Before you ask for more memory again, give the application master less to hold: " +
		"fewer tasks, files or results",
	"task-timeout": "Before you raise the timeout again, find where the task hangs, from the end of its log",
}

// NextStep is the advice for a job that has taken the first advice for a cause, and failed with it again.
func NextStep(cause string) string {
	return cmp.Or(nextSteps[cause], "Before you raise the setting again, find out why the job needs so much")
}
