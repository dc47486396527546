// Package lookup finds the jobs that a caller means, on the clusters and in the store. It returns and suggests only
// what that caller may see: to them, a job on a hidden cluster is the same as no job.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/commands/internal/access"
	"github.com/hjob-project/hjob/store"
)

// ErrNoCluster is for a question that needs a cluster, when the caller may see none.
var ErrNoCluster = errors.New(
	"no cluster is configured. Write a configuration with hjob init, or name one with --config")

// Finder looks jobs up for one request.
type Finder struct {
	Access *access.Policy
	Only   string // the value of --cluster
	Now    time.Time

	// Read, if set, reads a job in place of yarn.Clusters.Find, for a verb that wants its logs too.
	Read func(yarn.Clusters, context.Context, analyzer.JobID) (*analyzer.Job, error)

	Configured yarn.Clusters
	Store      *store.Store
	Names      analyzer.Naming
	LiveLists  *LiveLists
	Log        logrus.FieldLogger

	lastRead *analyzer.Job    // by OfQuery, in full
	lastList *liveList        // by LiveJobs
	lastDay  *[]*analyzer.Job // the jobs that ended in it, once they have been listed
}

// Sees reports whether a cluster is one that the caller may see, and that --cluster has not ruled out.
func (f *Finder) Sees(cluster string) bool {
	return f.Access.Sees(cluster) && analyzer.SameCluster(f.Only, cluster)
}

// Clusters returns the clusters to ask. It is an error if there are none.
func (f *Finder) Clusters() (yarn.Clusters, error) {
	var allowed, asked yarn.Clusters
	for _, cluster := range f.Configured {
		if f.Access.Sees(cluster.Name()) {
			allowed = append(allowed, cluster)
		}
		if f.Sees(cluster.Name()) {
			asked = append(asked, cluster)
		}
	}
	if len(allowed) == 0 {
		return nil, ErrNoCluster
	}
	if len(asked) == 0 {
		names := strings.Join(allowed.Names(), ", ")
		return nil, fmt.Errorf("there is no cluster named %q. The clusters are: %s", f.Only, names)
	}
	return asked, nil
}

// History returns the runs of a job's step that ended before it, newest first.
func (f *Finder) History(tx *store.Tx, job *analyzer.Job) []analyzer.Run {
	return slices.DeleteFunc(tx.History(job), func(run analyzer.Run) bool { return !f.Sees(run.Cluster) })
}
