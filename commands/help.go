package commands

import (
	"strings"

	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

func helpVerb() Verb {
	return Verb{
		Name:    "help",
		Usage:   "[VERB]",
		Summary: "List the commands, or explain one",
		Group:   aboutJobs,
		run:     help,
	}
}

type helpData struct {
	Verbs []verbData `json:"verbs"`
}

type verbData struct {
	Name    string `json:"name"`
	Usage   string `json:"usage,omitempty"`
	Summary string `json:"summary"`
}

func verbDataOf(verb Verb) verbData {
	return verbData{Name: verb.Name, Usage: verb.Usage, Summary: verb.Summary}
}

func help(c *call) (Result, error) {
	if c.phrase() == "" {
		return listVerbs(c.Caller), nil
	}
	verb, err := verbNamed(strings.ToLower(c.phrase()))
	if err != nil {
		return Result{}, err
	}
	return explainVerb(c.Caller, verb), nil
}

// program is what the caller types before a verb.
func program(caller Caller) string {
	if caller.Terminal {
		return "hjob"
	}
	return "/hjob"
}

func explainVerb(caller Caller, verb Verb) Result {
	var r reply.Reply
	r.Add(reply.Headline, program(caller)+" "+verb.synopsis())
	r.Add(reply.Text, verb.Summary+words.Optional(verb.TerminalOnly, ", in a terminal")+".")
	flags := verb.Flags
	if !caller.Terminal {
		flags = verb.slackFlags()
	}
	table := r.AddTable()
	for _, flag := range flags {
		table.Row(strings.TrimSpace("--"+flag.Name+" "+flag.Value), flag.Help)
	}
	return Result{Data: helpData{Verbs: []verbData{verbDataOf(verb)}}, Reply: r}
}

func listVerbs(caller Caller) Result {
	var data helpData
	var examples []string
	var r reply.Reply
	r.Add(reply.Headline, "hjob says what is wrong with a Hadoop job, and what to change.")
	r.Addf(reply.Text, "Start with %s diagnose and a job's id, or just ask:", program(caller))
	for _, example := range []string{"why is daily_orders slow", "what failed last night", "diagnose last"} {
		examples = append(examples, program(caller)+" "+example)
	}
	r.AddCode(examples...)
	var table *reply.Table
	group := ""
	for _, verb := range Verbs() {
		if verb.TerminalOnly && !caller.Terminal {
			continue
		}
		if verb.Group != group {
			group = verb.Group
			r.Add(reply.Heading, group)
			table = r.AddTable()
		}
		data.Verbs = append(data.Verbs, verbDataOf(verb))
		table.Row(verb.synopsis(), verb.Summary)
	}
	tip := "Only you see a reply, unless you add --share. In a thread, mention @hjob instead. " +
		"Under an alert, @hjob why, logs, history or mute 2h needs no job's name."
	if caller.Terminal {
		tip = "Every verb takes --config FILE and --json."
	}
	r.Addf(reply.Note, "%s help VERB lists its options. %s", program(caller), tip)
	return Result{Data: data, Reply: r}
}
