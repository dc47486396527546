package report

import (
	"cmp"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
)

// Grouping is what usage is totalled by. Each run is in exactly one group.
type Grouping string

// The groupings. ByJob has the groups of ByName, in another order.
const (
	ByQueue    Grouping = "queue"
	ByCategory Grouping = "category"
	ByUser     Grouping = "user"
	ByName     Grouping = "name"
	ByJob      Grouping = "job"
	ByOwner    Grouping = "owner"
)

// RanksWaste reports whether the groups are in order of what they wasted, and not of what they reserved.
func (g Grouping) RanksWaste() bool { return g == ByJob || g == ByOwner }

// IsOfJobs reports whether each group is one job.
func (g Grouping) IsOfJobs() bool { return g == ByJob || g == ByName }

const unknownGroup = "unknown"

// run is a job with what is worked out once for all groupings.
type run struct {
	*analyzer.Job
	sum      Sum
	category string
	owners   []alert.Recipient // in order
	owner    string            // the name of their group
}

func (r run) group(by Grouping) string {
	name := r.Series.Name
	switch by {
	case ByQueue:
		// History files name a queue one way and the ResourceManager the other.
		name = strings.TrimPrefix(r.Queue, "root.")
	case ByCategory:
		name = r.category
	case ByUser:
		name = r.User
	case ByOwner:
		name = r.owner
	}
	return cmp.Or(name, unknownGroup)
}

// ownerName makes one group of those who own a job together, so that its waste counts once.
// A job with no owner goes under its Hadoop user, who is the one to ask.
func ownerName(owners []alert.Recipient, hadoopUser string) string {
	if len(owners) == 0 {
		return hadoopUser
	}
	names := make([]string, len(owners))
	for i, owner := range owners {
		names[i] = string(owner)
	}
	return strings.Join(names, ", ")
}
