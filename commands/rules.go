package commands

import (
	"fmt"
	"strings"

	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/spelling"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

func rulesVerb() Verb {
	return Verb{
		Name:    "rules",
		Usage:   "[ID]",
		Summary: "List the rules, or explain one",
		Group:   aboutJobs,
		run:     showRules,
	}
}

type rulesData struct {
	Rules []ruleData `json:"rules"`
}

type ruleData struct {
	ID        string            `json:"id"`
	Doc       string            `json:"doc"`
	Indicator bool              `json:"indicator"`
	Enabled   bool              `json:"enabled"`
	Limits    map[string]string `json:"limits,omitempty"`
}

func ruleDataOf(engine *rules.Engine, rule rules.Rule) ruleData {
	data := ruleData{
		ID:        rule.ID,
		Doc:       rule.Doc,
		Indicator: rule.IsIndicator(),
		Enabled:   engine.Enabled(rule.ID),
		Limits:    map[string]string{},
	}
	for _, limit := range rule.Limits {
		data.Limits[limit.Name] = limit.String()
	}
	return data
}

func (d ruleData) title() string { return d.ID + words.Optional(!d.Enabled, " (off)") }

// gist is the first sentence of its doc.
func (d ruleData) gist() string {
	sentence, _, _ := strings.Cut(d.Doc, ". ")
	return strings.TrimSuffix(sentence, ".") + "."
}

func showRules(c *call) (Result, error) {
	asked := strings.ToLower(strings.NewReplacer(" ", "-", "_", "-").Replace(c.phrase()))
	if asked == "" {
		return listRules(c), nil
	}
	var ids []string
	for _, rule := range c.Rules.Rules() {
		if rule.ID == asked {
			return explainRule(c.Rules, rule), nil
		}
		ids = append(ids, rule.ID)
	}
	return Result{}, fmt.Errorf("%q is not a rule.%s hjob rules lists them",
		words.ShortName(asked), spelling.DidYouMean(asked, ids))
}

func listRules(c *call) Result {
	var r reply.Reply
	r.Add(reply.Headline, "Every diagnosis checks seven indicators.")
	indicators := r.AddTable()
	r.Add(reply.Heading, "Other rules, shown only when they find something")
	others := r.AddTable()
	var data rulesData
	for _, rule := range c.Rules.Rules() {
		entry := ruleDataOf(c.Rules, rule)
		data.Rules = append(data.Rules, entry)
		if entry.Indicator {
			indicators.Row(entry.title(), entry.gist())
		} else {
			others.Row(entry.title(), entry.gist())
		}
	}
	r.Add(reply.Note, c.hint("hjob rules ID explains one, with its limits."))
	addIndicatorLimits(&r, c.Rules.Indicators())
	return Result{Data: data, Reply: r}
}

func explainRule(engine *rules.Engine, rule rules.Rule) Result {
	entry := ruleDataOf(engine, rule)
	var r reply.Reply
	r.Add(reply.Headline, entry.title())
	r.Add(reply.Text, rule.Doc)
	r.Add(reply.Heading, "Its settings")
	table := r.AddTable()
	table.Row("rules."+rule.ID+".enabled", entry.Enabled, "")
	for _, limit := range rule.Limits {
		table.Row("rules."+rule.ID+"."+limit.Name, limit.String(), limit.Doc)
	}
	if entry.Indicator {
		addIndicatorLimits(&r, engine.Indicators())
	}
	return Result{Data: rulesData{Rules: []ruleData{entry}}, Reply: r}
}

func addIndicatorLimits(r *reply.Reply, limits rules.Indicators) {
	r.Add(reply.Note, "The indicators' limits here: "+words.Dots(
		fmt.Sprintf("stalled %s", limits.Stalled),
		fmt.Sprintf("too_many_reducers %d", limits.TooManyReducers),
		fmt.Sprintf("bytes_per_cpu_second %s", limits.BytesPerCPUSecond),
		fmt.Sprintf("history_runs %d", limits.HistoryRuns),
		fmt.Sprintf("long_running %s", limits.LongRunning),
		fmt.Sprintf("shuffle_per_reducer %s", limits.ShufflePerReducer),
		fmt.Sprintf("hdfs_ops %d", limits.HDFSOps),
	))
}
