package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

var earlyReducers = Rule{
	ID:  "early-reducers",
	Doc: "Reducers start long before the maps end, and hold containers while they wait.",
	Limits: []Limit{
		{Name: "time", Value: units.Span(30 * time.Second), Doc: "minimum time that the average reducer sits idle"},
	},
	engines: mapReduceOnly,
	run:     checkEarlyReducers,
}

func checkEarlyReducers(in input) []advice {
	const slowStartKey = "mapreduce.job.reduce.slowstart.completedmaps"
	// These are shares of the maps that are done.
	const (
		hadoopsDefault = 0.05
		lateEnough     = 0.8
		advised        = 0.95
	)
	const fetchMiBPerSecond = 30

	reducers := in.reducers()
	if reducers.Total == 0 || in.Job.Settings.Number(slowStartKey, hadoopsDefault) >= lateEnough {
		return nil
	}
	// Fetching while maps run is useful, and would have to be done later anyway.
	shuffle, _ := in.counter("REDUCE_SHUFFLE_BYTES")
	idle := reducers.Overlap - atRate(shuffle, fetchMiBPerSecond)
	idleEach := idle / time.Duration(reducers.Total)
	if idleEach < in.timeLimit("time") || idle < in.work(reducers) {
		return nil
	}
	avoidable := idle - in.waitForLastMaps()
	if avoidable <= 0 {
		return nil
	}
	// The reducers' start and the fetching that is put off may delay the end, unless the maps make up for it with the
	// containers set free.
	const doubt = 1
	delay := startup + atRate(shuffle/float64(reducers.Total), fetchMiBPerSecond)/2
	saved := outside(-delay, doubt)
	saved.containers = scale(avoidable, advised)
	return []advice{{
		summary: "its reducers start early and sit idle",
		action:  "Start reducers when 95% of the maps are done",
		evidence: fmt.Sprintf("The average reducer held its container for %s before the last map finished.",
			units.Duration(reducers.Overlap/time.Duration(reducers.Total))),
		settings: settings{slowStartKey: fmt.Sprint(advised)},
		gain:     saved,
	}}
}

// waitForLastMaps is the container time that reducers would still spend on the slowest twentieth of the maps.
func (in input) waitForLastMaps() time.Duration {
	maps := in.maps()
	const fewestToLeaveOne = 20 // of fewer maps, 95% are all of them
	if maps.Total < fewestToLeaveOne {
		return 0
	}
	waiting := min(in.Job.Reduces.Width, in.Job.Reduces.Total)
	return scale(millis(maps.Times.Max-maps.Times.P95), float64(waiting))
}
