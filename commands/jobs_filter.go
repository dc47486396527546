package commands

import (
	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/internal/words"
)

// jobFilter is which jobs were asked for.
type jobFilter struct {
	wants   func(*analyzer.Job) bool
	whose   string // follows "jobs" in a headline
	onlyOwn bool
}

func readJobFilter(c *call) (jobFilter, error) {
	var selectors []alert.Selector
	if user := c.Flags["user"]; user != "" {
		selectors = append(selectors, alert.Selector("user:"+user))
	}
	if queue := c.Flags["queue"]; queue != "" {
		selectors = append(selectors, alert.Selector("queue:"+queue))
	}
	typed := c.phrase()
	if typed != "" && typed != "mine" && typed != "all" {
		selectors = append(selectors, alert.Selector(typed))
	}
	everyones := c.Caller.Terminal || c.isSet("all") || typed == "all"
	var filter jobFilter
	isOwn := anyRun
	if c.isSet("mine") || (len(selectors) == 0 && !everyones) {
		var err error
		if isOwn, err = ownJobs(c); err != nil {
			return jobFilter{}, err
		}
		filter = jobFilter{whose: " of yours", onlyOwn: len(selectors) == 0}
	}
	filter.wants = func(job *analyzer.Job) bool {
		for _, selector := range selectors {
			if !selector.Matches(job) {
				return false
			}
		}
		return isOwn(job)
	}
	for _, selector := range selectors {
		filter.whose += " for " + words.ShortName(string(selector))
	}
	return filter, nil
}

// ownJobs returns a test for the caller's jobs.
func ownJobs(c *call) (func(*analyzer.Job) bool, error) {
	if c.Caller.Terminal {
		return func(job *analyzer.Job) bool { return job.User != "" && job.User == c.Caller.Login }, nil
	}
	audience, err := readAudience(c.Store)
	if err != nil {
		return nil, err
	}
	return c.access.Mine(audience.Claims), nil
}
