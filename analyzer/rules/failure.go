package rules

import (
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/failure"
)

var failureRule = Rule{
	ID: "failure",
	Doc: "The job failed or was killed, or its attempts keep failing. " +
		"The finding names the root cause rather than the last message, shows the line that proves it, and gives the " +
		"fix.",
	engines: everyEngine,
	always:  true,
	run:     checkFailure,
}

func checkFailure(in input) []advice {
	cause := in.failure
	keepsFailing := in.holdKind() == analyzer.HoldFailing
	gotPastIt := in.Job.State == analyzer.Succeeded || (in.Job.State.Live() && !keepsFailing)
	if cause == nil || gotPastIt {
		return nil
	}
	a := advice{
		summary:  cause.Summary,
		action:   cause.Action,
		evidence: in.whichAttemptFailed(cause),
		quote:    cause.Detail,
		settings: cause.Settings,
		severity: analyzer.Critical,
		admin:    cause.Admin,
	}
	if cause.Cause == failure.Killed {
		a.severity = analyzer.Info
	}
	a.say(strings.Join(cause.Context, " "))
	return []advice{a}
}

// whichAttemptFailed is a sentence, or nothing if the failure is no attempt's.
func (in input) whichAttemptFailed(cause *analyzer.Failure) string {
	if cause.Attempt == "" {
		return ""
	}
	attempt := cause.Attempt + in.ofVertex(cause.Attempt)
	if cause.Host != "" {
		attempt += " on " + cause.Host
	}
	// An id keeps its case, and a word that starts a sentence does not.
	if rest, isWord := strings.CutPrefix(attempt, "task "); isWord {
		attempt = "Task " + rest
	}
	return attempt + " failed."
}

// Cause is a [[cause]] table: a failure that is particular to a site. It wins over the built-in causes.
type Cause struct {
	ID      string `toml:"id"`
	Match   string `toml:"match"`   // a regular expression, tried on each error of a chain as "Type: message"
	Summary string `toml:"summary"` // a clause that follows "failed because"
	Action  string `toml:"action"`
}

func newCatalogue(causes []Cause) (failure.Catalogue, error) {
	var own []failure.SiteCause
	for _, cause := range causes {
		own = append(own, failure.SiteCause(cause))
	}
	return failure.New(own)
}
