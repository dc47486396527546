package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var slowMaps = Rule{
	ID: "slow-maps",
	Doc: "Long maps read their input slowly. The finding says whether they are computing or waiting. " +
		"hjob cannot estimate what a change to the code would gain.",
	Limits: []Limit{
		{Name: "rate", Value: units.Size(6 << 20), Doc: "a map is slow below this much input per second"},
		{Name: "time", Value: units.Span(10 * time.Minute), Doc: "minimum duration of the average map"},
	},
	engines: mapReduceOnly,
	run:     checkSlowMaps,
}

func checkSlowMaps(in input) []advice {
	const busyCores = 0.5
	maps := in.maps()
	rate := in.inputBytes() / in.work(maps).Seconds()
	// A map with next to no input is not there to read, and a launcher's waits for other jobs.
	hardlyReads := !in.readsFiles() || in.Job.Tool == analyzer.OozieLauncher
	if in.mean(maps) < in.timeLimit("time") || hardlyReads || rate >= in.limit("rate") {
		return nil
	}
	action := "Take a few thread dumps of a running map to see where its time goes"
	evidence := fmt.Sprintf("The average map read %s a second for %s", bytes(rate), units.Duration(in.mean(maps)))
	if use, ok := in.Job.StageUse(maps); ok {
		evidence += ", using " + units.Percent(use.Cores) + " of a core"
		action = "Profile the map code: it is computing"
		if use.Cores < busyCores {
			action = "Batch or cache what the map code waits for, such as calls to a database"
		}
	}
	// These tools' maps run no code of the owner's.
	if in.usesDatabase() {
		action = "Check how fast the database takes the rows, and try --batch or --direct"
	} else if in.Job.Tool == analyzer.DistCp {
		action = "Check -bandwidth, which caps each map, and the link between the two file systems"
	}
	return []advice{{
		summary:  "its maps read slowly",
		action:   action,
		evidence: evidence + ".",
	}}
}
