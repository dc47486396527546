package rules

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
)

// advice is what a rule finds, before it is weighed and ranked as an analyzer.Finding.
type advice struct {
	summary  string // what is wrong, as a clause: "one reducer does all the work"
	action   string // what to do, as an order: "Use 8 reducers"
	evidence string // whole sentences
	quote    string // a line of Hadoop's or the job's own
	admin    bool   // only the cluster's admins can act on it

	settings settings // to set; they are written out for the job's tool
	lines    []string // shown in place of the settings, for an option that is not a setting

	// gain decides the severity, unless the rule gives one.
	gain     gain
	severity analyzer.Severity
	// onlyInfo is for advice that is too uncertain to interrupt anyone for, whatever its gain.
	onlyInfo bool

	// topic is what it would change, if another rule could advise the opposite: see memoryTopic and countTopic.
	// Each of its settings is a topic too. Of the findings on one topic only the best is kept.
	topic string
	// topics are further ones, for advice on several stages.
	topics []string
	// excludes lists the rules whose advice cannot be followed together with this. Only the better of two is kept.
	excludes []string

	rule string // filled in by Diagnose
}

// settings maps keys to the values to set.
type settings = map[string]string

// gain is what following advice should save.
type gain struct {
	wall       time.Duration // of the owner's waiting
	low, high  time.Duration // the range of wall, if a replay gave one
	containers time.Duration // summed over containers
	wait       time.Duration // the part of wall that comes before the job's start
	// mayBeNothing is for a wall time that rests on a guess about the cluster. It does not raise the severity.
	mayBeNothing bool
}

// memoryTopic is the size of a stage's containers and heap.
func (in input) memoryTopic(stage analyzer.Stage) string {
	keys := in.Job.Process(stage.Kind)
	return cmp.Or(keys.Container, keys.Heap, keys.Noun+" memory")
}

// countTopic is the number of a stage's tasks.
func countTopic(stage analyzer.Stage) string { return stage.ID + " count" }

// ranked is a finding with everything that it would change.
type ranked struct {
	analyzer.Finding
	topics   []string
	excludes []string
}

func (r ranked) contradicts(other ranked) bool {
	isOthers := func(topic string) bool { return slices.Contains(other.topics, topic) }
	excluded := slices.Contains(r.excludes, other.Rule) || slices.Contains(other.excludes, r.Rule)
	return excluded || slices.ContainsFunc(r.topics, isOthers)
}

// rank returns the findings, most worth acting on first, without those that a better one could contradict.
func (in input) rank(all []advice) []analyzer.Finding {
	candidates := make([]ranked, len(all))
	for i, a := range all {
		candidates[i] = ranked{Finding: in.finding(a), topics: a.allTopics(), excludes: a.excludes}
	}
	slices.SortStableFunc(candidates, func(a, b ranked) int {
		return cmp.Or(
			cmp.Compare(severityOrder[a.Severity], severityOrder[b.Severity]),
			cmp.Compare(urgency(b.Rule), urgency(a.Rule)),
			cmp.Compare(b.Worth(), a.Worth()),
		)
	})

	var findings []analyzer.Finding
	var kept []ranked
	for _, candidate := range candidates {
		if !slices.ContainsFunc(kept, candidate.contradicts) {
			findings = append(findings, candidate.Finding)
			kept = append(kept, candidate)
		}
	}
	return findings
}

func (a advice) allTopics() []string {
	topics := slices.AppendSeq(slices.Clone(a.topics), maps.Keys(a.settings))
	if a.topic != "" {
		topics = append(topics, a.topic)
	}
	return topics
}

var severityOrder = map[analyzer.Severity]int{analyzer.Critical: 0, analyzer.Warning: 1, analyzer.Info: 2}

// urgency puts what is wrong right now before what could be better, and asking for more of the cluster last.
func urgency(rule string) int {
	switch rule {
	case stalled.ID:
		return 2
	case failureRule.ID:
		return 1
	case tooFewExecutors.ID:
		return -1
	}
	return 0
}

func (in input) finding(a advice) analyzer.Finding {
	a.gain = a.gain.withRange()
	delete(a.settings, "") // the key of an engine that has no such setting
	a.settings = sizing.Advisable(in.Job, a.settings)
	if a.lines == nil {
		a.lines = sizing.Lines(in.Job, a.settings)
	}
	in.sayReach(&a)
	if dropsJVMOptions(in.Job, a.settings) {
		a.action += ", keeping the job's other JVM options"
	}
	if in.Job.Stream && a.settings[shufflePartitionsKey] != "" {
		a.evidence += " A stream that keeps state takes a new number of partitions only with a new checkpoint."
	}
	return analyzer.Finding{
		Rule:          a.rule,
		Severity:      in.severity(a),
		Summary:       a.summary,
		Action:        a.action,
		Evidence:      a.evidence,
		Quote:         a.quote,
		Gain:          a.gain.wall,
		GainLow:       a.gain.low,
		GainHigh:      a.gain.high,
		WaitGain:      min(a.gain.wait, a.gain.wall),
		ContainerGain: a.gain.containers,
		Settings:      a.settings,
		Lines:         a.lines,
		Admin:         a.admin,
	}
}

// severity follows what is at stake, unless the rule has set it.
func (in input) severity(a advice) analyzer.Severity {
	duration, known := in.Job.Duration(in.Now)
	tooShortToMatter := in.Job.State == analyzer.Succeeded && known && duration < time.Minute
	if a.onlyInfo || tooShortToMatter {
		return analyzer.Info
	}
	if a.severity != "" {
		return a.severity
	}
	if !known {
		for _, stage := range in.Job.CriticalPath() {
			duration += in.wall(stage)
		}
	}
	return in.settings.Findings.severity(a.gain, duration)
}

// severity weighs a gain for a job that runs for so long.
func (f Findings) severity(g gain, duration time.Duration) analyzer.Severity {
	// A critical gain is so many times a warning's.
	const (
		criticalWall       = 30
		criticalContainers = 100
	)

	if g.mayBeNothing {
		g.wall = 0
	}
	savesHours := g.wall >= criticalWall*f.Gain.D() && g.wall >= duration/2
	if savesHours || g.containers >= criticalContainers*f.ContainerGain.D() {
		return analyzer.Critical
	}
	savesMinutes := g.wall >= f.Gain.D() && float64(g.wall) >= f.Share*float64(duration)
	if savesMinutes || g.containers >= f.ContainerGain.D() {
		return analyzer.Warning
	}
	return analyzer.Info
}
