package commands

import (
	"errors"
	"strings"

	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/reply"
)

// question is what hjob asks when it cannot tell, or must not guess.
type question struct {
	text   string
	offers []offer
	note   string
	// isOfName is true when the command was right and its job is unclear, which in a terminal is no wrong usage.
	isOfName bool
}

// offer is an answer to a question.
type offer struct {
	label string
	command
}

// put asks with buttons. A terminal has none, and a script must not take a question for a result, so there it fails.
func (c *call) put(q question) (Result, error) {
	if c.Caller.Terminal {
		lines := []string{q.text}
		for _, each := range q.offers {
			lines = append(lines, "try: hjob "+each.String())
		}
		text := strings.TrimSpace(strings.Join(append(lines, q.note), "\n"))
		if q.isOfName {
			return Result{}, errors.New(text)
		}
		return Result{}, UsageError(text)
	}
	r := reply.Message(q.text)
	var changes []string
	for _, each := range q.offers {
		r.Buttons = append(r.Buttons, each.button(each.label))
		if intent.Changes(each.verb.Name) {
			changes = append(changes, "/hjob "+each.String())
		}
	}
	r.AddCode(changes...)
	r.Add(reply.Note, c.hint(q.note))
	return Result{Data: map[string]string{"question": q.text}, Reply: r}, nil
}

// askWhich offers a command for each job that may be meant.
func (c *call) askWhich(found resolution, base command) (Result, error) {
	q := question{text: found.question, note: found.note, isOfName: found.isOfName}
	for _, each := range found.choices {
		q.offers = append(q.offers, offer{label: each.label, command: base.about(each.args...)})
	}
	if len(q.offers) == 0 || (found.isOpen && !c.Caller.Terminal && !intent.Changes(base.verb.Name)) {
		everyones := command{verb: jobsVerb(), flags: map[string]string{"all": "true"}}
		q.offers = append(q.offers, offer{label: "List recent jobs", command: everyones})
	}
	return c.put(q)
}

func (c *call) askWhatIsMeant() (Result, error) {
	failedToday := map[string]string{"all": "true", "state": "failed", "since": "1d"}
	q := question{
		text: `That names no job or request that hjob knows. Which job do you mean? Give its name or id, ` +
			`as in "why is daily_orders slow?", or choose one of these.`,
		offers: []offer{
			{label: "My jobs", command: command{verb: jobsVerb()}},
			{label: "Failed jobs", command: command{verb: jobsVerb(), flags: failedToday}},
			{label: "Help", command: command{verb: helpVerb()}},
		},
	}
	if c.Caller.Terminal {
		return c.put(q)
	}
	const mostJobs = 2
	runs, err := c.likelyRuns(mostJobs)
	if err != nil {
		return Result{}, err
	}
	var likely []offer
	for _, run := range runs {
		job := choiceOfRun("diagnose", run)
		diagnose := command{verb: diagnoseVerb(), jobs: job.args}
		likely = append(likely, offer{label: "Diagnose " + job.label, command: diagnose})
	}
	q.offers = append(likely, q.offers...)
	return c.put(q)
}

const cannotOperate = "hjob only reads from Hadoop, so it cannot kill or rerun a job."

// declineToOperate answers "kill it" and "rerun it".
func (c *call) declineToOperate(in intent.Intent) (Result, error) {
	in.Verb = "diagnose"
	found, err := c.resolve(in)
	if err != nil {
		return Result{}, err
	}
	// A script that says "kill" must fail.
	if found.question == "" && !c.Caller.Terminal {
		reason := strings.TrimSpace(cannotOperate + " " + found.reason)
		return c.runAs(command{verb: diagnoseVerb(), jobs: found.choices[0].args}, reason)
	}
	found.question = cannotOperate + " Would a diagnosis help? " +
		"For a job that is stuck, that gives the command which kills it."
	found.isOfName = false
	for i, each := range found.choices {
		found.choices[i].label = "Diagnose " + each.label
	}
	return c.askWhich(found, command{verb: diagnoseVerb()})
}
