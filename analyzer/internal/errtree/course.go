package errtree

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

var (
	sparkJobEnd = regexp.MustCompile(`^Job \d+ finished: `)
	// Its groups are how many of the stage's tasks have finished, and how many it has.
	stageCount = regexp.MustCompile(`\((\d+)/(\d+)\)$`)
	// programStarts are printed by a program that has got past its start.
	programStarts = []string{"Running Sqoop version", "Running Spark version", "Submitted application", "Connected to: "}

	// taskTrouble is what Spark gets over by running a task again.
	taskTrouble = newPhrases("lost task ", "exception in task ", "lost executor", "executorlostfailure",
		"container marked as failed", "container from a bad node", "container killed by yarn", "block fetch",
		"outstanding blocks")

	toolMessage = regexp.MustCompile(`^[a-z][\w.-]*: \S`)
)

// readCourse takes a line that is no error, but may show what became of the errors before it.
func (p *parser) readCourse(l line) {
	switch {
	case endsSparkWork(l.Text):
		p.closeChain()
		p.ranking.outlive((*chain).isTaskTrouble)
	case scan.HasAnyPrefix(l.Text, programStarts) && !p.diagnostics.quotesLog:
		p.closeChain()
		p.ranking.outlive((*chain).isStartUpNoise)
	case p.followsComplaint(l):
		p.start(p.previous, readHead(p.previous.Text, false))
		if p.open != nil {
			p.open.isComplaint = true
			p.closeChain()
		}
	}
}

// endsSparkWork reports whether a line says that a job, or the last task of a stage, has finished.
func endsSparkWork(text string) bool {
	if strings.HasPrefix(text, "Finished task ") {
		const countBytes = len("(1000000/1000000)")
		count := stageCount.FindStringSubmatch(scan.LastBytes(text, countBytes))
		return count != nil && count[1] == count[2]
	}
	return strings.HasPrefix(text, "Job ") && sparkJobEnd.MatchString(scan.FirstBytes(text, shortLookahead))
}

// followsComplaint reports whether the line shows that the plain words before it were a program's reason to stop.
func (p *parser) followsComplaint(l line) bool {
	before := p.previous
	if before.Text == "" || before.Level != "" {
		return false
	}
	if code, isOozies := strings.CutPrefix(l.Text, "Exit code of the Shell command "); isOozies {
		return code != "0" && toolMessage.MatchString(scan.FirstBytes(before.Text, shortLookahead))
	}
	return strings.HasPrefix(l.Text, "Try --help for usage") && p.message == nil
}

// outlive lowers the errors that the program has gone on from.
func (r ranking) outlive(wasPassed func(*chain) bool) {
	for _, c := range r {
		if c.isOutlived || c.standing == Fatal || !wasPassed(c) {
			continue
		}
		c.isOutlived = true
		c.standing = Harmless
		// Spark counts the executors that it loses, and may yet give up for that.
		if c.root().isOutOfMemory() {
			c.standing = Warning
		}
	}
	r.sort()
}

func (c *chain) isTaskTrouble() bool {
	// The program's own last words, or an exception that it printed, may be followed by a job that only tidies up.
	if c.standing == Logged || c.standing == Thrown {
		return c.hasTaskTrouble
	}
	return !c.hasLastWords
}

func (c *chain) isStartUpNoise() bool {
	// A start-up script's own complaints are bare words: no type, no cause and no log level.
	isFromShell := len(c.errors) == 1 && len(c.within) == 0 && c.level == "" && c.root().Type == ""
	isShellNoise := isFromShell && c.standing == Thrown && !c.hasTaskTrouble
	return c.standing == Retried || c.standing == Warning || isShellNoise
}

var (
	memoryKills = newPhrases("exceeding memory limits", "exceeding physical memory", "outofmemoryerror",
		"gc overhead limit", "java heap space")
	// silences are how a process that has run out of memory looks to the others.
	silences = newPhrases("timed out", "timeoutexception", "rpctimeoutexception", "sockettimeoutexception",
		"lost executor", "executorlostfailure", "fetchfailed", "metadatafetchfailed", "fetch failure",
		"missing an output location", "max number of executor failures", "py4jnetworkerror", "connection reset",
		"sparkcontext was shut down")
	refusals   = newPhrases("connection refused")
	localHosts = []string{"localhost", "127.0.0.1"}
)

func (e *Error) isOutOfMemory() bool {
	return simpleName(e.Type) == "OutOfMemoryError" || memoryKills.occursIn(scan.FirstBytes(e.Message, longLookahead))
}

// mayFollowMemory reports whether the chain is what a lack of memory in some process would bring about.
func (c *chain) mayFollowMemory() bool {
	root := c.root()
	if _, isCertain := standingOf(root); isCertain {
		return false
	}
	words := scan.FirstBytes(root.String(), longLookahead)
	isRefusedLocally := refusals.occursIn(words) && scan.ContainsAny(words, localHosts)
	return silences.occursIn(words) || isRefusedLocally || c.hasLostPeer()
}

// blameMemory puts a lack of memory before its effects, whichever was printed first or as the last word.
func (r ranking) blameMemory() {
	if len(r) == 0 || !r[0].mayFollowMemory() {
		return
	}
	at := slices.IndexFunc(r, func(c *chain) bool {
		isUnrelated := c.isOutlived && r[0].standing == Fatal
		return c.standing > Harmless && !isUnrelated && c.root().isOutOfMemory()
	})
	if at <= 0 {
		return
	}
	memory := r[at]
	memory.standing = max(r[0].standing, Thrown)
	copy(r[1:], r[:at])
	r[0] = memory
}

var leftovers = newPhrases("already exists", "filealreadyexistsexception", "alreadybeingcreatedexception",
	"path_already_exists", "location_already_exists")

// MayBeLeftover reports whether the error is one that a second attempt gets from what the first one wrote.
func (e *Error) MayBeLeftover() bool {
	return e != nil && leftovers.occursIn(scan.FirstBytes(e.String(), longLookahead))
}
