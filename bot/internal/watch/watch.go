// Package watch is the watcher. Each pass over a cluster lists its jobs, samples the running ones, records the
// finished ones and asks analyzer/alert what to tell whom. [Watcher.Pass] has those steps in order.
//
// It guarantees that:
//   - It can be killed at any moment. A job's new state and the alerts that it brings are saved in one transaction.
//   - It keeps within the cluster's request budget, and no kind of work starves another.
//   - A job that it cannot see is unknown, never stalled. Filling in history sends nothing about the past.
//   - It never asks which engine a job has. The client says what can be read of each job, and at what cost.
package watch

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/bot/internal/metrics"
	"github.com/hjob-project/hjob/bot/internal/schedule"
	"github.com/hjob-project/hjob/bot/internal/site"
)

// Settings is the [watch] table.
type Settings struct {
	Schedule    schedule.Schedule `toml:"schedule"`
	Suggestions schedule.Schedule `toml:"suggestions"`
	Digest      schedule.Schedule `toml:"digest"`
}

// DefaultSettings passes every minute, and writes to people in working hours.
func DefaultSettings() Settings {
	return Settings{
		Schedule:    schedule.Must("@every 1m"),
		Suggestions: schedule.Must("0 10 * * 1-5"),
		Digest:      schedule.Must("0 9 * * 1"),
	}
}

// Options is what every watcher shares.
type Options struct {
	Site     *site.Site
	Settings Settings
	Metrics  *metrics.Metrics
	// Decided is told when the outbox has something new.
	Decided func()
	// DryRun logs alerts, and neither sends nor stores them.
	DryRun bool
	// Elapsed is a clock that never jumps. By default it is the time since the watcher was made.
	Elapsed func() time.Duration
}

// Watcher watches one cluster. Its passes must not overlap.
type Watcher struct {
	Options
	cluster *yarn.Client
	log     logrus.FieldLogger

	// Lag, Fault and the chores read these at any time.
	seenAt       atomic.Int64                  // by Elapsed: when the live jobs were last listed
	passAt       atomic.Pointer[time.Duration] // by Elapsed: when the pass in progress began
	storeFailure atomic.Pointer[error]
	clockLead    atomic.Int64 // how far this machine's clock was ahead of the cluster's, when last compared

	// mu guards what follows, between the goroutines of one pass. Every session holds it.
	mu          sync.Mutex
	live        map[analyzer.JobID]*tracked
	recentSlow  alert.Crowd            // runs that were found slow as they ended
	notebook    alert.Notebook         // a dry run's decisions
	judgedEarly map[analyzer.JobID]int // how many earlier runs each had, of those judged while history was filling in

	// When the last pass began, by both clocks. A difference between the two shows a jump.
	lastWall    time.Time
	lastElapsed time.Duration
	wasResumed  bool // the last pass held its stalls back

	manager       *source
	archives      []*source
	hasCoverage   bool      // the sources' coverage has been read from the store
	watchingSince time.Time // the first start of any hjob on this cluster and store, by this machine's clock
}

// New returns a watcher whose requests give way to people's.
func New(cluster *yarn.Client, options Options) *Watcher {
	if options.Elapsed == nil {
		began := time.Now()
		options.Elapsed = func() time.Duration { return time.Since(began) }
	}
	cluster = cluster.Background()
	w := &Watcher{
		Options:     options,
		cluster:     cluster,
		log:         options.Site.Log.WithField("cluster", cluster.Name()),
		judgedEarly: map[analyzer.JobID]int{},
		manager:     newSource("manager", "ResourceManager", cluster.EndedBetween),
	}
	for _, archive := range cluster.Archives() {
		w.archives = append(w.archives, newSource(archive.Name, archive.Role, archive.Between))
	}
	options.Metrics.WatchLag(cluster.Name(), func() float64 { return w.Lag().Seconds() })
	return w
}

func (w *Watcher) sources() []*source { return append([]*source{w.manager}, w.archives...) }

func (w *Watcher) stallLimit() time.Duration { return w.Site.Rules.Indicators().Stalled.D() }

// interval is the usual time between two passes.
func (w *Watcher) interval(now time.Time) time.Duration {
	return w.Settings.Schedule.Interval(now.In(w.Site.Zone))
}

// Lag is how long ago the cluster's live jobs were last listed.
func (w *Watcher) Lag() time.Duration { return w.Elapsed() - time.Duration(w.seenAt.Load()) }

// Fault returns what is wrong with hjob itself: a store that cannot be written, or a pass that never ends.
// Waiting for the schedule's next turn is no fault, however far off that is.
func (w *Watcher) Fault() error {
	if began := w.passAt.Load(); began != nil {
		const (
			fewPasses = 3
			grace     = 30 * time.Minute // for requests that time out one after another
		)
		longest := fewPasses*w.interval(w.Site.Now()) + grace
		if stuck := w.Elapsed() - *began; stuck > longest {
			return fmt.Errorf("no pass over %s has ended for %s", w.cluster.Name(), stuck.Round(time.Second))
		}
	}
	if err := w.storeFailure.Load(); err != nil {
		return *err
	}
	return nil
}

// survive is deferred by each goroutine, so that a panic over one job does not end hjob.
func (w *Watcher) survive() {
	if cause := recover(); cause != nil {
		w.log.WithField("stack", string(debug.Stack())).Errorf("panic in the watcher: %v", cause)
	}
}
