package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var bytesPerCPUSecond = Rule{
	ID: "bytes-per-cpu-second",
	Doc: "The job reads and writes under 200 KiB for each second of CPU (indicators.bytes_per_cpu_second), so it is " +
		"CPU-bound. Tiny jobs look the same, so the finding is a warning only from ten CPU hours.",
	engines:  everyEngine,
	indicate: indicateBytesPerCPUSecond,
	run:      adviseBytesPerCPUSecond,
}

func indicateBytesPerCPUSecond(in input) analyzer.Indicator {
	counters := in.Job.Counters
	cpu, hasCPU := counters["CPU_MILLISECONDS"]
	moved, hasBytes := counters.Moved()
	switch {
	case !hasCPU:
		return in.missing("its CPU time")
	case !hasBytes:
		return in.missing("what it read and wrote")
	case cpu <= 0:
		return skipped("it has used no CPU time")
	}
	limit := int64(in.settings.Indicators.BytesPerCPUSecond)
	rate := float64(moved) * 1000 / float64(cpu)
	low := rate < float64(limit)

	// Every task touches its local disk, so without those counters the sum is only a floor.
	_, localRead := counters["FILE_BYTES_READ"]
	_, localWritten := counters["FILE_BYTES_WRITTEN"]
	if low && !localRead && !localWritten {
		return in.missing("what it read and wrote on local disks")
	}
	if reason := in.rateMisleads(low); reason != "" {
		return skipped("%s", reason)
	}
	detail := fmt.Sprintf("%s per CPU second, over %s of CPU", units.Memory(int64(rate)), units.Duration(millis(cpu)))
	return measured(low, int64(rate), limit, detail)
}

// rateMisleads says why a rate cannot be trusted, if Spark left out bytes of a low one or CPU time of a high one.
func (in input) rateMisleads(low bool) string {
	if !in.onExecutors() {
		return ""
	}
	if !low && !in.Job.CountsAllCPU() {
		return "Spark does not count the CPU time of Python's processes"
	}
	readsUncounted := func(stage analyzer.Stage) bool {
		return stage.Kind == analyzer.Map && stage.Counters[inputCounter] == 0 && in.didMostWork(stage)
	}
	readNothing := in.Job.Counters[inputCounter] == 0
	if low && (readNothing || slices.ContainsFunc(in.Job.Graph, readsUncounted)) {
		return "its input is not from files, so Spark does not count its bytes"
	}
	return ""
}

func adviseBytesPerCPUSecond(in input) []advice {
	if in.sharesContainers() && millis(in.Job.Counters["CPU_MILLISECONDS"]) < time.Minute {
		return nil // all that it shows is a JVM warming up
	}
	severity := analyzer.Info
	if millis(in.Job.Counters["CPU_MILLISECONDS"]) >= in.settings.Findings.ContainerGain.D() {
		severity = analyzer.Warning
	}
	return []advice{{
		summary:  "it uses a lot of CPU for little data",
		action:   "Profile a task, and look for costly work on each record, such as parsing or regular expressions",
		evidence: asEvidence(indicateBytesPerCPUSecond(in)),
		severity: severity,
	}}
}
