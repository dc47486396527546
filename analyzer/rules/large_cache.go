package rules

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var largeCache = Rule{
	ID:  "large-cache",
	Doc: "The distributed cache is large. Each node copies all of it before it starts the job's first task.",
	Limits: []Limit{
		{Name: "bytes", Value: units.Size(500e6), Doc: "minimum size of the largest file or archive; " +
			"twice this in total also counts"},
	},
	engines: mapReduceOnly,
	run:     checkLargeCache,
}

func checkLargeCache(in input) []advice {
	const copyMiBPerSecond = 100
	total := in.Job.Settings.Number(analyzer.CacheBytes, 0)
	largest := in.Job.Settings.Number(analyzer.LargestCacheFile, 0)
	if largest <= in.limit("bytes") && total <= 2*in.limit("bytes") {
		return nil
	}
	maps := in.maps()
	copying := min(atRate(total, copyMiBPerSecond), in.wall(maps))
	firstWave := max(maps.Width, 1)
	const doubt = 0.8 // nodes may have copies already, and the speed is a guess
	saved := outside(copying, doubt)
	saved.containers = scale(copying, float64(firstWave))
	return []advice{{
		summary:  "it ships a large distributed cache to every node",
		action:   "Ship less, or keep the files world-readable at a fixed HDFS path so that nodes reuse their copies",
		evidence: fmt.Sprintf("The cache holds %s, and its largest file is %s.", bytes(total), bytes(largest)),
		gain:     saved,
	}}
}
