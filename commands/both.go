package commands

import (
	"slices"

	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/reply"
)

// A sentence can ask about a job and wish for something, as in "job_… failed again, stop paging us".

// answerAndOffer answers the question, and puts the wish under the answer. It changes nothing.
func (c *call) answerAndOffer(in intent.Intent) (Result, error) {
	wish, err := c.offerBeside(in)
	if err != nil {
		return Result{}, err
	}
	result, err := c.follow(intent.Intent{Verb: in.AlsoAsks, NeedsJob: true, Jobs: in.Jobs, Failure: in.Failure})
	// Without Taken, the result is a question about which job is meant.
	if err == nil && result.Taken != "" {
		c.addOffers(&result.Reply, wish)
	}
	return result, err
}

// offerBeside returns what to say of a wish, under the answer to a question.
func (c *call) offerBeside(in intent.Intent) (question, error) {
	if in.Verb == intent.Operate {
		return question{text: cannotOperate}, nil
	}
	verb, err := verbNamed(in.Verb)
	if err != nil {
		return question{}, err
	}
	found, err := c.resolve(in)
	if err != nil || found.question != "" {
		return question{}, err
	}
	job := found.choices[0]
	wished := c.completeWish(command{verb: verb, flags: in.Flags, last: in.Argument}).about(job.args...)
	return question{
		text:   "Nothing has changed yet. To " + in.Verb + " as well:",
		offers: []offer{{label: wished.label(job.label), command: wished}},
	}, nil
}

// addOffers ends a reply with some commands. Their buttons come first, and those that they crowd out go in the menu.
func (c *call) addOffers(r *reply.Reply, q question) {
	const mostShown = 3
	var typed []string
	var offered []reply.Button
	for _, each := range q.offers {
		typed = append(typed, program(c.Caller)+" "+each.String())
		offered = append(offered, each.button(each.label))
	}
	r.Add(reply.Text, q.text)
	r.AddCode(typed...)
	r.Buttons = slices.Concat(offered, r.Buttons)
	for i := mostShown; i < len(r.Buttons); i++ {
		r.Buttons[i].InMenu = true
	}
}
