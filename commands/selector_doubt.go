package commands

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/syntax"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/store"
)

// Words that fit no job may be a slip, or part of a sentence. These keep them from being saved as a selector.

// doubtedName stops a verb before it changes anything, so that the caller can be asked what they meant.
type doubtedName struct {
	name  string
	doubt intent.Doubt
}

func (d doubtedName) Error() string {
	return fmt.Sprintf("no job is named %q", words.ShortName(d.name))
}

// doubtAbout says why a person's words should not be saved as a selector. One that picks a job, or that they
// have put in quotes, is beyond doubt.
func (c *call) doubtAbout(typed string, selector alert.Selector) intent.Doubt {
	isExact := c.Typed == "" || !intent.Changes(c.Verb) || syntax.HasQuoted(c.Typed, typed)
	isOneWord := !strings.Contains(string(selector), " ")
	isSpeltOut := isOneWord && (namesRun(typed) || spellsOutKind.MatchString(string(selector)))
	endsAll := c.Verb == "unsubscribe" && selector == "all"
	if isExact || isSpeltOut || endsAll || len(typed) > longestSelector || c.fitsAJob(string(selector)) {
		return intent.NoDoubt
	}
	doubt := intent.NoDoubt
	// A store that cannot be read fails the verb a moment later.
	_ = c.withSite(nil, func(site intent.Site) { doubt = intent.JudgeName(typed, site) })
	isNamedOutright := doubt == intent.Resembles && strings.HasPrefix(string(selector), "name:")
	mayBeSaved := doubt == intent.Resembles || c.undoes()
	if isNamedOutright || (mayBeSaved && c.isSaved(selector)) {
		return intent.NoDoubt
	}
	return doubt
}

var spellsOutKind = regexp.MustCompile(`^(queue|user|name):.*[^.!]$`)

// fitsAJob reports whether a selector picks a job that the caller may see.
func (c *call) fitsAJob(selector string) bool {
	fits := false
	// A store that cannot be read fails the verb a moment later.
	_ = c.Store.View(func(tx *store.Tx) error {
		for job := range c.finder.Fitting(tx, alert.Selector(selector)) {
			if c.finder.Sees(job.Cluster) {
				fits = true
				break
			}
		}
		return nil
	})
	return fits
}

// isSaved reports whether a subscription, a mute or a claim that the caller may know of has a selector.
func (c *call) isSaved(selector alert.Selector) bool {
	isSaved := false
	_ = c.Store.View(func(tx *store.Tx) error {
		check := func(saved alert.Selector, by alert.Recipient) {
			isSaved = isSaved || (c.means(selector, saved) && c.finder.MayName(tx, saved, by))
		}
		audience := tx.Audience()
		for _, subscription := range audience.Subscriptions {
			check(subscription.Selector, subscription.By)
		}
		for _, mute := range audience.Mutes {
			check(mute.Selector, mute.By)
		}
		for _, claim := range audience.Claims {
			check(claim.Selector, claim.By)
		}
		return nil
	})
	return isSaved
}
