package deadline

import (
	"math"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/explain"
)

const (
	// warningChance is how likely a miss must be for a deadline to be at risk. A lower one warns sooner, and more
	// often for nothing.
	warningChance = 0.9
	// evenChance is that of a run outlasting its likely time.
	evenChance = 0.5
	// grace is how long past its usual time a step may be submitted, or may wait to start, without being held up.
	grace = 5 * time.Minute
	// So near a deadline, a warning no longer waits for a run to start, or to show how long it will take.
	leastNotice = 10 * time.Minute
)

// span is a predicted time. The chance that the real one is at least likely minus margin is warningChance.
type span struct{ likely, margin time.Duration }

func spanOf(b belief, soFar time.Duration) span {
	likely := b.outlasts(evenChance, soFar)
	return span{likely: likely, margin: likely - b.outlasts(warningChance, soFar)}
}

// forecast is the time from now until a task has succeeded, and what that hangs on.
type forecast struct {
	span
	known bool // or the span leaves out a step that has never succeeded
	// held is set if the holder is getting nowhere. The span has it move at once, which is optimistic enough.
	held          bool
	holder        Holder
	following     []string
	followingTime time.Duration
}

// forecaster looks ahead from one moment.
type forecaster struct {
	turn       *Turn
	now        time.Time
	isLastLook bool

	// These have the tasks that come before the one in hand.
	ends    map[*step]time.Time // of those that are done
	awaited map[*step]*forecast // of those that others wait for
}

// worst returns the forecast that ends last, of those that put the deadline at risk if any does.
func (f forecaster) worst(tasks []task) (worst forecast, atRisk bool) {
	f.ends = map[*step]time.Time{}
	f.awaited = map[*step]*forecast{}
	passed := overtaken(tasks)
	found := false
	for _, k := range tasks {
		if k.isDone() {
			f.ends[k.step] = k.work.last.Finish
			continue
		}
		next := f.of(k)
		if next == nil {
			continue
		}
		// Steps that merely start at later hours look like a chain, until one starts without waiting.
		if _, wasPassed := passed[k.step]; !wasPassed {
			f.awaited[k.step] = next
		}
		risky := f.isRisky(next)
		isFirstRisk := risky && !atRisk
		endsLater := risky == atRisk && next.likely > worst.likely
		if !found || isFirstRisk || endsLater {
			worst = *next
			atRisk = risky
			found = true
		}
	}
	return worst, atRisk
}

func (f forecaster) isRisky(next *forecast) bool {
	left := f.turn.due.Sub(f.now)
	if run := next.holder.Run; !next.known && run != nil {
		// A job that has only just begun may well be a short one.
		quarterOfAge := f.now.Sub(run.Submit) / 4
		if f.isLastLook || left <= min(leastNotice, quarterOfAge) {
			return true
		}
	}
	switch {
	case next.held:
		return next.likely > left
	case f.isLastLook:
		// There is no later chance to warn, so a little less certainty will do.
		narrowerMargin := next.margin * 3 / 4
		return next.likely-narrowerMargin > left
	}
	return next.likely-next.margin > left
}

// of returns an unfinished task's forecast. It is nil for one whose time to start has yet to come.
func (f forecaster) of(k task) *forecast {
	switch {
	case k.hasFailed():
		return f.fromScratch(k, Failed, true)
	case k.work != nil && k.work.last.State == analyzer.Waiting:
		return f.fromScratch(k, Waiting, f.now.Sub(k.work.last.Submit) > grace)
	case k.work != nil:
		return f.running(k)
	}

	ready, awaited := f.readyIn(k)
	if awaited != nil {
		return awaited.followedBy(ready, f.fromScratch(k, NotStarted, false))
	}
	// Until a step is overdue, it is better to wait for its start, which shows its input.
	latestStart := f.turn.usualStart(k).Add(grace + 2*k.jitter)
	isOverdue := !k.member.rhythm.timed || f.now.After(latestStart)
	canWait := !f.isLastLook && f.turn.due.Sub(f.now) > leastNotice
	if !isOverdue && canWait {
		return nil
	}
	own := f.fromScratch(k, NotStarted, isOverdue && ready == 0)
	own.likely += ready
	own.holder.IsNext = slices.ContainsFunc(k.after, func(l link) bool {
		return f.ends[l.step].Add(l.pause + grace).After(f.now)
	})
	return own
}

// readyIn returns the time until a task can be submitted, and the forecast that it waits for longest, if any.
func (f forecaster) readyIn(k task) (ready time.Duration, awaited *forecast) {
	for _, l := range k.after {
		if end, isDone := f.ends[l.step]; isDone {
			ready = max(ready, end.Add(l.pause).Sub(f.now))
		}
		if next := f.awaited[l.step]; next != nil && next.likely+l.pause >= ready {
			ready = next.likely + l.pause
			awaited = next
		}
	}
	return ready, awaited
}

// followedBy adds a step that starts so long from now.
func (f forecast) followedBy(ready time.Duration, next *forecast) *forecast {
	f.followingTime += ready - f.likely + next.likely
	f.likely = ready + next.likely
	// The steps' errors are taken to be independent.
	f.margin = time.Duration(math.Hypot(float64(f.margin), float64(next.margin)))
	f.known = f.known && next.known
	f.following = append(slices.Clip(f.following), next.holder.Latest.Series.Name)
	return &f
}

// fromScratch is the forecast for a task that has all its work before it, and starts now.
func (f forecaster) fromScratch(k task, reason Reason, held bool) *forecast {
	own := &forecast{holder: f.turn.holderOf(k, analyzer.Input{}), held: held}
	own.holder.Reason = reason
	if e, known := k.expectation(analyzer.Input{}); known {
		own.span = span{likely: e.Predicted, margin: e.Predicted - beliefFrom(e).outlasts(warningChance, 0)}
		own.margin = max(own.margin, 0)
		own.known = true
	}
	return own
}

func (f forecaster) running(k task) *forecast {
	run := k.work.last
	input := run.Input
	worked := run.Duration
	var quiet time.Duration
	if live := run.live; live != nil {
		input = baseline.Projected(live.Job, k.history)
		quiet = min(live.Progress.Quiet(), worked)
		// Time spent standing still says nothing of its pace once it moves.
		worked -= live.Stood
		if live.Stalled || quiet >= grace {
			worked -= quiet
		}
		worked = max(worked, 0)
	}
	own := &forecast{holder: f.turn.holderOf(k, input)}
	pace, isPaced := f.paceOf(k, worked)
	e, hasHistory := k.expectation(input)
	switch {
	case hasHistory && isPaced:
		own.span = spanOf(pace.correct(beliefFrom(e), e.Predicted), worked)
	case hasHistory:
		own.span = spanOf(beliefFrom(e), worked)
	case isPaced:
		own.span = pace.alone(worked)
	default:
		own.likely = worked
	}
	own.known = hasHistory || isPaced
	own.holder.Paced = isPaced
	own.likely -= worked
	own.holder.Reason = reasonOfRunning(own.holder, run.Duration+own.likely)

	// Nothing says when a job that stands still will move. It is taken to stand as long again, though until that is
	// a stall it may well be a pause in its work.
	own.likely += quiet
	if run.live != nil && run.live.Stalled {
		own.holder.Reason = Stalled
	} else {
		own.margin += quiet
	}
	return own
}

func (f forecaster) paceOf(k task, worked time.Duration) (pace, bool) {
	live := k.work.last.live
	if live == nil {
		return pace{}, false
	}
	var usual *analyzer.Job
	if run, found := explain.UsualRun(k.history); found {
		usual = f.turn.pipeline.load(run)
	}
	return paceOf(live.Job, usual, worked)
}

// reasonOfRunning returns what costs a running step most against a usual day, if it will take so long in all.
func reasonOfRunning(h Holder, takes time.Duration) Reason {
	if h.Usual == 0 {
		return TooLong
	}
	lost := map[Reason]time.Duration{Slow: takes - h.Predicted, MoreInput: h.Predicted - h.Usual}
	if !h.UsualStart.IsZero() {
		lost[StartedLate] = h.Run.Finish.Add(-h.Run.Duration).Sub(h.UsualStart)
	}
	reason := TooLong
	most := h.Usual / 10 // a smaller loss is no reason
	for _, candidate := range []Reason{Slow, MoreInput, StartedLate} {
		if lost[candidate] > most {
			reason = candidate
			most = lost[candidate]
		}
	}
	return reason
}
