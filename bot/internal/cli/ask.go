package cli

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/commands"
)

// help must work when the configuration does not.
func (in *invocation) help() error {
	env := &commands.Env{Now: time.Now}
	request := commands.Request{Verb: "help", Args: in.args, Caller: commands.Caller{Terminal: true}}
	result, err := env.Run(in.ctx, request)
	if err != nil {
		return err
	}
	return in.print(result)
}

// ask runs a verb that package commands carries out.
func (in *invocation) ask() error {
	c, err := in.config()
	if err != nil {
		return err
	}
	request, err := in.request(c)
	if err != nil {
		return err
	}
	b, err := in.connect(c, in.verb.Writes)
	if err != nil {
		lacksOnlyHistory := b != nil && in.verb.Name == "diagnose"
		if !lacksOnlyHistory {
			return err
		}
		in.say("going on without history: %v", err)
	}
	defer b.close()
	// A backtest sends its own settings, to try them before serve has them.
	if b.server != nil && in.verb.Name != "backtest" {
		in.warnOfOlderSettings(c, b.server)
	}
	showsTimeline := in.isSet("details") || in.flags["png"] != ""
	if b.server != nil && !showsTimeline {
		for _, job := range slices.Concat(request.Jobs, request.Baseline) {
			dropLongTaskLists(job)
		}
	}
	result, err := b.run(in.ctx, request)
	if unreadable := b.env.Store.Unreadable(); unreadable > 0 {
		damaged := units.Plural(unreadable, "alert")
		in.say("hjob: the store has %s damaged, which this answer leaves out. Run hjob doctor", damaged)
	}
	if result.Taken != "" && request.Caller.Data {
		in.say("%s", result.Taken)
	}
	if err != nil || result.Written {
		return err
	}
	if in.has("fail-on") {
		return in.printAndJudge(result)
	}
	return in.print(result)
}

func (in *invocation) request(c *config.Config) (commands.Request, error) {
	forProgram := in.isSet("json") || in.isSet("csv")
	request := commands.Request{
		Verb:   in.verb.Name,
		Args:   in.args,
		Flags:  in.flags,
		Typed:  in.typed(),
		Caller: commands.Caller{Data: forProgram, Login: in.login()},
	}
	// A list that is written as it is read has no chart.
	if forProgram && in.flags["png"] == "" {
		request.Out = in.Stdout
	}
	var err error
	switch in.verb.Name {
	case "diagnose":
		err = in.readForPipeline(c, &request)
	case freeWords:
		if in.isForPipeline() {
			return request, usagef("--fail-on and --baseline need the verb: hjob diagnose JOB --fail-on warning")
		}
		request.Text = request.Typed
	case "compare":
		err = in.readForCompare(c, &request)
	case "backtest":
		request.Trial = &commands.Trial{Rules: c.RuleSettings, Alerts: c.AlertSettings}
	}
	return request, err
}

// dropLongTaskLists makes a job small enough to send. Its gains then come from each stage's summary of its tasks.
func dropLongTaskLists(job *analyzer.Job) {
	const mostTasks = 50_000
	if tasksOf(job) <= mostTasks {
		return
	}
	for _, stage := range job.Stages() {
		stage.Tasks = nil
	}
}

func tasksOf(job *analyzer.Job) (tasks int) {
	for _, stage := range job.Stages() {
		tasks += len(stage.Tasks)
	}
	return tasks
}
