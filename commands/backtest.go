package commands

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/report"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

func backtestVerb() Verb {
	return inTerminal(Verb{
		Name:    "backtest",
		Summary: "Show the alerts that stored runs would have brought; sends and stores nothing",
		Flags:   []Flag{sinceFlag("all"), clusterFlag},
		run:     backtest,
	})
}

// Trial is the settings that a backtest tries.
type Trial struct {
	Rules  rules.Settings
	Alerts alert.Settings
}

type backtestData struct {
	Runs     int             `json:"runs"`
	Alerts   []replayedAlert `json:"alerts"`
	Withheld int             `json:"withheld"`
	Note     string          `json:"note"`
}

// replayedAlert is an alert that would have been sent.
type replayedAlert struct {
	alertData
	Thread bool `json:"thread,omitempty"` // it goes into an earlier alert's thread, and is no new message
}

const stallsNote = "Stalls cannot be replayed: they need samples of running jobs, and only finished runs are stored."

func backtest(c *call) (Result, error) {
	since, err := c.since("all")
	if err != nil {
		return Result{}, err
	}
	decider, err := trialDecider(c)
	if err != nil {
		return Result{}, err
	}
	data := backtestData{Alerts: []replayedAlert{}, Note: stallsNote}
	err = c.Store.View(func(tx *store.Tx) error {
		decider.Audience = tx.Audience()
		decider.Load = tx.Load
		decider.Past = tx.Past
		decider.RunsBefore = tx.RunsBefore
		decider.Zone = c.clock.Zone
		show := func(alerts []alert.Alert) {
			for _, a := range alerts {
				// An alert that lacks only someone to go to is shown: owners may not be set up yet.
				if a.Withheld == "" || a.Withheld == alert.NoRecipient {
					data.Alerts = append(data.Alerts, replayedAlert{alertData: alertDataOf(a), Thread: a.Follows != ""})
				} else {
					data.Withheld++
				}
			}
		}
		late, err := replayDeadlines(c, tx, decider, since)
		if err != nil {
			return err
		}
		show(late)
		replay := alert.Replay{Decider: decider, History: tx.History, Runs: tx.Runs}
		return c.scope(since).EachRun(c.ctx, tx, func(job *analyzer.Job) {
			data.Runs++
			show(replay.Next(job))
		})
	})
	if err != nil {
		return Result{}, err
	}
	slices.SortStableFunc(data.Alerts, func(a, b replayedAlert) int { return cmp.Compare(a.At, b.At) })
	return Result{Data: data, Reply: data.reply(c.clock.Zone)}, nil
}

// trialDecider decides by the request's settings if it has any, and else by those in force.
func trialDecider(c *call) (*alert.Decider, error) {
	decider := &alert.Decider{Settings: c.Alerts, Rules: c.Rules, Unasked: true}
	if c.Trial != nil {
		engine, err := rules.New(c.Trial.Rules)
		if err != nil {
			return nil, err
		}
		decider.Rules = engine
		decider.Settings = c.Trial.Alerts
	}
	// The point is to see the alerts before they are switched on.
	decider.Settings.Alerts.Enabled = true
	return decider, nil
}

func (d backtestData) reply(zone *time.Location) reply.Reply {
	const mostRows = 31 // a month of days
	byDay := kindCounts{}
	byName := kindCounts{}
	byRecipient := kindCounts{}
	inThreads := 0
	for _, a := range d.Alerts {
		if a.Thread {
			inThreads++
			continue
		}
		byDay.add(time.UnixMilli(a.At).In(zone).Format(time.DateOnly), a.Kind)
		byName.add(cmp.Or(a.Name, "(an incident)"), a.Kind)
		for _, to := range a.To {
			byRecipient.add(string(to), a.Kind)
		}
		if len(a.To) == 0 {
			byRecipient.add("(nobody)", a.Kind)
		}
	}
	days := slices.Sorted(maps.Keys(byDay))
	latestDays := days[max(len(days)-mostRows, 0):]

	var r reply.Reply
	messages := units.Plural(len(d.Alerts)-inThreads, "alert")
	r.Addf(reply.Headline, "%s would have brought %s.", units.Plural(d.Runs, "run"), messages)
	if inThreads > 0 {
		r.Addf(reply.Note, "%d more would have gone into the threads of earlier alerts, not out as new messages.", inThreads)
	}
	if d.Withheld > 0 {
		r.Addf(reply.Note, "%d more would have been held back "+
			"as repeats, muted, outside alerts.queues, part of an incident, or failures that are no news.", d.Withheld)
	}
	r.Add(reply.Note, stallsNote)
	byDay.addTable(&r, "By day", latestDays)
	byName.addTable(&r, "By name", first(mostRows, byName.mostFirst()))
	byRecipient.addTable(&r, "To whom", first(mostRows, byRecipient.mostFirst()))
	return r
}

// kindCounts counts alerts by a key, such as their day, and under each key by kind.
type kindCounts map[string]map[alert.Kind]int

func (k kindCounts) add(key string, kind alert.Kind) {
	if k[key] == nil {
		k[key] = map[alert.Kind]int{}
	}
	k[key][kind]++
}

// mostFirst returns the keys by falling number of alerts.
func (k kindCounts) mostFirst() []string {
	totals := map[string]int{}
	for key, byKind := range k {
		for _, count := range byKind {
			totals[key] += count
		}
	}
	return report.LargestFirst(totals)
}

// addTable shows the counts under some of the keys.
func (k kindCounts) addTable(r *reply.Reply, heading string, keys []string) {
	if len(keys) == 0 {
		return
	}
	if len(keys) < len(k) {
		heading += fmt.Sprintf(" (%d of %d; --json has all)", len(keys), len(k))
	}
	r.Add(reply.Heading, heading)
	table := r.AddTable()
	for _, key := range keys {
		var counts []string
		for _, kind := range slices.Sorted(maps.Keys(k[key])) {
			counts = append(counts, fmt.Sprintf("%d %s", k[key][kind], kind))
		}
		table.Row(words.ShortName(key), words.Dots(counts...))
	}
}
