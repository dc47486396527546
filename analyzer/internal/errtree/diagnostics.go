package errtree

import (
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// enclosure is the diagnostics of a container or a vertex. The errors that they quote are their causes.
type enclosure struct {
	errors    []*Error // the outermost first; none outside any diagnostics
	spans     []span
	hasReason bool // the next line is YARN's reason for the end
	quotesLog bool // the end of the container's standard error has begun, with log records of its own
}

const (
	vertexFailure = "Vertex failed, "
	failedStart   = "initialization failed (exitCode="
)

var (
	enclosureStarts = []string{
		"AM Container for", "Exception from container-launch", "Container marked as failed", "Container from a bad node",
		"ExecutorLostFailure", vertexFailure, "finished with diagnostics set to", failedStart,
	}
	enclosureEnds = []string{
		". Failing the application", "ApplicationMaster host: ", "DAG did not succeed", "DAG failed due to",
		"Vertex killed, ",
	}

	// boilerplate is the lines of YARN's diagnostics that say nothing of their own.
	boilerplate = []string{
		"Failing this attempt", "For more detailed output", "Container id: ", "Last 4096 bytes of", "main : ",
		"Dump of the process-tree", "|- ", "Shell output: main : ", "Getting exit code file", "Creating script paths",
		"Writing pid file", "Writing to tmp file", "Writing to cgroup", "Creating local dirs", "Launching container",
	}

	// containerEnd is the lines in which YARN says how a container ended.
	containerEnd = regexp.MustCompile(`^(?:Exception from container-launch|Exit code: |Container exited with|` +
		`Container killed (?:on request|by the App)|Killed by external signal|(?:Stack trace: )?ExitCodeException)`)
	containerEndStarts = []string{"Ex", "Container ", "Killed by", "Stack trace"}
)

// enterAt starts diagnostics if an error's words open them.
func (d *enclosure) enterAt(c *chain, e *Error, number int) {
	if scan.ContainsAny(e.Message, enclosureStarts) {
		c.spans = c.spans[len(c.spans)-1:]
		c.reach(number)
		*d = enclosure{errors: slices.Clone(c.errors), spans: slices.Clone(c.spans)}
		d.quotesLog = strings.Contains(e.Message, failedStart)
		c.within = nil
	}
}

// noteAttempt keeps the attempts of a Tez task apart: how one ended is no cause of the next one's end.
func (p *parser) noteAttempt(l line) {
	rest, isAttempt := strings.CutPrefix(l.Text, "TaskAttempt ")
	if !isAttempt || !attemptNumber.MatchString(scan.FirstBytes(rest, shortLookahead)) {
		if l.Logger != "" || scan.HasAnyPrefix(l.Text, []string{"Vertex ", "DAG "}) {
			p.attempt = 0
		}
		return
	}
	if p.attempt != 0 {
		p.closeChain()
		p.diagnostics = p.vertex
	}
	number, _ := strconv.Atoi(leading(rest, isDigit))
	p.attempt = 1 << min(number, bits.UintSize-1)
	if p.open != nil && p.passesOn(l) {
		p.open.attempts = p.attempt
	}
}

// leaveAt ends the diagnostics at a log record that cannot be part of them.
func (d *enclosure) leaveAt(l line) {
	if l.Logger != "" && !d.quotesLog {
		*d = enclosure{}
	}
}

// readDiagnostics reports whether the line is one of those with which YARN frames a container's end.
func (p *parser) readDiagnostics(l line) bool {
	text := strings.TrimPrefix(l.Text, "Diagnostics:")
	text = strings.TrimSpace(strings.TrimPrefix(text, "Exception message:"))
	isReason := p.diagnostics.hasReason
	hadLabel := text != l.Text
	p.diagnostics.hasReason = text == ""
	switch {
	case scan.HasAnyPrefix(text, enclosureEnds):
		p.closeMessage()
		p.diagnostics = enclosure{}
		return strings.HasPrefix(text, ".") || strings.HasPrefix(text, "ApplicationMaster")
	case text == "" || scan.HasAnyPrefix(text, boilerplate):
		if strings.HasPrefix(text, "Last 4096") {
			p.diagnostics.quotesLog = true
		}
		return true
	case scan.HasAnyPrefix(text, containerEndStarts) && containerEnd.MatchString(scan.FirstBytes(text, longLookahead)):
		return p.readContainerEnd(l, text)
	case strings.Contains(text, failedStart) && p.isStatementOpen():
		// What the container executor printed comes next.
		p.message.addLine(text)
		p.diagnostics.quotesLog = true
		return true
	case (isReason || hadLabel) && len(p.diagnostics.errors) > 0:
		l.Text = text
		p.start(l, readHead(text, false))
		return true
	}
	return p.readReason(l)
}

// readContainerEnd adds a line to the statement that a container ended, if that is open.
func (p *parser) readContainerEnd(l line, text string) bool {
	followsOwnKind := p.message != nil && p.message.Type == "" && strings.HasPrefix(p.message.Message, "Container ")
	hasStatement := p.isStatementOpen() || followsOwnKind
	if l.Logger != "" || !hasStatement {
		return false
	}
	// The exception with which YARN learns of the exit may quote what the launch script printed.
	_, afterMark, _ := strings.Cut(text, "ExitCodeException exitCode=")
	saysMoreThanCode := len(afterMark) > len("-1000: ")
	if saysMoreThanCode {
		return false
	}
	if !strings.Contains(p.message.Message, text) {
		p.message.addLine(tidy(strings.TrimSuffix(text, " Error file: prelaunch.err."), false))
	}
	return true
}

// readReason reads what YARN gives, after the time, as the reason for a container's end. It may be in any words.
func (p *parser) readReason(l line) bool {
	isStamped := l.joined && !l.At.IsZero() && l.Level == ""
	if !isStamped || len(p.diagnostics.errors) == 0 || p.diagnostics.quotesLog {
		return false
	}
	p.start(l, readHead(l.Text, false))
	return true
}

// noteOutput adds a line of a container's standard error to the statement of its end.
// If no error follows, these are the program's last words.
func (p *parser) noteOutput(l line) {
	if p.diagnostics.quotesLog && p.isStatementOpen() && l.Level == "" && !isChatter(l) {
		p.message.addLine(l.Text)
		p.open.reach(l.number)
	}
}

// isStatementOpen reports whether no error has begun since the words that opened the diagnostics.
func (p *parser) isStatementOpen() bool {
	return p.message != nil && slices.Contains(p.diagnostics.errors, p.message)
}
