package failure

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/errtree"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// source is one of a job's error texts.
type source struct {
	analyzer.FailedAttempt
	engine        analyzer.Engine
	hasStages     bool   // the run was read from Spark's own record
	diagnostics   string // the job's, which may say what kind of task failed
	log           bool   // it is a container's log, most of which is no error
	master        bool   // that container is the application master's
	isDiagnostics bool
}

// clue is what one text says, and all that advice is worked out from.
type clue struct {
	attempt analyzer.FailedAttempt // without its Error
	record  *record                // nil if the text says nothing
	weight  weight

	detail    string
	proof     string // the part of detail that must not be cut
	where     string
	figures   string // the pieces of the text that the fix reads
	signature string
	log       []string

	inDiagnostics bool // the text was the job's own, not an attempt's or a log
	traced        bool // the root has a stack, so a log could add nothing
	typed         bool // the root is an exception, not a sentence

	outOfMemory     bool
	mayFollowMemory bool // as a time-out or a lost executor may
}

// weight is how much a clue explains.
type weight int

const (
	nothing     weight = iota
	vague              // it says only that something failed
	symptom            // it says what failed, and the reason is elsewhere
	unexplained        // an error that no record names, or one that another task may have caused
	explained
)

const (
	maxDetailBytes = 2000
	maxWhereBytes  = 120
	logLines       = 8
)

// read finds what a text says.
func (c Catalogue) read(from source) clue {
	found, wasNote := c.readNote(from)
	if !wasNote {
		found = c.readErrors(from)
	}
	found.attempt = from.FailedAttempt
	found.attempt.Error = ""
	found.inDiagnostics = from.isDiagnostics
	return found
}

func (c Catalogue) readErrors(from source) clue {
	report := errtree.Parse(from.Error)
	best := c.readChain(report, from)
	// An exception speaks for itself, even one that hjob does not know.
	hasReason := best.weight == explained || (best.weight == unexplained && best.typed)
	if !hasReason {
		if m, ok := c.nameStatement(from, report.Others); ok {
			if stated := newClue(m, from); stated.outweighs(best) {
				best = stated
			}
		}
	}
	if best.record == nil && !from.log {
		best = firstLineClue(from)
	}
	return best
}

// readChain names the chain that errtree chose, and gives it no more weight than errtree does.
func (c Catalogue) readChain(report errtree.Report, from source) clue {
	wasOutlived := report.Standing == errtree.Retried || report.Standing == errtree.Warning
	if len(report.Chain) == 0 || (wasOutlived && from.log) {
		return clue{}
	}
	m := c.name(newChain(report.Chain, from))
	isNamed := m.record != unknownRecord && m.record != userCodeRecord
	if report.AfterEffect && !isNamed {
		m.record = closingRecord
		if report.Standing == errtree.Consequence {
			m.record = afterEffectRecord
		}
	}
	found := newClue(m, from)
	found.outOfMemory = report.OutOfMemory && report.Standing >= errtree.Thrown
	found.mayFollowMemory = report.MayFollowMemory && !m.record.site
	switch {
	case report.Standing == errtree.Retried:
		found.weight = vague
	case report.Standing == errtree.Warning && !m.record.site:
		found.weight = min(found.weight, symptom)
	}
	return found
}

// firstLineClue quotes a text in which no error was found: Hadoop gave it as the reason, so it may be one.
func firstLineClue(from source) clue {
	line, _, _ := strings.Cut(strings.TrimSpace(from.Error), "\n")
	if line == "" {
		return clue{}
	}
	detail := fit(plaintext.OneLine(line), "", maxDetailBytes)
	return clue{record: unknownRecord, weight: vague, detail: detail, figures: settingsNamed(detail)}
}

func newClue(m match, from source) clue {
	root := m.chain.root()
	found := clue{
		record:  m.record,
		weight:  weightOf(m.record),
		detail:  fit(m.withoutFarewell(cancelling.ReplaceAllString(m.detail(), "")), m.proof, maxDetailBytes),
		proof:   m.proof,
		figures: m.figures(from),
		traced:  len(root.Frames) > 0,
		typed:   root.Type != "",
	}
	if frame, ok := root.UserFrame(); ok {
		found.where = fileAndLine(frame)
	}
	if !m.record.InLog {
		found.signature = signature(m.record.ID, root)
	}
	return found
}

func weightOf(r *record) weight {
	switch {
	case r.InLog && r.ID == Unknown:
		return vague
	case r.InLog, r.ID == Killed:
		return symptom
	case r.SecondHand, r.ID == Unknown:
		return unexplained
	}
	return explained
}

// fileAndLine leaves the file's folder out: on a cluster it is a container's, which is gone.
func fileAndLine(frame errtree.Frame) string {
	where := frame.Function
	if frame.File != "" {
		where = path.Base(strings.ReplaceAll(frame.File, `\`, "/"))
	}
	if frame.Line > 0 {
		where = fmt.Sprintf("%s:%d", where, frame.Line)
	}
	return plaintext.Shorten(plaintext.OneLine(where), maxWhereBytes)
}

// detail quotes the root, after the wrapper that is needed to make sense of it, if one is.
func (m match) detail() string {
	const maxWrapperBytes = 400
	root := m.chain.root()
	wrapper := m.link
	if i := slices.IndexFunc(m.chain.links, m.addsToRoot); i >= 0 && m.namesRoot() {
		wrapper = m.chain.links[i]
	}
	if strings.Contains(wrapper.text, root.text) {
		return wrapper.text
	}
	return fit(wrapper.text, m.proof, maxWrapperBytes) + " Caused by: " + root.text
}

// cancelling is what Spark logs before the reason for which it gives a stage up.
var cancelling = regexp.MustCompile(`^Killing all running tasks in stage \d+: Stage cancelled: `)

// farewell is what YARN adds to any error, once it has stopped the container.
var farewell = regexp.MustCompile(` (\[[\d :.-]+\] ?)?Container killed (on request\. Exit code is 143|by the App).*`)

// withoutFarewell keeps it only where it is the evidence.
func (m match) withoutFarewell(detail string) string {
	short := farewell.ReplaceAllString(detail, "")
	if strings.Contains(short, m.proof) && !m.record.WithStages {
		return short
	}
	return detail
}

func (m match) addsToRoot(l link) bool { return m.record.Quote.isIn(l.text) }

// fit shortens text to a limit. It keeps the start, and the proof with what follows it.
func fit(text, proof string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	head := limit / 4
	if at := strings.Index(text, proof); at > limit/2 {
		text = text[:head] + mark + text[at-head/2:]
	}
	if len(text) > limit {
		text = text[:limit-len(mark)] + mark
	}
	return strings.ToValidUTF8(text, "")
}
