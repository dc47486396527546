package rules

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var oversizedBroadcast = Rule{
	ID: "oversized-broadcast",
	Doc: "A join broadcast a table so large that the driver or the executors may run out of memory, " +
		"or that shuffling would have been quicker. Spark refuses to broadcast more than 8 GiB.",
	Limits: []Limit{
		{Name: "bytes", Value: units.Size(1e9), Doc: "a broadcast table of this size is too large for any heap"},
		{Name: "share", Value: 0.25, Doc: "so is one that takes this share of the driver's or an executor's heap"},
	},
	engines: sparkOnly,
	run:     bestOperator(analyzer.BroadcastOperator, checkOversizedBroadcast),
}

func checkOversizedBroadcast(in input, table analyzer.Operator, stage analyzer.Stage) []advice {
	const (
		// Spark counts whole pages of memory, so even one row can weigh half of this.
		leastTelling = 130 * mib
		nearLimit    = 6 << 30
	)
	size := float64(table.Bytes)
	crowdsHeap := size >= in.limit("share")*in.smallestHeap()
	if size < leastTelling || (size < in.limit("bytes") && !crowdsHeap) {
		return nil
	}
	saved := in.shuffleInsteadGain(table, stage)
	isRisky := crowdsHeap || size >= nearLimit
	if !in.isNoticeable(saved) {
		if !isRisky {
			return nil
		}
		saved = gain{}
	}
	a := advice{
		summary: fmt.Sprintf("a join %s broadcasts %s", inStage(stage), bytes(size)),
		evidence: fmt.Sprintf("The driver and every executor hold it, and the smallest of their heaps is %s.",
			units.Memory(int64(in.smallestHeap()))),
		gain: saved,
	}
	if table.DriverTime > 0 {
		a.evidence += fmt.Sprintf(" Building and sending it took %s.", units.Duration(table.DriverTime))
	}
	if saved.wall == 0 {
		a.evidence += " A shuffle may be no quicker, but does not fail as the table grows."
	}
	in.addNoBroadcast(&a, table)
	return []advice{a}
}

// addNoBroadcast cannot lower the threshold to a value that is sure to do: the planner's estimate was under it, by
// how much is not logged.
func (in input) addNoBroadcast(a *advice, table analyzer.Operator) {
	threshold, known := in.Job.SettingAmount(broadcastKey)
	adaptive, hasAdaptive := in.Job.SettingAmount(adaptiveBroadcastKey)
	isOff := known && threshold < 0 && (!hasAdaptive || adaptive <= usualThreshold)
	switch {
	case table.NoKeys:
		a.action = "Give the join an equality condition: without one, Spark has to broadcast a side"
	case isOff:
		a.action = "Remove the broadcast hint from that join"
	case in.hasKey(adaptiveBroadcastKey) && in.Job.SettingIsOn(adaptiveExecutionKey):
		a.action = "Let Spark broadcast only tables whose size it has measured, and remove any broadcast hint from that " +
			"join"
		a.settings = settings{broadcastKey: "-1", adaptiveBroadcastKey: whole(usualThreshold)}
	default:
		a.action = "Turn automatic broadcast joins off, and keep broadcast hints only on small tables"
		a.settings = settings{broadcastKey: "-1"}
	}
}

// shuffleInsteadGain spares the driver its work, and has the stage shuffle and sort both sides.
func (in input) shuffleInsteadGain(table analyzer.Operator, stage analyzer.Stage) gain {
	const doubt = 0.5
	if len(table.Sides) == 0 || table.Sides[0].Rows == 0 || table.NoKeys {
		return gain{}
	}
	added := scale(writeEachRow+readEachRow, float64(table.Rows+table.Sides[0].Rows))
	return in.shortenedBy(stage, -added, doubt).withDriver(table.DriverTime)
}
