package commands

import (
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

// With a job's name, subscriptions answers "who owns it?", "is it muted?" and "am I subscribed to it?"

// subscriptionsOfJob lists a job's owners, and those of the caller's subscriptions, mutes and claims that cover it.
func subscriptionsOfJob(c *call, own ownAudience) (Result, error) {
	job, err := c.finder.Find(c.ctx, c.phrase())
	if err != nil {
		return Result{}, err
	}
	all, err := readAudience(c.Store)
	if err != nil {
		return Result{}, err
	}
	owners := c.Alerts.OwnersOf(job, all.Claims)
	inCharge := c.Alerts.InChargeOf(job, all.Claims)
	own.Subscriptions = keep(own.Subscriptions, func(s alert.Subscription) bool { return s.Selector.Matches(job) })
	own.Claims = keep(own.Claims, func(claim alert.Claim) bool { return claim.Selector.Matches(job) })
	own.Mutes = keep(own.Mutes, func(m alert.Mute) bool {
		isInCharge := func(owner alert.Recipient) bool { return slices.Contains(inCharge, owner) }
		return m.Selector.Matches(job) && (len(m.OwnedBy) == 0 || slices.ContainsFunc(m.OwnedBy, isInCharge))
	})

	var r reply.Reply
	r.AddSpans(reply.Text, ownersLine(job, owners)...)
	whom := words.Optional(!c.Caller.Terminal, " for you or this channel")
	if len(own.Mutes) == 0 {
		r.Addf(reply.Text, "It is not muted%s.", whom)
	}
	if len(own.Subscriptions) == 0 {
		r.Addf(reply.Text, "There is no subscription to it%s. Its owners hear about it anyway.", whom)
	}
	if job.User != "" {
		r.Addf(reply.Note, "It runs as the Hadoop user %s.", job.User)
	}
	addAudienceTables(c, &r, own, unlimited)
	data := audienceDataOf(own)
	data.Owners = owners
	return Result{Data: data, Reply: r}, nil
}

func ownersLine(job *analyzer.Job, owners []alert.Recipient) []reply.Span {
	if len(owners) == 0 {
		return []reply.Span{{Text: words.Title(job) + " has no owner that hjob knows of."}}
	}
	line := []reply.Span{{Text: words.Title(job) + " belongs to "}}
	for i, owner := range owners {
		if i > 0 {
			line = append(line, reply.Span{Text: " and "})
		}
		line = append(line, words.Who(owner))
	}
	return append(line, reply.Span{Text: "."})
}
