package commands

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/store"
)

// Nothing is changed on a guess. These offer the exact command instead.

// change runs a verb that changes something, if it is clear which jobs are meant.
func (c *call) change(verb Verb) (Result, error) {
	if c.Thread != "" {
		in, err := c.read()
		if err == nil && in.Plain && in.Verb == verb.Name {
			return c.follow(in)
		}
	}
	result, err := c.carryOut(verb)
	doubted, isDoubted := errors.AsType[doubtedName](err)
	const shortCommand = 2 // arguments
	mayBeInWords := verb.Name == "mute" && len(c.Args) > shortCommand && errors.As(err, new(UsageError))
	if !isDoubted && !mayBeInWords {
		return result, err
	}
	in, readErr := c.read()
	switch {
	case readErr != nil:
		return Result{}, readErr
	case isDoubted && doubted.doubt == intent.Resembles && intent.MayBeNewName(doubted.name) && !c.undoes():
		return c.changeAsTyped(verb, in, doubted.name)
	case isDoubted && doubted.doubt == intent.Resembles:
		return c.offerNames(verb, in, doubted.name)
	case !isDoubted && len(in.Unread) > 0:
		return Result{}, err
	}
	return c.follow(in)
}

// changeAsTyped takes one word for the name of a job that has yet to run, and offers the known names that are like it.
func (c *call) changeAsTyped(verb Verb, in intent.Intent, name string) (Result, error) {
	near := c.nearNames(verb, in, name)
	c.Typed = ""
	result, err := c.carryOut(verb)
	if err == nil && len(near.offers) > 0 {
		near.text = fmt.Sprintf("Nothing is named %q yet. If you meant a job that has run:", words.ShortName(name))
		c.addOffers(&result.Reply, near)
	}
	return result, err
}

// offerNames offers the command with each name that may be meant, and then with the name as it is.
func (c *call) offerNames(verb Verb, in intent.Intent, name string) (Result, error) {
	q := c.nearNames(verb, in, name)
	q.text = fmt.Sprintf("No job is named %q, so nothing has changed. Which do you mean?", words.ShortName(name))
	if !c.undoes() {
		asTyped := c.withName(verb, name, "name:"+name)
		label := asTyped.label(fmt.Sprintf("%q, which has yet to run", words.ShortName(name)))
		q.offers = append(q.offers, offer{label: label, command: asTyped})
	}
	return c.put(q)
}

// nearNames offers the command as it was typed with each known name that may be meant.
func (c *call) nearNames(verb Verb, in intent.Intent, name string) question {
	if len(in.Jobs) == 0 || in.Jobs[0].How == intent.ByUnknownName {
		return question{}
	}
	in.Verb = verb.Name
	found, _ := c.resolve(in) // a number that no run has may still be a name
	q := question{note: found.note}
	for _, each := range found.choices {
		meant := c.withName(verb, name, each.args...)
		q.offers = append(q.offers, offer{label: meant.label(each.label), command: meant})
	}
	return q
}

// withName returns the command as it was typed, with a selector in the place of a name.
func (c *call) withName(verb Verb, name string, selector ...string) command {
	typed := strings.Fields(name)
	args := c.Args
	for i := range args {
		if slices.Equal(first(len(typed), args[i:]), typed) {
			args = slices.Concat(args[:i], selector, args[i+len(typed):])
			break
		}
	}
	return command{verb: verb, jobs: args, flags: c.Flags}
}

// undoes reports whether the request ends a subscription, a mute or a claim.
func (c *call) undoes() bool { return strings.HasPrefix(c.Verb, "un") || c.isSet("remove") }

// followWish offers a command. It runs one only when that was typed in an alert's thread, and lacks just the job.
func (c *call) followWish(in intent.Intent, base command) (Result, error) {
	base = c.completeWish(base)
	found, err := c.resolve(in)
	if err != nil {
		return Result{}, err
	}
	isClear := found.question == ""
	if isClear && in.Plain && len(in.Jobs) == 0 {
		return c.runAs(base.about(found.choices[0].args...), "")
	}
	if len(in.Jobs) == 0 && c.Thread == "" {
		if saved := c.savedHere(in.Verb); len(saved) > 0 {
			found = among(saved, "Which do you mean?")
		}
	}
	if isClear && in.ForGood {
		base = c.orUnsubscribe(base, found.choices[0])
	}
	if isClear {
		found.question = "Is this what you want?"
		found.note = found.reason
	}
	found.note = strings.TrimSpace(found.note + " " + c.caveats(in, base))
	found.question = "Nothing has changed yet. " + found.question
	found.isOfName = false
	for i, each := range found.choices {
		found.choices[i].label = base.label(each.label)
	}
	return c.askWhich(found, base)
}

// caveats say where an offer may fall short of what was wished for.
func (c *call) caveats(in intent.Intent, offered command) string {
	var caveats []string
	isUnknown := len(in.Jobs) > 0 && in.Jobs[0].How == intent.ByUnknownName
	if isUnknown {
		caveats = append(caveats, "No job that hjob has seen has that name yet.")
	}
	if in.OnceDone {
		caveats = append(caveats, "hjob tells of trouble, and not of a run that ends well.")
	}
	if in.ForGood && offered.verb.Name == "mute" {
		caveats = append(caveats,
			"A mute runs out. To stop alerts for good, end the subscription or claim that brings them.")
	}
	knowsNoJob := len(in.Jobs) == 0 || isUnknown
	if knowsNoJob && c.startsWithVerb() && len(c.Args) > 1 && !in.Plain {
		caveats = append(caveats, "To give a name of several words as it is, put it in quotes.")
	}
	return strings.Join(caveats, " ")
}

// completeWish makes a command one that the caller could type, with nothing left to a default.
func (c *call) completeWish(wished command) command {
	if wished.verb.Name == "mute" {
		wished.last = cmp.Or(wished.last, "1d")
	}
	if c.Caller.Terminal {
		delete(wished.flags, meFlag.Name)
	}
	return wished
}

// orUnsubscribe puts the end of a subscription in a mute's place, if the caller or their channel has one to the job.
func (c *call) orUnsubscribe(mute command, job choice) command {
	audience, _ := readAudience(c.Store) // if that fails, the mute is still worth offering
	for _, to := range []alert.Recipient{c.Caller.User, c.Caller.Channel} {
		isIt := func(s alert.Subscription) bool {
			return s.To == to && strings.EqualFold(string(s.Selector), job.args[0])
		}
		if !slices.ContainsFunc(audience.Subscriptions, isIt) {
			continue
		}
		ending := command{verb: unsubscribeVerb()}
		if to == c.Caller.User {
			ending.flags = map[string]string{meFlag.Name: "true"}
		}
		return ending
	}
	return mute
}

// label says what a button that changes something does to a job.
func (m command) label(job string) string {
	switch {
	case m.verb.Name == "mute" && m.last != "":
		return "Mute " + job + " for " + m.last
	case m.verb.Name == "subscribe":
		return "Subscribe to " + job
	case m.verb.Name == "unsubscribe":
		return "Unsubscribe from " + job
	case m.flags["remove"] == "true":
		return "Give up " + job
	}
	return words.Capital(m.verb.Name) + " " + job
}

// savedHere returns what the caller could unmute or unsubscribe from.
func (c *call) savedHere(verb string) []choice {
	var saved []choice
	isHere := func(to alert.Recipient) bool { return to != "" && (to == c.Caller.User || to == c.Caller.Channel) }
	// If the store cannot be read, recent jobs are offered instead.
	_ = c.Store.View(func(tx *store.Tx) error {
		add := func(selector alert.Selector, by alert.Recipient) {
			isRepeat := slices.ContainsFunc(saved, func(each choice) bool { return each.args[0] == string(selector) })
			if !isRepeat && c.finder.MayName(tx, selector, by) {
				saved = append(saved, choice{label: words.ShortName(string(selector)), args: []string{string(selector)}})
			}
		}
		audience := tx.Audience()
		for _, m := range audience.Mutes {
			if verb == "unmute" && isHere(m.For) && c.now.Before(m.Until) {
				add(m.Selector, m.By)
			}
		}
		for _, s := range audience.Subscriptions {
			if verb == "unsubscribe" && isHere(s.To) {
				add(s.Selector, s.By)
			}
		}
		return nil
	})
	return saved
}
