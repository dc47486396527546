package errtree

import (
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// hold keeps a line that may be part of the open message.
func (p *parser) hold(l line) {
	if p.message == nil {
		return
	}
	if l.Records > p.open.records || len(p.pending) == maxPending {
		p.closeMessage()
		return
	}
	p.pending = append(p.pending, l)
}

// awaitsCause reports whether the open message has led up to the error on this line.
func (p *parser) awaitsCause(l line, followsCall bool) bool {
	if p.message == nil {
		return false
	}
	return followsCall || (p.awaitsWords(l) && p.message.Message != "")
}

// passesOn reports whether the open message only leads up to the error on this line.
func (p *parser) passesOn(l line) bool {
	followsAtOnce := l.joined && p.message != nil && len(p.pending) == 0
	return p.awaitsWords(l) || (followsAtOnce && saysOnlyThatItFailed(p.message.Message))
}

// awaitsWords reports whether the open message stopped short, so that this line must be the rest.
func (p *parser) awaitsWords(l line) bool {
	if p.message == nil || len(p.pending) > 0 || p.isNewRecord(l) {
		return false
	}
	return strings.HasSuffix(p.message.Message, ":")
}

// continuesMessage reports whether a line that could be an error of its own is rather more of the open one.
func (p *parser) continuesMessage(l line) bool {
	if p.message == nil || p.isNewRecord(l) || p.looseLines() < len(p.pending) {
		return false
	}
	standing, _ := standingOf(p.message)
	return standing > Logged
}

func (p *parser) isNewRecord(l line) bool { return l.Level != "" }

// closeWholeMessage ends the open message where a stack begins, which shows that all the lines held were part of it.
func (p *parser) closeWholeMessage() {
	p.takeLines(len(p.pending))
}

// closeMessage ends the open message where nothing marks its end.
func (p *parser) closeMessage() {
	p.takeLines(p.looseLines())
}

// looseLines returns how many of the lines held are likely to be part of the open message.
func (p *parser) looseLines() int {
	if p.message == nil || len(p.pending) == 0 {
		return 0
	}
	stopsShort := p.endsInColon
	isBare := p.message.Message == ""
	standing, _ := standingOf(p.message)
	saysLittle := standing <= Logged || isBare
	if saysLittle && !stopsShort {
		return 0
	}
	for i, l := range p.pending {
		endsParagraph := l.Text == "" && (i > 0 || !stopsShort)
		if i == maxLooseLines || endsParagraph || p.isNewRecord(l) || isChatter(l) {
			return i
		}
	}
	return len(p.pending)
}

func (p *parser) takeLines(count int) {
	for _, l := range p.pending[:count] {
		if l.Text != "" {
			p.message.addLine(l.Text)
			p.open.reach(l.number)
		}
	}
	p.message = nil
	p.pending = p.pending[:0]
}

// chatter is what clients and shells print around an error.
var chatter = regexp.MustCompile(`^(?:` + strings.Join([]string{
	// Prompts, fences and rules.
	`\[?[\w.-]+@[\w.-]+[ :]`, `[\w.()-]*[$#>] `, `[\w.()-]*[$>]$`, `(?:\d+: )?jdbc:`, `In \[\d*\]`, "```",
	`[-=*_.]{3,}$`, `[\])},"' ]+(?:\[duplicate \d+\])?$`,

	// Hive and Pig.
	`Ended Job`, `Total (?:jobs|MapReduce)`, `Launching Job`, `Query ID`, `MapReduce Jobs`, `Stage-`, `Time taken`, `OK$`,
	`Closing: `, `Beeline version`, `Obtaining error`, `Task (?:ID|failed!)`, `Logs:`, `Details at logfile`,
	`(?:Map|Reducer) \d`, `VERTICES`, `TaskAttempt \d+ killed`, `Vertex re-running`, `No rows`,

	// Start-up, and the ends of logs.
	`SLF4J`, `log4j:`, `WARNING: `, `Warning: `, `Picked up `, `Setting default log`, `Using Spark's`,
	`Log ?(?:Type|Length|Contents|Upload)`, `End of LogType`, `Process finished`, `Oozie Launcher`,
	`Exit code of the Shell`, `<<< `, `Try --help`, `(?:DEBUG|INFO|WARNING|ERROR|CRITICAL):[\w.]+:`,

	// What people write around an error.
	`(?:I|I'm|I've|My|But|How|Why|What|Any idea|Can (?:any|some)\w+|Th(?:e|is) error message|Here is) `, `Thanks`,

	// The reports of YARN's clients.
	`(?:ApplicationMaster \w+|queue|start time|final status|tracking URL|user|client token)\b.{0,6}:`,
}, "|") + `)`)

func isChatter(l line) bool {
	return !l.At.IsZero() || chatter.MatchString(scan.FirstBytes(l.Text, 2*shortLookahead))
}
