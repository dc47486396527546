package commands

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/deadline"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/words"
)

// The terms of a subscription: its kinds, its deadline and its limit. Each is a flag, or words after the name.

var (
	byFlag = Flag{
		Name:  "by",
		Value: "HH:MM",
		Help:  "a daily deadline, in time_zone: warn as soon as it is at risk; off removes it",
	}
	slowerThanFlag = Flag{
		Name:  "slower-than",
		Value: "DURATION",
		Help:  "your own limit on a run's duration, such as 2h; off removes it",
	}
)

// terms is what a subscribe command asks for. A nil field was not stated, and a zero value removes the old one.
type terms struct {
	kinds      []alert.Kind
	deadline   *string
	slowerThan *time.Duration
}

// phrasing is a way to state a flag in words. The pattern's group is the value; without one, the flag is off.
type phrasing struct {
	flag    string
	pattern *regexp.Regexp
}

// A deadline's value starts like a time, so that "orders by region" stays a name.
var phrasings = []phrasing{
	{flag: byFlag.Name, pattern: regexp.MustCompile(`^(?:by|before|deadline):? (-?\d.*|noon|midday|midnight|off|none)$`)},
	{flag: byFlag.Name, pattern: regexp.MustCompile(`^(\d{1,2}:\d\d(?: ?[ap]m)?|\d{1,2} ?[ap]m)$`)},
	{flag: byFlag.Name, pattern: regexp.MustCompile(`^by()$`)},
	{flag: byFlag.Name, pattern: regexp.MustCompile(`^no deadline$`)},
	{flag: slowerThanFlag.Name, pattern: regexp.MustCompile(`^(?:slower|longer)[ -]than ?(.*)$`)},
	{flag: slowerThanFlag.Name, pattern: regexp.MustCompile(`^no limit$`)},
}

// mostPhraseWords fits "slower than 1 hour 30 minutes".
const mostPhraseWords = 6

// leadIns may stand before a phrase, and mean nothing: "and done by 7", "if slower than 2h".
var leadIns = []string{"and", "or", "if", "when", "with", "done", "finished", "due", "deadline", "by", "before", "at"}

// readTerms returns the words that name the jobs, and the terms.
func readTerms(c *call) (name []string, t terms, err error) {
	stated := map[string]string{}
	name = c.Args
	for _, flag := range []string{byFlag.Name, slowerThanFlag.Name} {
		if value, isGiven := c.Flags[flag]; isGiven {
			name, stated[flag] = withStrayUnit(name, value)
		}
	}
	name, t.kinds, err = cutTerms(c, name, stated)
	if err != nil {
		return nil, terms{}, err
	}

	flagKinds, err := parseKinds(c.Flags["kinds"])
	if err != nil {
		return nil, terms{}, err
	}
	t.kinds = append(t.kinds, flagKinds...)
	if value, isStated := stated[byFlag.Name]; isStated {
		by, err := parseDeadline(value, c.now.In(c.clock.Zone))
		if err != nil {
			return nil, terms{}, err
		}
		t.deadline = &by
	}
	if value, isStated := stated[slowerThanFlag.Name]; isStated {
		limit, err := parseLimit(value)
		if err != nil {
			return nil, terms{}, err
		}
		t.slowerThan = &limit
	}
	return name, t, nil
}

// cutTerms takes kinds and phrases, in any order, off the end of the arguments. It adds each phrase's value to those
// stated, by flag.
func cutTerms(c *call, args []string, stated map[string]string) (name []string, kinds []alert.Kind, err error) {
	name = args
	for {
		var more []alert.Kind
		name, more = cutKinds(name)
		kinds = append(more, kinds...)

		rest, flag, value := cutPhrase(name)
		// A job that is called "top sellers by 7" needs no quotes.
		if flag == "" || isKnownName(c, tidy(strings.Join(name, " "))) {
			return name, kinds, nil
		}
		if other, twice := stated[flag]; twice && other != value {
			return nil, nil, usagef("--%s is given twice, as %q and %q. A subscription has only one",
				flag, words.ShortName(value), words.ShortName(other))
		}
		name = rest
		stated[flag] = value
	}
}

var strayUnit = regexp.MustCompile(`(?i)^([ap]\.?m\.?|hours?|hrs?|minutes?|mins?|days?|weeks?)$`)

// withStrayUnit mends "--by 7 pm" and "--slower-than 2 hours", whose last word arrives as an argument.
func withStrayUnit(args []string, value string) (rest []string, whole string) {
	endsInDigit := strings.TrimRight(value, "0123456789") != value
	i := slices.IndexFunc(args, strayUnit.MatchString)
	if !endsInDigit || i < 0 || len(args) == 1 {
		return args, value
	}
	return slices.Concat(args[:i], args[i+1:]), value + " " + args[i]
}

// cutPhrase takes the shortest phrase off the end of the arguments. The flag is empty if they end in none.
func cutPhrase(args []string) (rest []string, flag, value string) {
	for start := len(args) - 1; start >= max(len(args)-mostPhraseWords, 0); start-- {
		phrase := strings.ToLower(tidy(strings.Join(args[start:], " ")))
		for _, p := range phrasings {
			match := p.pattern.FindStringSubmatch(phrase)
			if match == nil {
				continue
			}
			value = "off"
			if len(match) > 1 {
				value = match[1]
			}
			return withoutLeadIns(args[:start]), p.flag, value
		}
	}
	return args, "", ""
}

func withoutLeadIns(args []string) []string {
	for len(args) > 0 && slices.Contains(leadIns, strings.ToLower(args[len(args)-1])) {
		args = args[:len(args)-1]
	}
	return args
}

func meansOff(value string) bool {
	return slices.Contains([]string{"off", "none", "never"}, strings.ToLower(value))
}

// parseDeadline returns the deadline as 07:00, or nothing for "off". The site's own zone may follow the time.
func parseDeadline(value string, now time.Time) (string, error) {
	if meansOff(value) {
		return "", nil
	}
	if value == "" {
		return "", usagef("say by when: hjob subscribe daily_orders by 07:00")
	}
	abbreviation, _ := now.Zone()
	for _, zone := range []string{abbreviation, now.Location().String()} {
		value = strings.TrimSuffix(strings.ToLower(value), " "+strings.ToLower(zone))
	}
	by, err := deadline.ParseTime(words.ShortName(value))
	if err != nil {
		return "", usagef("%v. A deadline is daily, and in hjob's time zone, %s", err, now.Location())
	}
	return by.String(), nil
}

// parseLimit returns 0 for "off".
func parseLimit(value string) (time.Duration, error) {
	if meansOff(value) {
		return 0, nil
	}
	limit, err := units.ParseSpan(value)
	if err != nil || limit < time.Second {
		return 0, usagef("slower than what? %q is not a limit: write a duration with its unit, such as 90m or 2h",
			words.ShortName(value))
	}
	return limit, nil
}

// kindsAfter returns the kinds of a subscription that is made again. A new deadline or limit alone changes none.
func (t terms) kindsAfter(old []alert.Kind) []alert.Kind {
	statesLimit := t.deadline != nil || t.slowerThan != nil
	if statesLimit && len(t.kinds) == 0 {
		return old
	}
	return changedKinds(old, t.kinds)
}

// applyTo gives a subscription the deadline and the limit that were stated. Either would be idle without its kind,
// so it brings that.
func (t terms) applyTo(s alert.Subscription) alert.Subscription {
	if t.deadline != nil {
		s.Deadline = *t.deadline
	}
	if t.slowerThan != nil {
		s.SlowerThan = *t.slowerThan
	}
	if len(s.Kinds) == 0 {
		return s
	}
	if s.SlowerThan > 0 {
		s.Kinds = union(s.Kinds, []alert.Kind{alert.Slow})
	}
	if s.Deadline != "" {
		s.Kinds = union(s.Kinds, []alert.Kind{alert.Late})
	} else if t.deadline != nil && len(s.Kinds) > 1 {
		s.Kinds = keep(s.Kinds, func(kind alert.Kind) bool { return kind != alert.Late })
	}
	return s
}

func sameTerms(a, b alert.Subscription) bool {
	return slices.Equal(a.Kinds, b.Kinds) && a.Deadline == b.Deadline && a.SlowerThan == b.SlowerThan
}

// singlesOutLate reports whether late alerts were asked for by name, and not as one of all kinds.
func (t terms) singlesOutLate() bool {
	return slices.Contains(t.kinds, alert.Late) && len(t.kinds) < len(alert.Subscribable())
}
