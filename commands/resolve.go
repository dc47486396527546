package commands

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/syntax"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/store"
)

// These turn the jobs of an intent into a verb's arguments.

// resolution is the job that is meant or, with a question, those that may be.
type resolution struct {
	choices []choice
	reason  string // why the only choice was taken

	question string
	note     string
	isOpen   bool // no job was named, so the choices may all be wrong
	isOfName bool // the question is about a name that was given
}

// choice is a job, as a person and as a verb would have it.
type choice struct {
	label string
	args  []string
}

func taken(job choice, reason string) resolution {
	return resolution{choices: []choice{job}, reason: reason}
}

// takesSelector reports whether a verb is about every run of a name.
func takesSelector(verb string) bool {
	return intent.Changes(verb) || verb == "jobs" || verb == "alerts"
}

func choiceOfName(verb, name string) choice {
	arg := name
	if takesSelector(verb) {
		arg = syntax.Exactly(name)
	}
	return choice{label: words.ShortName(name), args: []string{arg}}
}

func choiceOfRun(verb string, run *analyzer.Job) choice {
	if takesSelector(verb) && run.Series.Name != "" {
		return choiceOfName(verb, run.Series.Script())
	}
	return choice{label: words.Title(run), args: []string{run.DisplayID()}}
}

func (c *call) resolve(in intent.Intent) (resolution, error) {
	if in.Verb == "compare" {
		return c.resolvePair(in)
	}
	if len(in.Jobs) <= 1 {
		return c.resolveFirst(in)
	}
	several := resolution{question: "That names more than one job. Which do you mean?"}
	for _, job := range first(intent.MostOffered, in.Jobs) {
		found, err := c.resolveJob(in, job)
		if err != nil {
			return resolution{}, err
		}
		several.choices = append(several.choices, found.choices...)
	}
	several.choices = first(intent.MostOffered, several.choices)
	return several, nil
}

func (c *call) resolveFirst(in intent.Intent) (resolution, error) {
	if len(in.Jobs) > 0 {
		return c.resolveJob(in, in.Jobs[0])
	}
	inThread, err := c.threadsJobs(in.Verb)
	switch {
	case err != nil:
		return resolution{}, err
	case len(inThread) == 1:
		return taken(inThread[0], ""), nil
	case len(inThread) > 1:
		return among(inThread, "This thread is about several jobs. Which do you mean?"), nil
	}
	return c.askForAJob(in)
}

// among asks which of some jobs is meant.
func among(choices []choice, question string) resolution {
	found := resolution{choices: first(intent.MostOffered, choices), question: question}
	if len(choices) > intent.MostOffered {
		found.note = "There are more. If yours is not here, give more of its name, or its id."
	}
	return found
}

func (c *call) resolveJob(in intent.Intent, job intent.Subject) (resolution, error) {
	typed := words.ShortName(job.Typed)
	asTyped := choice{label: typed, args: []string{job.Typed}}
	var named []choice
	for _, name := range job.Names {
		named = append(named, choiceOfName(in.Verb, name))
	}
	takesGlob := takesSelector(in.Verb) || in.Verb == "history"
	isInCommand := c.startsWithVerb() && len(c.Args) == 1
	var found resolution
	switch {
	case job.How == intent.ByNumber:
		return c.resolveNumber(in, job)
	case job.How == intent.ByRecency:
		return c.resolveLatest(in, job)
	case len(named) == 0, job.How == intent.BySelector && takesGlob:
		return taken(asTyped, ""), nil
	case job.Typed == "" && (len(named) > 1 || job.How == intent.ByLikeness):
		found = among(named, "hjob cannot tell which job that message is about. Is it one of these?")
	case job.How == intent.ByLikeness, job.How == intent.BySlip && isInCommand:
		near := words.ShortName(strings.Join(first(intent.MostOffered, job.Names), ", "))
		found = among(named, fmt.Sprintf("No run is named %q. The nearest names are: %s. Which do you mean?", typed, near))
	case len(named) > 1 && job.How == intent.ByPart && (in.Verb == "jobs" || in.Verb == "alerts"):
		glob := "*" + strings.Join(strings.Fields(job.Typed), "*") + "*"
		return taken(choice{label: glob, args: []string{glob}}, ""), nil
	case len(named) > 1:
		found = among(named, fmt.Sprintf("%q fits more than one job. Which do you mean?", typed))
	default:
		return c.resolveRun(in, job.Names[0], whyTaken(job))
	}
	found.isOfName = true
	return found, nil
}

func whyTaken(job intent.Subject) string {
	name := words.ShortName(job.Names[0])
	switch {
	case job.Typed == "":
		return "That message names " + name + "."
	case job.How == intent.BySlip:
		return fmt.Sprintf("%s is the name nearest to %q.", name, words.ShortName(job.Typed))
	case job.How == intent.ByName:
		return ""
	}
	return fmt.Sprintf("%s is the only job that fits %q.", name, words.ShortName(job.Typed))
}

// threadsJobs returns the jobs of the alerts that head the caller's thread, as a verb would take them.
func (c *call) threadsJobs(verb string) ([]choice, error) {
	if c.Thread == "" {
		return nil, nil
	}
	var posted []alert.Alert
	err := c.Store.View(func(tx *store.Tx) error {
		posted = tx.AlertsPostedAs(string(c.Caller.Channel), c.Thread)
		return nil
	})
	var jobs []choice
	for _, a := range posted {
		// Such an alert may have the id of the run before the one that it is about.
		awaitsRun := a.Kind == alert.Missing || (a.Kind == alert.Late && !a.Live)
		script := analyzer.Series{Name: a.Name}.Script()
		job := choice{label: words.ShortName(cmp.Or(script, a.JobID)), args: []string{a.JobID}}
		if script != "" && (a.JobID == "" || awaitsRun || takesSelector(verb)) {
			job = choiceOfName(verb, script)
		}
		isRepeat := slices.ContainsFunc(jobs, func(other choice) bool { return other.label == job.label })
		if job.label != "" && !isRepeat && c.finder.Sees(a.Cluster) {
			jobs = append(jobs, job)
		}
	}
	return jobs, err
}
