package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

var slowShuffle = Rule{
	ID:  "slow-shuffle",
	Doc: "After the last map, reducers spend far longer fetching or merging than in their own code.",
	Limits: []Limit{
		{Name: "ratio", Value: 2.0, Doc: "minimum ratio of fetch or merge time to time in the reduce code"},
		{Name: "time", Value: units.Span(time.Minute), Doc: "minimum fetch or merge time in the average reducer"},
	},
	engines: mapReduceOnly,
	run:     checkSlowShuffle,
}

func checkSlowShuffle(in input) []advice {
	reducers := in.reducers()
	inOwnCode := max(in.mean(reducers)-reducers.Shuffle-reducers.Merge, 0)
	longerStep := max(reducers.Shuffle, reducers.Merge)
	if longerStep < in.timeLimit("time") || float64(longerStep) < in.limit("ratio")*float64(inOwnCode) {
		return nil
	}
	aThirdOfIt := scale(longerStep, float64(reducers.Total)/3)
	a := advice{gain: in.saving(reducers, aThirdOfIt, 1)}
	var doing string
	if reducers.Merge > reducers.Shuffle {
		doing = "merging"
		a.action, a.settings = in.widerMerge()
	} else {
		doing = "fetching map output"
		a.action, a.settings = in.fasterFetch()
	}
	a.summary = "its reducers spend their time " + doing
	a.evidence = fmt.Sprintf("After the last map, the average reducer spent %s %s and %s in its own code.",
		units.Duration(longerStep), doing, units.Duration(inOwnCode))
	return []advice{a}
}

// fasterFetch adds fetchers where they wait on each map in turn. Where the network is the limit, nothing can be set.
func (in input) fasterFetch() (action string, advised settings) {
	const fetchersKey = "mapreduce.reduce.shuffle.parallelcopies"
	const (
		hadoopsDefault = 5
		mostFetchers   = 50
	)
	const slowNetworkMiBPerSecond = 20
	fetchers := in.Job.Settings.Number(fetchersKey, hadoopsDefault)
	each, _ := in.shuffleEach()
	networkIsIdle := in.Job.Reduces.Shuffle > atRate(each, slowNetworkMiBPerSecond)
	manyMaps := float64(in.Job.Maps.Total) > 2*fetchers
	if !networkIsIdle || !manyMaps || fetchers >= mostFetchers {
		return "Shuffle less: filter rows and drop columns in the maps", nil
	}
	fetchers = min(4*fetchers, mostFetchers)
	return fmt.Sprintf("Fetch from %.0f hosts at a time", fetchers), settings{fetchersKey: whole(fetchers)}
}
