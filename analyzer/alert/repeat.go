package alert

import (
	"fmt"
	"math"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

// How long an alert makes another on its topic a repeat.
const (
	// runWindow lets a script's jobs alert once, even when it takes all day.
	runWindow = 24 * time.Hour
	// sameTroubleWindow is how long a job that keeps failing, or a queue that keeps filling, is the same news.
	sameTroubleWindow = 4 * time.Hour
	// reminderWindow is for what stays true until someone changes the job.
	reminderWindow = 7 * units.Day
	// forEver is for what people know once they have been told.
	forEver = time.Duration(math.MaxInt64)
)

// whyOldNews returns why the candidate would tell people nothing new, or nothing if it would.
func whyOldNews(c *Candidate, ledger Ledger) string {
	if c.Kind == Slow && stallExplainsSlowness(c.job, ledger) {
		return "its owners were already told that it stalled"
	}
	if c.Topic == "" {
		return ""
	}
	earlier, found := ledger.LatestAlert(c.Topic)
	if !found || !c.repeats(earlier) {
		return ""
	}
	return repeatOf(earlier.JobID, c.apartFrom(earlier))
}

func repeatOf(jobID string, apart time.Duration) string {
	return fmt.Sprintf("it repeats the alert about %s, %s earlier", jobID, units.Duration(apart))
}

// repeats reports whether an earlier alert on the candidate's topic has already given its news.
func (c *Candidate) repeats(earlier Alert) bool {
	if c.reachesFirstListeners(earlier) {
		return false
	}
	window := c.window
	sameRun := c.RunID != "" && c.RunID == earlier.RunID
	if sameRun {
		window = max(window, runWindow)
	}
	return c.apartFrom(earlier) < window
}

// reachesFirstListeners reports whether an earlier alert had nobody to go to, and the candidate has.
// That alert is no reason to keep the news from someone who has since asked.
func (c *Candidate) reachesFirstListeners(earlier Alert) bool {
	return len(earlier.To) == 0 && len(c.To) > 0
}

// apartFrom returns the time between two alerts. Either can be the later, since clocks are set back.
func (c *Candidate) apartFrom(other Alert) time.Duration { return c.At.Sub(other.At).Abs() }
