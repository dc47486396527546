package rules

import (
	"sync"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
)

// The wall-time gains that rules promise. All come from one replay of the job's tasks, and have a range.

func replayOnce(job *analyzer.Job) func() *forecast.Replay {
	return sync.OnceValue(func() *forecast.Replay { return forecast.New(job) })
}

// replayed is the wall time that a change would save, which is negative if it would cost time.
// The container time is left to the caller.
func (in input) replayed(change forecast.Change) gain {
	return gainOf(in.replay().Gain(change))
}

func gainOf(saved forecast.Range) gain {
	return gain{wall: saved.Likely, low: saved.Low, high: saved.High}
}

// retimed is the gain if a stage's tasks took these times.
func (in input) retimed(stage analyzer.Stage, times []time.Duration, doubt float64) gain {
	return in.replayed(forecast.Change{Tasks: map[string][]time.Duration{stage.ID: times}, Doubt: doubt})
}

// saving is the gain from taking so much task time, but at most a share of it, out of a stage.
func (in input) saving(stage analyzer.Stage, taskTime time.Duration, mostShare float64) gain {
	// That time is reckoned from counters, at a usual speed of disks and networks. Real ones differ widely.
	const doubt = 0.6
	work := in.work(stage)
	if work <= 0 {
		return gain{}
	}
	share := min(float64(taskTime)/float64(work), mostShare)
	saved := in.retimed(stage, in.timesLess(stage, taskTime, mostShare), doubt)
	saved.containers = scale(work, share)
	return saved
}

// spreading is the gain from sharing a stage's work out among more tasks.
func (in input) spreading(stage analyzer.Stage, tasks int) gain {
	const doubt = 0.1
	times := forecast.TaskTimes(in.Job, stage)
	return in.retimed(stage, forecast.Recut(times, tasks, startup), doubt)
}

// packing is the gain if the containers of some stages were only a share of their size, so that more ran at once.
// Memory may not be what the queue ran out of, so its range starts at nothing.
func (in input) packing(stages []analyzer.Stage, share float64) gain {
	room := map[string]float64{}
	for _, stage := range stages {
		if waves(stage) > 1 && in.Job.Pool.Most == 0 {
			room[stage.ID] = 1 / share
		}
	}
	saved := in.replayed(forecast.Change{Room: room})
	saved.mayBeNothing = true
	return saved
}

// outside is the gain from cutting time that the replay has no tasks for, such as a wait for the queue.
func outside(saved time.Duration, doubt float64) gain { return gainOf(forecast.Outside(saved, doubt)) }

// withRange gives a gain its final form: no less than nothing, and inside a range if it is about wall time.
func (g gain) withRange() gain {
	const usualDoubt = 0.3
	hasRange := g.low != 0 || g.high != 0
	if !hasRange && g.wall > 0 {
		guessed := outside(g.wall, usualDoubt)
		g.low = guessed.low
		g.high = guessed.high
	}
	g.wall = max(g.wall, 0).Round(time.Millisecond)
	g.low = min(g.low, g.wall).Round(time.Millisecond)
	g.high = max(g.high, g.wall).Round(time.Millisecond)
	g.containers = max(g.containers, 0).Round(time.Millisecond)
	return g
}
