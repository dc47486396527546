package yarn

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/sparkrest"
)

// mostStagesDetailed is how many of a finished application's stages have their slowest task read.
const mostStagesDetailed = 5

// sparkFigures adds the rest of what Spark's REST API tells to a job that has its stages.
// What it cannot read becomes a gap.
type sparkFigures struct {
	sparkSource
	job    *analyzer.Job
	stages sparkrest.Stages // in the order of the job's Graph

	properties analyzer.Properties
	executors  sparkrest.Executors
	stopped    bool // no further request is of use
}

func (f *sparkFigures) try(name string, read func() error) {
	if f.stopped {
		return
	}
	err := read()
	f.stopped = errors.Is(err, errSlow) || errors.Is(err, ErrNoUI) || errors.Is(err, errBudget)
	if err != nil && !errors.Is(err, errBudget) {
		f.job.AddGap("Its %s could not be read: %v", name, err)
	}
}

// readRunning reads what holds up the active stage that a hold would name.
func (f *sparkFigures) readRunning(ctx context.Context) {
	f.readSettingsAndExecutors(ctx)
	held := slices.IndexFunc(f.job.Graph, func(stage analyzer.Stage) bool { return stage.Running > 0 })
	if held >= 0 {
		f.readSummary(ctx, held)
		f.readOldestTask(ctx, held)
	} else {
		held = slices.IndexFunc(f.job.Graph, func(stage analyzer.Stage) bool { return stage.Pending > 0 })
	}
	// What failed in a stage that has ended is past: a notebook goes on after any number of errors.
	if held >= 0 {
		f.readFailures(ctx, held)
	}
}

// readFinished reads the most telling parts first, for as long as the errand has requests.
func (f *sparkFigures) readFinished(ctx context.Context) {
	f.readSettingsAndExecutors(ctx)
	for place, stage := range slices.Backward(f.job.Graph) {
		if stage.FailedAttempts > 0 {
			f.readFailures(ctx, place)
			break
		}
	}
	f.job.Failures = append(f.job.Failures, f.executors.Losses()...)
	for _, place := range f.longestStages() {
		f.readSummary(ctx, place)
		f.readSlowestTask(ctx, place)
	}
	for place := range f.job.Graph {
		f.standInForSlowest(place)
	}
}

// standInForSlowest is for an uneven stage whose slowest task was not asked for, or was not in the list: Spark drops
// old tasks, and a gateway may drop the order. The rules on skew need that task's figures.
func (f *sparkFigures) standInForSlowest(place int) {
	stage := f.job.Graph[place]
	times := stage.Times
	isUneven := times.Count > 1 && times.Max > 2*times.Median
	wasListed := stage.Slowest != nil && 2*int64(stage.Slowest.Finish-stage.Slowest.Start) >= times.Max
	if !isUneven || wasListed {
		return
	}
	stage.Slowest = f.stages[place].TaskMetricsDistributions.Slowest(stage.Phase)
	f.job.AddGap("Where a stage's slowest task was not read, its figures are the highest of any task in that stage.")
}

func (f *sparkFigures) readSettingsAndExecutors(ctx context.Context) {
	f.try("settings", func() (err error) {
		f.properties, err = f.sparkSource.properties(ctx)
		return err
	})
	f.try("executors", func() (err error) {
		f.executors, err = askSpark(ctx, f.sparkSource, "/allexecutors", sparkrest.ReadExecutors)
		return err
	})
	f.executors.Fill(f.job)
	f.source.places.nodeOf = f.executors.Nodes()
}

// longestStages returns their places in the graph.
func (f *sparkFigures) longestStages() []int {
	var places []int
	for place, stage := range f.job.Graph {
		if stage.Completed > 0 && !stage.Finish.IsZero() {
			places = append(places, place)
		}
	}
	length := func(place int) int64 {
		stage := f.job.Graph[place]
		return stage.Finish.Sub(stage.Ready).Milliseconds()
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(length(b), length(a)) })
	return places[:min(len(places), mostStagesDetailed)]
}

// readSummary is for a stage whose quantiles did not come with the list, as before Spark 3.2.
func (f *sparkFigures) readSummary(ctx context.Context, place int) {
	stage := f.job.Graph[place]
	if stage.Completed == 0 || stage.Times.Count > 0 {
		return
	}
	f.try("tasks' times", func() error {
		path := f.stages[place].Path() + "/taskSummary?" + sparkrest.QuantilesQuery
		summary, err := askSpark(ctx, f.sparkSource, path, sparkrest.ReadSummary)
		summary.Fill(stage.Phase)
		f.stages[place].TaskMetricsDistributions = summary
		return err
	})
}

func (f *sparkFigures) readTasks(ctx context.Context, place int, state analyzer.State) []sparkrest.Task {
	var tasks []sparkrest.Task
	f.try("tasks", func() (err error) {
		tasks, err = f.tasks(ctx, &f.stages[place], state)
		return err
	})
	return tasks
}

func (f *sparkFigures) readSlowestTask(ctx context.Context, place int) {
	tasks := f.readTasks(ctx, place, analyzer.Succeeded)
	if len(tasks) > 0 {
		slowest := slices.MaxFunc(tasks, func(a, b sparkrest.Task) int { return cmp.Compare(a.Duration, b.Duration) })
		f.job.Graph[place].Slowest = slowest.Model(f.executors)
	}
}

func (f *sparkFigures) readFailures(ctx context.Context, place int) {
	stage := f.job.Graph[place]
	if stage.FailedAttempts == 0 {
		return
	}
	for _, task := range slices.Backward(f.readTasks(ctx, place, analyzer.Failed)) {
		f.job.Failures = append(f.job.Failures, task.Failure(f.job, stage, f.executors))
	}
}

// readOldestTask also reads where that task's thread is.
func (f *sparkFigures) readOldestTask(ctx context.Context, place int) {
	tasks := f.readTasks(ctx, place, analyzer.Running)
	if len(tasks) == 0 {
		return
	}
	oldest := slices.MinFunc(tasks, func(a, b sparkrest.Task) int { return cmp.Compare(a.TaskID, b.TaskID) })
	task := oldest.Model(f.executors)
	f.job.Graph[place].Slowest = task

	path, hasPath := oldest.ThreadsPath()
	if !hasPath {
		return
	}
	f.try("oldest task's thread", func() error {
		thread, err := askSpark(ctx, f.sparkSource, path, oldest.ReadThread)
		f.job.Live.Thread = string(thread.Kind())
		task.Attempts[0].Status = cleanStatus(thread.Telling(), f.properties)
		return err
	})
}
