package yarn

import (
	"cmp"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// KeepLastSample completes the row of a job that has ended from its last sample, which was taken at a time by the
// cluster's clock. That stands unless Record finds more. It leaves a job that an Archive lists as it is.
func (c *Client) KeepLastSample(ended, sample *analyzer.Job, at time.Time) {
	costs := c.Costs(ended)
	if costs.Archive != "" || !costs.CanSample() || len(sample.Graph) == 0 {
		return
	}
	unseen := max(ended.Finish.Sub(at), 0)
	ended.Start = sample.Start
	ended.StagesLeftOut = sample.StagesLeftOut
	ended.Graph = nil
	for _, stage := range sample.Graph {
		ended.Graph = append(ended.Graph, asLastSeen(stage))
	}
	gap := "Its stages are as hjob last saw them, " + units.Duration(unseen) + " before its end."
	if !costs.CanRecord() {
		gap += " For the rest, set spark_history_server."
	}
	ended.AddGap("%s", gap)

	// Part of the input would pass for a run that read little, and spoil the baseline.
	duration, _ := ended.Duration(ended.Finish)
	mostUnseen := duration / 4
	sawMost := unseen <= mostUnseen && sample.StagesLeftOut == 0
	if sawMost && sample.Input.Amount > 0 {
		ended.Input = sample.Input
	}

	// After a long time unseen, any number of jobs may have followed the one that failed.
	const longestUnseen = 5 * time.Minute
	if len(sample.Failures) > 0 && unseen <= longestUnseen {
		ended.Failures = sample.Failures
		ended.SettleResult(analyzer.Failed, ended.State)
	}
}

// withoutLastSample takes back the guesses of KeepLastSample, which must not pass for the ResourceManager's word.
func withoutLastSample(ended *analyzer.Job) *analyzer.Job {
	row := *ended
	row.State = cmp.Or(ended.Recorded, ended.State)
	row.Recorded = ""
	row.Input = analyzer.Input{}
	return &row
}

// asLastSeen does not say how a stage ended that was still active.
func asLastSeen(stage analyzer.Stage) analyzer.Stage {
	stage.Phase = new(*stage.Phase)
	stage.Running = 0
	stage.Pending = 0
	if stage.State == analyzer.Running {
		stage.State = ""
	}
	return stage
}
