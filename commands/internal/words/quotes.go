package words

import (
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/commands/reply"
)

// These write error text, the same in a diagnosis and in an alert. The caller decides who may see it.

// AddError writes a failure's root error, where it was thrown, and the lines of the log that show it.
func AddError(r *reply.Reply, quote string, failure *analyzer.Failure) {
	logHasQuote := slices.ContainsFunc(failure.Log, func(line string) bool { return strings.Contains(line, quote) })
	if quote != "" && !logHasQuote {
		// Right under the settings, it would read as more to copy.
		if last := len(r.Blocks) - 1; last >= 0 && r.Blocks[last].Kind == reply.Code {
			r.Add(reply.Detail, "The error:")
		}
		r.AddCode(quote)
	}
	if failure.Where != "" {
		r.Add(reply.Detail, "It was thrown at "+failure.Where+".")
	}
	if len(failure.Log) > 0 {
		r.Add(reply.Detail, "From its log:")
		r.AddCode(failure.Log...)
	}
}

// AddLastWords writes the status text and last log lines of the task that holds a job up.
func AddLastWords(r *reply.Reply, hold *analyzer.Hold) {
	if hold.Status != "" {
		label := "The task's status:"
		if hold.Thread != "" {
			label = "The task's thread:"
		}
		r.Add(reply.Detail, label)
		r.AddCode(hold.Status)
	}
	if hold.LastLines != "" {
		r.Add(reply.Detail, "The last lines of its logs:")
		r.AddCode(strings.Split(hold.LastLines, "\n")...)
	}
}
