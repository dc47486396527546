// Package buttons makes the buttons under replies and alerts. A button holds its whole command,
// so it works after a restart, and with the rights of whoever presses it.
package buttons

import (
	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/commands/internal/syntax"
	"github.com/hjob-project/hjob/commands/reply"
)

// Details shows a job's whole diagnosis.
func Details(id string) reply.Button {
	return reply.Button{Label: "Details", Verb: "diagnose", Args: []string{id}, Flags: switchedOn("details")}
}

// NamedDetails is Details for a message about several jobs.
func NamedDetails(name, id string) reply.Button {
	const longestName = 40
	button := Details(id)
	button.Label += ": " + plaintext.Shorten(name, longestName)
	return button
}

// Log shows the telling part of a job's logs.
func Log(id string) reply.Button {
	return reply.Button{Label: "Log", Verb: "logs", Args: []string{id}}
}

// Share shows a job's diagnosis to the channel.
func Share(id string) reply.Button {
	return reply.Button{Label: "Share", Verb: "diagnose", Args: []string{id}, Flags: switchedOn("share")}
}

// WhySlower compares a run with the job's usual one.
func WhySlower(id string) reply.Button {
	return reply.Button{Label: "Why slower?", Verb: "compare", Args: []string{id}}
}

// History lists the other runs of a job.
func History(id string) reply.Button {
	return reply.Button{Label: "History", Verb: "history", Args: []string{id}}
}

// TopJobs ranks a queue's running jobs.
func TopJobs(cluster, queue string) reply.Button {
	return reply.Button{Label: "Top jobs", Verb: "top", Flags: map[string]string{"queue": queue, "cluster": cluster}}
}

// Subscribe sends a name's alerts to whoever presses it.
func Subscribe(name string) reply.Button {
	return reply.Button{
		Label: "Subscribe",
		Verb:  "subscribe",
		Args:  []string{syntax.Exactly(name)},
		Flags: switchedOn("me"),
	}
}

// MuteDay silences a name's alerts for a day.
func MuteDay(name string) reply.Button {
	return reply.Button{Label: "Mute 1 day", Verb: "mute", Args: []string{syntax.Exactly(name), "1d"}}
}

// MuteWeek silences a name's alerts for a week.
func MuteWeek(name string) reply.Button {
	return reply.Button{Label: "Mute 1 week", Verb: "mute", Args: []string{syntax.Exactly(name), "7d"}}
}

// Unmute ends a mute. Everyone is the value that the mute had for that flag.
func Unmute(selector, everyone string) reply.Button {
	return reply.Button{
		Label: "Unmute",
		Verb:  "unmute",
		Args:  []string{selector},
		Flags: map[string]string{"everyone": everyone},
	}
}

// OpenInHadoop opens one of Hadoop's own pages.
func OpenInHadoop(url string) reply.Button {
	return reply.Button{Label: "Open in Hadoop", URL: url}
}

// NotUseful votes against what a rule said of a job.
func NotUseful(rule, id string) reply.Button {
	return reply.Button{Label: "Not useful", Verb: "not-useful", Args: []string{rule, id}}
}

func switchedOn(flag string) map[string]string { return map[string]string{flag: "true"} }
