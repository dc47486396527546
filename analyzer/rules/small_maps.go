package rules

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// A well-sized map reads about mapBytes.
const mapBytes = 256 * mib

var smallMaps = Rule{
	ID:  "small-maps",
	Doc: "Many maps each read so little that starting them is much of their cost. Larger splits help, unless the input is small files and its format cannot combine them.",
	Limits: []Limit{
		{"tasks", 10.0, "fewest maps"},
		{"time", span(time.Minute), "most time for the average map"},
		{"bytes", units.Size(32e6), "most input for each map"},
	},
	run: func(in input) []advice {
		const kind = analyzer.Map
		total := in.inputBytes()
		target, f, ok := in.fewerTasks(kind, total, mapBytes)
		if !ok || in.Job.Input.Unit == "" {
			return nil
		}
		maps, s := in.tasks(kind), in.Job.Settings
		evidence := fmt.Sprintf("The average one read %s in %s.",
			analyzer.Input{Amount: in.Job.Input.Amount / int64(maps), Unit: in.Job.Input.Unit}.Describe(), units.Duration(in.mean(kind)))
		split := whole(math.Ceil(total/float64(target)/mib) * mib)
		action := "Use about " + plural(target, kind)
		switch format := s["mapreduce.job.inputformat.class"]; {
		case in.Job.Tool == analyzer.Sqoop:
			f.Settings = settings{mapsKey: whole(target)}
		case total == 0:
			action = fmt.Sprintf("Change the job to make about %d splits", target)
		case in.Job.Tool == analyzer.Pig:
			f.Settings = settings{"pig.splitCombination": "true", "pig.maxCombinedSplitSize": split}
		case in.Job.Tool == analyzer.Hive:
			f.Settings = settings{maxSplitKey: split, minSplitKey + ".per.node": split, minSplitKey + ".per.rack": split}
			if !strings.Contains(format, "Combine") {
				f.Settings["hive.input.format"] = "org.apache.hadoop.hive.ql.io.CombineHiveInputFormat"
			}
		case strings.Contains(format, "Combine"):
			f.Settings = settings{maxSplitKey: split}
		case total/float64(maps) >= s.Number(maxSplitKey, math.Inf(1))/2:
			// The files are large enough; the setting cuts them small.
			f.Settings = settings{maxSplitKey: split, minSplitKey: split}
		case len(s) == 0:
			action = "Combine its input files with CombineTextInputFormat, or if they are large, raise " + maxSplitKey + " to " + split
			evidence += " Its settings are not known, so hjob cannot tell which applies."
		default:
			action = "Change the job to read with CombineTextInputFormat or another combining format, or merge its input files"
			evidence += " Without a combining format, each file gets a map whatever is set."
		}
		return []advice{{topics: countTopic(kind), Finding: say(f, fmt.Sprintf("its %s are too small to be worth starting", plural(maps, kind)), action, evidence)}}
	},
}

// inputBytes is 0 for a job whose input is counted in records.
func (in input) inputBytes() float64 {
	if in.Job.Input.Unit != analyzer.InputBytes {
		return 0
	}
	return float64(in.Job.Input.Amount)
}
