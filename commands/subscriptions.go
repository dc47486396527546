package commands

import (
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

func subscriptionsVerb() Verb {
	return Verb{
		Name:    "subscriptions",
		Usage:   "[NAME|ID]",
		Summary: "List the subscriptions, mutes and claims of this channel, and yours; with a job, its owners too",
		Group:   aboutAlerts,
		Flags:   []Flag{channelFlag, personFlag},
		run:     subscriptions,
	}
}

type audienceData struct {
	Subscriptions []subscriptionData `json:"subscriptions"`
	Mutes         []muteData         `json:"mutes"`
	Claims        []claimData        `json:"claims"`
	Owners        []alert.Recipient  `json:"owners,omitempty"` // of the job that was named
}

func subscriptions(c *call) (Result, error) {
	own, err := readOwnAudience(c)
	if err != nil {
		return Result{}, err
	}
	if c.phrase() != "" {
		return subscriptionsOfJob(c, own)
	}
	var r reply.Reply
	addAudience(c, &r, own, unlimited)
	if len(own.Mutes) == 0 && own.hidden == 0 {
		r.Add(reply.Note, "No mutes.")
	}
	return Result{Data: audienceDataOf(own), Reply: r}, nil
}

func audienceDataOf(own ownAudience) audienceData {
	data := audienceData{Subscriptions: []subscriptionData{}, Mutes: []muteData{}, Claims: []claimData{}}
	for _, s := range own.Subscriptions {
		data.Subscriptions = append(data.Subscriptions, subscriptionDataOf(s))
	}
	for _, m := range own.Mutes {
		data.Mutes = append(data.Mutes, muteDataOf(m))
	}
	for _, claim := range own.Claims {
		data.Claims = append(data.Claims, claimDataOf(claim))
	}
	return data
}

// ownAudience is what has been asked for that concerns the caller, or the place where they are.
type ownAudience struct {
	alert.Audience
	hidden int // how many entries are left out, as they may name jobs that the caller may not see
}

func readAudience(db *store.Store) (alert.Audience, error) {
	var audience alert.Audience
	err := db.View(func(tx *store.Tx) error {
		audience = tx.Audience()
		return nil
	})
	return audience, err
}

func readOwnAudience(c *call) (ownAudience, error) {
	place, err := c.place()
	if err != nil {
		return ownAudience{}, err
	}
	all, err := readAudience(c.Store)
	if err != nil {
		return ownAudience{}, err
	}
	// This may ask Slack, so it is done between the two transactions.
	isOwn := func(who alert.Recipient) bool { return place == "" || who == place || c.access.CallerIs(who) }
	var own ownAudience
	own.Subscriptions = keep(all.Subscriptions, func(s alert.Subscription) bool { return isOwn(s.To) })
	own.Claims = keep(all.Claims, func(claim alert.Claim) bool { return isOwn(claim.Owner) })
	own.Mutes = keep(all.Mutes, func(m alert.Mute) bool {
		return c.now.Before(m.Until) && (m.For == everyone || isOwn(m.For))
	})

	err = c.Store.View(func(tx *store.Tx) error {
		shows := func(selector alert.Selector, by alert.Recipient) bool {
			mayName := c.finder.MayName(tx, selector, by)
			if !mayName {
				own.hidden++
			}
			return mayName
		}
		own.Subscriptions = keep(own.Subscriptions, func(s alert.Subscription) bool { return shows(s.Selector, s.By) })
		own.Mutes = keep(own.Mutes, func(m alert.Mute) bool { return shows(m.Selector, m.By) })
		own.Claims = keep(own.Claims, func(claim alert.Claim) bool { return shows(claim.Selector, claim.By) })
		return nil
	})
	if err != nil {
		return ownAudience{}, err
	}
	return own, nil
}

// addAudience lists at most so many subscriptions, mutes and claims.
func addAudience(c *call, r *reply.Reply, own ownAudience, most int) {
	if len(own.Subscriptions) == 0 {
		r.Add(reply.Headline, "No subscriptions")
		r.Add(reply.Text, c.hint("Owners hear about their jobs anyway. hjob subscribe NAME follows another."))
	} else {
		r.Add(reply.Headline, units.Plural(len(own.Subscriptions), "subscription"))
	}
	addAudienceTables(c, r, own, most)
}

func addAudienceTables(c *call, r *reply.Reply, own ownAudience, most int) {
	table := r.AddColumns([]reply.Column{
		{Title: "Jobs"},
		{Title: "to"},
		{Title: "Kinds", SelfEvident: true},
		{Title: "Limits", SelfEvident: true},
	})
	for _, s := range first(most, own.Subscriptions) {
		table.Row(words.ShortName(string(s.Selector)), words.Who(s.To), kindList(s.Kinds), limitsOf(s))
	}

	if len(own.Mutes) > 0 {
		r.Add(reply.Heading, "Muted")
	}
	table = r.AddColumns([]reply.Column{{Title: "Jobs"}, {Title: "for"}, {Title: "until"}})
	for _, m := range first(most, own.Mutes) {
		table.Row(words.ShortName(string(m.Selector)), muted(m.For), c.clock.Time(m.Until))
	}

	if len(own.Claims) > 0 {
		r.Add(reply.Heading, "Claimed")
	}
	table = r.AddColumns([]reply.Column{{Title: "Jobs"}, {Title: "owner"}})
	for _, claim := range first(most, own.Claims) {
		table.Row(words.ShortName(string(claim.Selector)), words.Who(claim.Owner))
	}
	addHiddenNote(r, own.hidden)
}
