package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var smallFilesWritten = Rule{
	ID: "small-files-written",
	Doc: "A query wrote many small files. Each costs time to create and commit, " +
		"and then slows every job that reads it.",
	Limits: []Limit{
		{Name: "files", Value: 100.0, Doc: "minimum number of files"},
		{Name: "bytes", Value: units.Size(3e6), Doc: "maximum size of the average file"},
	},
	engines: sparkOnly,
	run:     bestOperator(analyzer.WriteOperator, checkSmallFilesWritten),
}

func checkSmallFilesWritten(in input, write analyzer.Operator, stage analyzer.Stage) []advice {
	each := float64(write.Bytes) / float64(write.Files)
	if write.Bytes == 0 || float64(write.Files) < in.limit("files") || each > in.limit("bytes") {
		return nil
	}
	a := advice{
		summary: fmt.Sprintf("it writes %s small files %s", units.Count(write.Files), inStage(stage)),
		evidence: fmt.Sprintf("%s wrote %s, which is %s a file.",
			units.Plural(stage.Total, "task"), bytes(float64(write.Bytes)), bytes(each)),
	}
	if write.Folders > 0 {
		a.evidence += fmt.Sprintf(" They are in %s.", units.Plural(int(write.Folders), "folder"))
	}
	target := max(ceilDiv(float64(write.Bytes), fullFile), int(write.Folders))
	if int64(target) > write.Files/2 {
		return coarserFolders(a, write)
	}
	target = in.addFewerFiles(&a, write, stage, target)
	a.gain = in.fewerFilesGain(write, stage, target)
	return []advice{a}
}

// coarserFolders is for a write that has about one file in each folder. A few years of days is no fault.
func coarserFolders(a advice, write analyzer.Operator) []advice {
	const manyFolders = 2000
	if write.Folders < manyFolders {
		return nil
	}
	a.action = "Partition the output by a column with fewer values"
	return []advice{a}
}

// addFewerFiles says how to get down to about target files, and returns the number that this leads to.
func (in input) addFewerFiles(a *advice, write analyzer.Operator, stage analyzer.Stage, target int) int {
	const recordsKey = "spark.sql.files.maxRecordsPerFile"
	_, fixedByCode := in.Job.OperatorIn(stage, analyzer.RepartitionOperator)
	mostRecords, _ := in.Job.SettingAmount(recordsKey)
	cutByRecords := mostRecords > 0 && float64(write.Rows)/float64(write.Files) >= mostRecords/2
	partitions, _ := in.Job.SettingAmount(in.Job.Profile().Parallelism)
	followsSetting := stage.Kind == analyzer.Reduce && !fixedByCode && stage.Total == int(partitions)

	// Fewer tasks than run at once would make the stage slower.
	tasks := min(max(ceilDiv(float64(write.Bytes), fullFile), stage.Width), stage.Total)
	fewTasksWouldDo := int64(tasks) <= write.Files/4

	switch {
	case cutByRecords:
		a.action = "Let a file hold more rows"
		a.settings = settings{recordsKey: "0"}
		return max(target, stage.Total)
	case write.Folders > 1:
		a.action = "Repartition by the partition columns before writing, for about " + units.Plural(target, "file")
		a.evidence += " Each task writes a file in every folder that it has rows for."
		return target
	case fixedByCode && fewTasksWouldDo:
		a.action = fmt.Sprintf("Lower the number that the code gives to repartition or coalesce to %d", tasks)
		a.topic = countTopic(stage)
		return tasks
	case followsSetting && fewTasksWouldDo && !in.coalesces() && in.hasKey(adaptiveExecutionKey):
		a.action = "Let adaptive execution merge the small partitions"
		a.settings = settings{adaptiveExecutionKey: "true"}
		if !in.Job.SettingIsOn(coalesceKey) {
			a.settings[coalesceKey] = "true"
		}
		a.topic = countTopic(stage)
		return tasks
	}
	// Unlike coalesce, that leaves the work before it in as many tasks as it has.
	a.action = fmt.Sprintf("Call repartition(%d) before writing", target)
	return target
}

func (in input) fewerFilesGain(write analyzer.Operator, stage analyzer.Stage, files int) gain {
	const (
		eachFile  = 30 * time.Millisecond // to create, fill with headers and close
		mostShare = 0.8
		doubt     = 0.6
	)
	spared := max(write.Files-int64(files), 0)
	share := float64(spared) / float64(write.Files)
	taskTime := scale(eachFile, float64(spared)) + scale(write.TaskTime, share)
	taskTime = min(taskTime, scale(in.work(stage), mostShare))
	return in.shortenedBy(stage, taskTime, doubt).withDriver(scale(write.DriverTime, share))
}
