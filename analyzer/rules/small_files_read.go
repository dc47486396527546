package rules

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var smallFilesRead = Rule{
	ID: "small-files-read",
	Doc: "A query read many small files, and opening them was much of its work. Merging the files helps most. " +
		"Spark already packs them into tasks, so a setting is given only where it still made too many.",
	Limits: []Limit{
		{Name: "files", Value: 100.0, Doc: "minimum number of files"},
		{Name: "bytes", Value: units.Size(3e6), Doc: "maximum size of the average file"},
	},
	engines: sparkOnly,
	run:     bestOperator(analyzer.ScanOperator, checkSmallFilesRead),
}

func checkSmallFilesRead(in input, scan analyzer.Operator, stage analyzer.Stage) []advice {
	size := float64(scan.Bytes)
	if size == 0 {
		// Spark 2 has only what the stage read, which for a few columns of large files is little too.
		return nil
	}
	each := size / float64(scan.Files)
	if float64(scan.Files) < in.limit("files") || each > in.limit("bytes") {
		return nil
	}
	summary := fmt.Sprintf("it reads %s small files %s", units.Count(scan.Files), inStage(stage))
	evidence := fmt.Sprintf("%s read %s files of %s on average, in %s.",
		scan.Name, units.Count(scan.Files), bytes(each), units.Plural(stage.Total, "task"))
	if scan.DriverTime >= time.Second {
		evidence += fmt.Sprintf(" Listing them took %s.", units.Duration(scan.DriverTime))
	}

	var found []advice
	if merge, helps := in.mergeInput(scan, stage); helps {
		merge.summary = summary
		merge.evidence = evidence
		found = append(found, merge)
	}
	if pack, helps := in.packInput(scan, stage); helps {
		pack.summary = fmt.Sprintf("small files are spread over %s %s", units.Plural(stage.Total, "task"), inStage(stage))
		found = append(found, pack)
	}
	return found
}

func (in input) mergeInput(scan analyzer.Operator, stage analyzer.Stage) (advice, bool) {
	const (
		// Opening a file takes some milliseconds on HDFS, and about this long on an object store.
		mostEachFile = 60 * time.Millisecond
		// Without a measured time for the scan, the stage's other work may be most of it.
		likelyEachFile = 15 * time.Millisecond
		readRate       = 20 // MiB a second
		mostShare      = 0.9
		doubt          = 0.4
	)
	opening := scale(likelyEachFile, float64(scan.Files))
	if scan.TaskTime > 0 {
		opening = min(scan.TaskTime-atRate(float64(scan.Bytes), readRate), scale(mostEachFile, float64(scan.Files)))
	}
	opening = min(max(opening, 0), scale(in.work(stage), mostShare))
	saved := in.shortenedBy(stage, opening, doubt).withDriver(scan.DriverTime)

	// A table has at least one file in each folder.
	target := max(ceilDiv(float64(scan.Bytes), fullFile), int(scan.Folders))
	action := "Merge them into about " + units.Plural(target, "file") + ", where they are written"
	if int64(target) > scan.Files/2 {
		action = fmt.Sprintf("Partition the table more coarsely: it has %s folders for %s",
			units.Count(scan.Folders), bytes(float64(scan.Bytes)))
	}
	return advice{action: action, gain: saved}, in.isNoticeable(saved)
}

// packInput puts more files in each task. Spark counts each file as its size plus a cost, and fills a task up to
// the split size. That saves what a task costs, not what a file does.
func (in input) packInput(scan analyzer.Operator, stage analyzer.Stage) (advice, bool) {
	const (
		wavesLeft = 2
		leastCost = 16 << 10
		doubt     = 0.5
	)
	splitKey := in.Job.Profile().MaxSplit
	cost, costIsKnown := in.Job.SettingAmount(fileOpenCostKey)
	split, _ := in.Job.SettingAmount(splitKey)
	if !costIsKnown || split <= 0 {
		return advice{}, false
	}
	files := float64(scan.Files)
	size := float64(scan.Bytes)
	tasksWith := func(cost, split float64) int { return min(ceilDiv(size+files*cost, split), int(scan.Files)) }
	// If not, something else decides the stage's tasks: buckets, a coalesce, or other settings than hjob has.
	followsSettings := stage.Total <= 2*tasksWith(cost, split) && tasksWith(cost, split) <= 2*stage.Total

	slots := max(stage.Width, 1)
	newSplit := max(split, fullFile)
	roomEach := (newSplit*float64(wavesLeft*slots) - size) / files
	newCost := min(max(math.Floor(roomEach/leastCost), 1)*leastCost, cost)
	tasks := max(tasksWith(newCost, newSplit), slots)
	if !followsSettings || tasks > stage.Total/4 {
		return advice{}, false
	}

	ownCode := min(millis(stage.Counters[analyzer.CounterRunMillis]), in.work(stage))
	if ownCode <= 0 {
		return advice{}, false
	}
	eachTasksCost := (in.work(stage) - ownCode) / time.Duration(stage.Total)
	times := slices.Repeat([]time.Duration{ownCode/time.Duration(tasks) + eachTasksCost}, tasks)
	a := advice{
		action: "Pack them into about " + units.Plural(tasks, "task"),
		evidence: fmt.Sprintf("Spark counts each file as %s more than its size, and puts %s in a task.",
			units.Memory(int64(cost)), units.Memory(int64(split))),
		settings: settings{},
		gain:     in.retimed(stage, times, doubt),
		topic:    countTopic(stage),
	}
	if newCost < cost {
		a.settings[fileOpenCostKey] = whole(newCost)
	}
	if newSplit > split {
		a.settings[splitKey] = sizeSetting(newSplit)
	}
	return a, len(a.settings) > 0 && in.isNoticeable(a.gain)
}
