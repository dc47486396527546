package diagnosis

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

// stageData is one stage of a job's graph. Its counts and sums are over successful attempts.
type stageData struct {
	ID             string         `json:"id"`
	Name           string         `json:"name"`
	State          analyzer.State `json:"state,omitempty"`
	Tasks          int            `json:"tasks"`
	FailedAttempts int            `json:"failed_attempts,omitempty"`
	Duration       *int64         `json:"duration_ms,omitempty"`
	TaskTime       *int64         `json:"task_ms,omitempty"`
	RunTime        *int64         `json:"run_ms,omitempty"`
	Input          *int64         `json:"input_bytes,omitempty"`
	Output         *int64         `json:"output_bytes,omitempty"`
	ShuffleRead    *int64         `json:"shuffle_read_bytes,omitempty"`
	ShuffleWrite   *int64         `json:"shuffle_write_bytes,omitempty"`
	Spill          *int64         `json:"spill_bytes,omitempty"`
}

func stageDataOf(stage analyzer.Stage) stageData {
	counter := func(name string) *int64 {
		if value, known := stage.Counters[name]; known {
			return &value
		}
		return nil
	}
	distributed := func(statistic string) *int64 {
		if value, known := stage.Counters.Distributed(statistic); known {
			return &value
		}
		return nil
	}
	return stageData{
		ID:             stage.ID,
		Name:           stage.Name,
		State:          stage.State,
		Tasks:          stage.Completed,
		FailedAttempts: stage.FailedAttempts,
		Duration:       jsonform.Millis(stageDuration(stage)),
		TaskTime:       counter(analyzer.CounterTaskMillis),
		RunTime:        counter(analyzer.CounterRunMillis),
		Input:          distributed("BYTES_READ"),
		Output:         distributed("BYTES_WRITTEN"),
		ShuffleRead:    counter("REDUCE_SHUFFLE_BYTES"),
		ShuffleWrite:   counter("MAP_OUTPUT_MATERIALIZED_BYTES"),
		Spill:          counter(analyzer.CounterSpilledToDisk),
	}
}

// stageDuration runs from when a stage was ready to its finish.
func stageDuration(stage analyzer.Stage) (time.Duration, bool) {
	known := !stage.Ready.IsZero() && !stage.Finish.IsZero()
	if !known {
		return 0, false
	}
	return max(stage.Finish.Sub(stage.Ready), 0), true
}

// addGraph lists the stages that are unfinished or took longest, in the order that they ran.
func (w *writer) addGraph() {
	const mostStages = 8
	graph := w.Job.Graph
	if len(graph) == 0 {
		return
	}
	shown := notableStages(graph, mostStages)
	heading := "Its stages"
	if all := len(graph) + w.Job.StagesLeftOut; len(shown) < all {
		heading = units.Count(len(shown)) + " of its " + units.Plural(all, "stage")
	}
	w.out.Add(reply.Heading, heading)
	table := w.out.AddTable()
	for _, stage := range shown {
		if label := stage.Label(); label == stage.Name {
			table.Row(words.ShortName(label), describeStage(stage))
		} else {
			table.Row(words.Capital(label), words.Dots(words.ShortName(stage.Name), describeStage(stage)))
		}
	}
}

func notableStages(graph []analyzer.Stage, most int) []analyzer.Stage {
	rank := func(stage analyzer.Stage) time.Duration {
		const first = 10_000 * time.Hour
		took, _ := stageDuration(stage)
		if stage.State == analyzer.Failed || stage.State.Live() {
			return first + took
		}
		return took
	}
	ranked := slices.Clone(graph)
	slices.SortStableFunc(ranked, func(a, b analyzer.Stage) int { return cmp.Compare(rank(b), rank(a)) })
	ranked = ranked[:min(len(ranked), most)]
	slices.SortStableFunc(ranked, func(a, b analyzer.Stage) int { return a.Ready.Compare(b.Ready) })
	return ranked
}

func describeStage(stage analyzer.Stage) string {
	took, finished := stageDuration(stage)
	read, _ := stage.Counters.Distributed("BYTES_READ")
	moved := func(bytes int64, verb string) string {
		return words.Optional(bytes > 0, verb+" "+units.Bytes(bytes))
	}
	return words.Dots(
		words.Optional(stage.State != analyzer.Succeeded, strings.ToLower(string(stage.State))),
		words.Optional(finished, units.Duration(took)),
		units.Plural(stage.Total, "task"),
		words.Optional(stage.Times.Count > 1, words.MedianAndSlowest(stage.Times)),
		moved(read, "read"),
		moved(stage.Counters["REDUCE_SHUFFLE_BYTES"], "fetched"),
		moved(stage.Counters[analyzer.CounterSpilledToDisk], "spilled"),
		words.Optional(stage.FailedAttempts > 0, units.Plural(stage.FailedAttempts, "failed attempt")),
	)
}

// addPool says how much of its executors a finished job used.
func (w *writer) addPool() {
	job := w.Job
	pool := job.Pool
	if pool.Held <= 0 || pool.Cores == 0 || job.State.Live() {
		return
	}
	busy := min(float64(pool.Busy)/float64(pool.Held)/float64(pool.Cores), 1)
	count := words.Optional(pool.Most > 1, "up to ") + units.Count(pool.Most)
	cores := units.Plural(pool.Cores*job.CoresATask(), "core")
	w.out.Add(reply.Note, "Executors: "+words.Dots(
		count+" with "+cores,
		"busy "+units.Percent(busy)+" of the time",
		words.Optional(pool.PeakHeap > 0, "peak heap "+units.Memory(pool.PeakHeap)),
		words.Optional(pool.Lost > 0, units.Count(pool.Lost)+" lost"),
	))
}
