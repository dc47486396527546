package commands

import (
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

// jobState is a value of --state. It is empty for any.
type jobState string

const (
	stateFinished jobState = "finished"
	stateLate     jobState = "late" // stalled or slow
)

var jobStates = []string{
	"failed", "killed", "succeeded", string(stateFinished), "running", "waiting",
	string(healthStalled), string(healthSlow), string(stateLate),
}

var stateFlag = Flag{Name: "state", Value: "STATE", Help: "only these: " + strings.Join(jobStates, ", ")}

func readJobState(c *call) (jobState, error) {
	if _, isGiven := c.Flags[stateFlag.Name]; !isGiven {
		return "", nil
	}
	state, err := c.choice(stateFlag.Name, jobStates...)
	return jobState(state), err
}

// isHealth reports whether only the watcher can tell the state.
func (s jobState) isHealth() bool {
	return s == stateLate || health(s) == healthStalled || health(s) == healthSlow
}

func (s jobState) isOnlyOfLiveJobs() bool {
	return s.isHealth() || slices.Contains([]jobState{"running", "waiting"}, s)
}

func (s jobState) fits(job *analyzer.Job, h health) bool {
	switch {
	case s == "":
		return true
	case s == stateFinished:
		return job.State.Ended()
	case s == stateLate:
		return h == healthStalled || h == healthSlow
	case s.isHealth():
		return h == health(s)
	}
	return strings.EqualFold(string(s), string(job.State))
}
