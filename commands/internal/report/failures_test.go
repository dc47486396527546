package report

import (
	"testing"

	"github.com/hjob-project/hjob/analyzer"
)

func TestAFailureFromCSVIsNotBlamedOnHadoopsSilence(t *testing.T) {
	b := newBench(t)
	b.record(with(fromCSV("orders"), func(job *analyzer.Job) { job.State = analyzer.Failed }), 1)
	got := failuresSection(b.report(daysAgo(7)).Failures, mostEntries).Lines[0]
	if got != "orders failed, and hjob has no record of why." {
		t.Error(got)
	}
}
