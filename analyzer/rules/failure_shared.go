package rules

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/failure"
	"github.com/hjob-project/hjob/analyzer/units"
)

// A large cluster always has a few jobs that fail alike by chance. So the jobs must be of this many users, the job's
// own included, and one in so many of all that ended about then.
const (
	fewestUsers  = 3
	oneInAtLeast = 100
)

var (
	// incidental is what differs between two reports of the very same error: ids, times, and who made the call.
	incidental = regexp.MustCompile(`[a-z]+(_\w*\d+)+|\d{6,}|\d+:\d\d:\d\d\S*|(?i:call from) \S+`)
	// hasWords tells a message from a bare NullPointerException, or an index, which any two bugs can share.
	hasWords = regexp.MustCompile(`[A-Za-z]{2}:? +\S*[A-Za-z]{2}`)
)

// sharedWith returns other people's jobs that have just met the same root error, if there are too many for chance.
func (in input) sharedWith(f *analyzer.Failure) []*analyzer.Job {
	if f.Signature == "" || failure.IsJobsOwn(f.Cause) {
		return nil
	}
	var alike []*analyzer.Job
	for _, neighbour := range in.Past.Neighbours {
		if other := in.catalogue.Explain(neighbour); other != nil && isSameError(f, other) {
			alike = append(alike, neighbour)
		}
	}
	manyUsers := countUsers(alike)+1 >= fewestUsers
	largeShare := (len(alike)+1)*oneInAtLeast >= in.Past.Ended
	if !manyUsers || !largeShare {
		return nil
	}
	return alike
}

func isSameError(a, b *analyzer.Failure) bool {
	// A stored run has only the start of a long message.
	const comparedBytes = 150
	if a.Signature != b.Signature || a.Where != b.Where {
		return false
	}
	// Safe mode, or a full disk, names each job's own file. Two missing files are two mistakes.
	if a.Admin {
		return true
	}
	if a.Where == "" && !hasWords.MatchString(a.Detail) {
		return false
	}
	if a.Cause == failure.Unknown {
		return true
	}
	first := incidental.ReplaceAllString(a.Detail, "")
	second := incidental.ReplaceAllString(b.Detail, "")
	return first[:min(len(first), comparedBytes)] == second[:min(len(second), comparedBytes)]
}

func countUsers(jobs []*analyzer.Job) int {
	users := map[string]bool{}
	for _, job := range jobs {
		if job.User != "" {
			users[job.User] = true
		}
	}
	return len(users)
}

// blameTheCluster takes back whatever asked the owner to change the job.
func (in input) blameTheCluster(f *analyzer.Failure, alike []*analyzer.Job) {
	f.Alike = alike
	f.Context = append(f.Context, fmt.Sprintf(
		"%s of %s failed with the same error at about the same time. "+
			"That points to the cluster, or to something else that they share, and not to this job.",
		units.Plural(len(alike), "job"), units.Plural(countUsers(alike), "other user")))
	if f.Cause == failure.Unknown || f.Where != "" {
		f.Summary = "it met the same error as other people's jobs"
	}
	isSitesOwn := slices.ContainsFunc(in.settings.Causes, func(cause Cause) bool { return cause.ID == f.Cause })
	if !f.Admin && !isSitesOwn {
		f.Action = "Have the cluster's admins look into the error, and run the job again once that is fixed"
	}
	f.Admin = true
	f.Settings = nil
	f.Lines = nil
}
