package commands

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

func usageVerb() Verb {
	return Verb{
		Name: "usage", Group: aboutClusters, run: usage, Summary: "Total the core-hours and memory-hours that jobs reserved and used",
		Flags: []Flag{{Name: "by", Value: "WHAT", Help: "category, queue, user or name (default category, if any are configured, else queue)"}, sinceFlag("7d"), queueFlag, limitFlag, clusterFlag},
	}
}

type usageData struct {
	Runs              int     `json:"runs"`
	MeasuredRuns      int     `json:"measured_runs"`
	SampledRuns       int     `json:"sampled_runs"`
	Duration          int64   `json:"duration_ms"`
	ReservedCoreHours float64 `json:"reserved_core_hours"`
	UsedCoreHours     float64 `json:"used_core_hours"`
	ReservedGiBHours  float64 `json:"reserved_gib_hours"`
	UsedGiBHours      float64 `json:"used_gib_hours"`
}

func usageDataOf(u explain.Usage) usageData {
	return usageData{u.Runs, u.Measured, u.Sampled, u.Duration.Milliseconds(), u.Reserved.CoreHours(), u.Used.CoreHours(), u.Reserved.GiBHours(), u.Used.GiBHours()}
}

type outsideData struct {
	Category    string   `json:"category"`
	Ways        []string `json:"ways"`
	CPUShare    float64  `json:"cpu_share"`
	MemoryShare float64  `json:"memory_share"`
	Responsible []string `json:"responsible"`
}

func (o outsideData) words() string {
	return fmt.Sprintf("%s uses %s of its CPU and %s of its memory: %s. Mostly %s.",
		o.Category, units.Percent(o.CPUShare), units.Percent(o.MemoryShare), strings.Join(o.Ways, " and "), strings.Join(o.Responsible, ", "))
}

// tally is usage by category, and in each by name.
type tally map[string]map[string]explain.Usage

func (t tally) add(category, name string, u explain.Usage) {
	if t[category] == nil {
		t[category] = map[string]explain.Usage{}
	}
	t[category][name] = t[category][name].Plus(u)
}

// outside returns the categories that miss their expectation, each with the names that pull it furthest.
func (t tally) outside(categories []explain.Category) []outsideData {
	found := []outsideData{}
	for _, category := range categories {
		var total explain.Usage
		for _, u := range t[category.Name] {
			total = total.Plus(u)
		}
		ways, _ := category.Outside(total)
		if len(ways) == 0 {
			continue
		}
		miss := map[string]float64{}
		for name, u := range t[category.Name] {
			if own, hours := category.Outside(u); slices.ContainsFunc(own, func(way string) bool { return slices.Contains(ways, way) }) {
				miss[name] = hours
			}
		}
		names := largestFirst(miss, func(hours float64) float64 { return hours })
		cpu, memory, _ := total.Shares()
		found = append(found, outsideData{category.Name, ways, cpu, memory, names[:min(len(names), 3)]})
	}
	return found
}

func largestFirst[V any](values map[string]V, size func(V) float64) []string {
	return slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(cmp.Compare(size(values[b]), size(values[a])), cmp.Compare(a, b)) })
}

// eachRun visits the period's runs that the caller asked about, oldest first.
func (c *call) eachRun(tx *store.Tx, since time.Time, visit func(*analyzer.Job)) error {
	for job := range tx.Since(since) {
		if c.sees(job.Cluster) && (c.Flags["queue"] == "" || job.InQueue(c.Flags["queue"])) {
			visit(job)
		}
		if c.ctx.Err() != nil {
			return errors.New("that period has too many runs to read in time. Try a shorter --since")
		}
	}
	return nil
}

func usage(c *call) (Result, error) {
	choices := []string{"queue", "category", "user", "name"}
	if len(c.Settings.Categories) > 0 {
		choices[0], choices[1] = choices[1], choices[0]
	}
	by, byErr := c.choice("by", choices...)
	since, sinceErr := c.since("7d")
	limit, limitErr := c.limit(15)
	if err := errors.Join(byErr, sinceErr, limitErr); err != nil {
		return Result{}, err
	}
	var total explain.Usage
	groups, categories := map[string]explain.Usage{}, tally{}
	err := c.Store.View(func(tx *store.Tx) error {
		return c.eachRun(tx, since, func(job *analyzer.Job) {
			u, category := explain.UsageOf(job), explain.Categorize(job, c.Settings.Categories)
			group := category
			switch by {
			case "queue":
				group = strings.TrimPrefix(job.Queue, "root.") // history files name it one way and the ResourceManager the other
			case "user":
				group = job.User
			case "name":
				group = job.Series.Name
			}
			group = cmp.Or(group, "unknown")
			total, groups[group] = total.Plus(u), groups[group].Plus(u)
			categories.add(category, job.Series.Name, u)
		})
	})

	type groupData struct {
		Name string `json:"name"`
		usageData
	}
	data := struct {
		By      string        `json:"by"`
		Since   int64         `json:"since_ms,omitempty"`
		Total   usageData     `json:"total"`
		Groups  []groupData   `json:"groups"`
		Outside []outsideData `json:"outside"`
	}{by, instant(since), usageDataOf(total), []groupData{}, categories.outside(c.Settings.Categories)}
	var r reply.Reply
	if total.Runs == 0 {
		r.Addf(reply.Headline, "No stored run%s finished %s.", when(c.Flags["queue"] != "", " in "+c.Flags["queue"]), c.period(since))
		r.Add(reply.Text, when(!since.IsZero(), "--since all takes in older ones."))
		return Result{Data: data, Reply: r}, err
	}
	amount := "took " + units.Duration(total.Duration)
	if total.Reserved.MiBSeconds > 0 {
		amount = fmt.Sprintf("reserved %s GiB-hours and %s core-hours", hours(total.Reserved.GiBHours()), hours(total.Reserved.CoreHours()))
	}
	r.Addf(reply.Headline, "%s %s %s.", units.Plural(total.Runs, "run"), amount, c.period(since))
	for _, o := range data.Outside {
		r.Add(reply.Text, "Outside its expectation: "+o.words())
	}
	table := r.AddTable(strings.ToUpper(by[:1])+by[1:], " Runs", "GiB-hours", "core-hours")
	names := largestFirst(groups, func(u explain.Usage) float64 { return float64(u.Reserved.MiBSeconds) + u.Duration.Hours()/1e6 })
	for _, name := range names[:min(len(names), limit)] {
		u := groups[name]
		data.Groups = append(data.Groups, groupData{name, usageDataOf(u)})
		amounts := func(reserved, used float64) string {
			return when(reserved > 0, hours(reserved)+" reserved"+when(u.Measured > 0, ", "+hours(used)+" used"+when(u.Measured < u.Runs, " by the "+units.Count(u.Measured)+" measured")))
		}
		table.Row(shortName(name), units.Plural(u.Runs, "run")+", "+units.Duration(u.Duration), amounts(u.Reserved.GiBHours(), u.Used.GiBHours()), amounts(u.Reserved.CoreHours(), u.Used.CoreHours()))
	}
	r.Add(reply.Note, when(len(names) > limit, fmt.Sprintf("And %d more: see --limit.", len(names)-limit)))
	r.Addf(reply.Note, "Use is known for %s: sampled by the collector in %d, and estimated from Hadoop's counters in the rest. Other engines' runs count only as reserved, and runs from CSV only by their duration.",
		units.Plural(total.Measured, "run"), total.Sampled)
	return Result{Data: data, Reply: r}, err
}
