package errtree

import (
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// Standing is how much a chain says of why the work failed. A greater one says more.
type Standing int

// The standings.
const (
	Harmless    Standing = iota // printed by programs that work; never a report's Chain
	Retried                     // the program went on to try again
	Closing                     // says only that the work failed
	Consequence                 // follows from a failure elsewhere, as "SparkContext was shut down" does
	Exit                        // gives only a program's exit code
	Warning                     // logged below the level of an error
	Logged                      // words logged as an error, with no exception and no known meaning
	Symptom                     // an error that another often lies behind, such as a lost executor
	Thrown                      // an error in its own right
	Fatal                       // the error that the text says ended the work
)

// judge goes by the root's words first, and then by how the chain was printed.
func (c *chain) judge() Standing {
	all := slices.Concat(c.within, c.errors)
	says := func(phrases *phraseSet) bool {
		return slices.ContainsFunc(all, func(e *Error) bool { return phrases.occursIn(e.Message) })
	}
	endedPython := c.isTraceback && !c.isLoggedLow()
	c.hasLastWords = c.level == "FATAL" || c.isComplaint || endedPython || says(lastWords)
	c.hasTaskTrouble = says(taskTrouble)
	endedWork := c.hasLastWords
	failedTask := says(taskFailures)
	endedNothing := !endedWork && !failedTask
	standing, isCertain := c.rootStanding()
	mayBeOutlived := endedNothing && !isCertain
	// The lowest bit is the first attempt's, which finds nothing left over.
	followsAnAttempt := c.attempts > 1

	switch {
	case c.isIgnored, endedNothing && (says(harmless) || c.hasHarmlessStack()):
		return Harmless
	case standing <= Exit:
		return standing
	case mayBeOutlived && says(retries):
		return Retried
	case mayBeOutlived && c.isLoggedLow():
		return Warning
	case standing == Symptom, followsAnAttempt && c.root().MayBeLeftover():
		return Symptom
	case endedWork:
		return Fatal
	case failedTask:
		return Thrown
	}
	return standing
}

func (c *chain) isLoggedLow() bool {
	return slices.Contains([]string{"TRACE", "DEBUG", "INFO", "WARN", "WARNING"}, c.level)
}

func (c *chain) hasHarmlessStack() bool {
	frames := c.root().Frames
	const topFrames = 6
	return slices.ContainsFunc(frames[:min(len(frames), topFrames)], func(f Frame) bool {
		return hasAnySuffix(f.Function, harmlessCalls)
	})
}

// rootStanding judges a chain by its words alone. A certain error is one at whatever level it was logged.
func (c *chain) rootStanding() (standing Standing, isCertain bool) {
	root := c.root()
	standing, isCertain = standingOf(root)
	if standing == Logged && len(c.errors) > 1 {
		return Thrown, false // it was given as a cause
	}
	// Whatever broke a connection to a process that has died, the death is what matters.
	if standing == Thrown && !isCertain && c.hasLostPeer() {
		return Symptom, false
	}
	return standing, isCertain
}

// hasLostPeer reports whether the root is a broken connection to another of the job's own processes.
func (c *chain) hasLostPeer() bool {
	root := c.root()
	if !slices.Contains(brokenConnections, simpleName(root.Type)) {
		return false
	}
	namesPeer := func(e *Error) bool { return lostPeers.occursIn(e.String()) }
	return root.lostItsJVM() || slices.ContainsFunc(c.errors, namesPeer)
}

// lostItsJVM reports whether the error is PySpark's, on finding that the driver's JVM is gone.
func (e *Error) lostItsJVM() bool {
	isInPy4J := e.isPython() && strings.Contains(e.Frames[0].File, "py4j")
	return isInPy4J && slices.Contains(brokenConnections, simpleName(e.Type))
}

// standingOf judges one error by its words.
func standingOf(e *Error) (standing Standing, isCertain bool) {
	message := scan.FirstBytes(e.Message, 2*longLookahead)
	class := simpleName(e.Type)
	if class == "OutOfMemoryError" || certainties.occursIn(message) {
		return Thrown, true
	}
	if standing, isKnown := typeStandings[class]; isKnown {
		return standing, false
	}
	if message == "" && slices.Contains(bareWrappers, class) {
		return Closing, false
	}
	if saysOnlyThatItFailed(message) {
		return Closing, false
	}
	if standing, isSaid := statements.strongest(message); isSaid {
		return standing, false
	}
	if standing, isSaid := messages.strongest(message); isSaid {
		return standing, false
	}
	if e.Type != "" || len(e.Frames) > 0 || startsAsError(message) || strings.HasPrefix(message, inThread) {
		return Thrown, false
	}
	if exitHints.occursIn(message) {
		return Closing, false
	}
	return Logged, false
}
