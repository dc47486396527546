package commands

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/report"
	"github.com/hjob-project/hjob/commands/internal/words"
)

// The flags that several verbs have, and how they are read.

var (
	// shareFlag is on every verb in Slack.
	shareFlag   = Flag{Name: "share", Help: "show the reply to the channel"}
	clusterFlag = Flag{Name: "cluster", Value: "NAME", Help: "only this cluster"}
	queueFlag   = Flag{Name: "queue", Value: "QUEUE", Help: "only this queue, and those under it"}
	limitFlag   = Flag{Name: "limit", Value: "N", Help: "at most this many"}
	csvFlag     = Flag{Name: "csv", Help: "write CSV that import reads back", TerminalOnly: true}
	pngFlag     = Flag{Name: "png", Value: "FILE", Help: "save the chart", TerminalOnly: true}
	meFlag      = Flag{Name: "me", Help: "by direct message, not in this channel"}
	channelFlag = Flag{Name: "channel", Value: "ID", Help: "for this Slack channel", TerminalOnly: true}
	personFlag  = Flag{Name: "user", Value: "ID", Help: "for this Slack user", TerminalOnly: true}
)

func sinceFlag(fallback string) Flag {
	help := "a duration such as 30d, a date such as 2026-01-31, or all (default " + fallback + ")"
	return Flag{Name: "since", Value: "WHEN", Help: help}
}

func (c *call) isSet(flag string) bool { return c.Flags[flag] == "true" }

const unlimited = 1 << 30

// limit returns --limit; without it, onScreen for a person and no limit for a program.
func (c *call) limit(onScreen int) (int, error) {
	const mostInSlack = 200 // more than a message can show
	typed, isGiven := c.Flags["limit"]
	if !isGiven {
		if c.Caller.Data {
			return unlimited, nil
		}
		return onScreen, nil
	}
	limit, err := strconv.Atoi(typed)
	if err != nil || limit < 1 {
		return 0, usagef("--limit is %q; it must be a whole number from 1", typed)
	}
	if !c.Caller.Terminal {
		return min(limit, mostInSlack), nil
	}
	return min(limit, unlimited), nil
}

func (c *call) since(fallback string) (time.Time, error) {
	typed, isGiven := c.Flags["since"]
	if !isGiven {
		typed = fallback
	}
	return ParseSince(typed, c.now.In(c.clock.Zone))
}

// ParseSince reads the value of --since. "all" is the zero time.
func ParseSince(typed string, now time.Time) (time.Time, error) {
	if strings.EqualFold(typed, "all") {
		return time.Time{}, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, typed, now.Location()); err == nil {
		return day, nil
	}
	span, err := units.ParseSpan(typed)
	if err != nil {
		return time.Time{}, usagef("--since is %q; write a duration such as 7d, a date such as 2026-01-31, or all", typed)
	}
	return now.Add(-span), nil
}

// choice returns a flag that must be one of some words, in the singular or the plural. The first is its default.
func (c *call) choice(flag string, choices ...string) (string, error) {
	typed, isGiven := c.Flags[flag]
	if !isGiven {
		return choices[0], nil
	}
	word := strings.ToLower(typed)
	for _, choice := range choices {
		if word == choice || word == plural(choice) || plural(word) == choice {
			return choice, nil
		}
	}
	return "", usagef("--%s is %q; it must be one of %s", flag, typed, strings.Join(choices, ", "))
}

func plural(noun string) string {
	if stem, endsInY := strings.CutSuffix(noun, "y"); endsInY {
		return stem + "ies"
	}
	return noun + "s"
}

// asksAbout reports whether a job is one that the caller may see, and that --cluster and --queue have not ruled out.
func (c *call) asksAbout(job *analyzer.Job) bool {
	queue := c.Flags["queue"]
	return c.finder.Sees(job.Cluster) && (queue == "" || job.InQueue(queue))
}

// scope is the runs since a time that the caller asks about.
func (c *call) scope(since time.Time) report.Scope {
	return report.Scope{Since: since, Wanted: c.asksAbout}
}

// inQueue words --queue for a headline.
func (c *call) inQueue() string {
	queue := c.Flags["queue"]
	return words.Optional(queue != "", " in "+queue)
}

// place is where the caller wants alerts: the channel that they typed in, or in a direct message themselves.
// It is empty in a terminal when neither --channel nor --user is given.
func (c *call) place() (alert.Recipient, error) {
	if !c.Caller.Terminal {
		if c.access.InDirectMessage() || c.isSet("me") {
			return c.Caller.User, nil
		}
		return c.Caller.Channel, nil
	}
	channel := alert.Recipient(strings.TrimPrefix(c.Flags["channel"], "#"))
	user := alert.Recipient(strings.TrimPrefix(c.Flags["user"], "@"))
	switch {
	case channel != "" && user != "":
		return "", usagef("give --channel or --user, not both")
	case channel != "" && !channel.IsChannel():
		return "", usagef("--channel is %q; "+
			"it must be a channel's id, such as C012ABCDE, from the bottom of its About tab", channel)
	case user != "" && !user.IsUser():
		return "", usagef("--user is %q; "+
			"it must be a Slack member id, such as U012ABCDE, from that person's profile", user)
	}
	return cmp.Or(channel, user), nil
}
