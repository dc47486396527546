package alertreply

import (
	"context"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/internal/access"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

// Trouble is what a failed or stalled job said of itself. That is error text, which not every recipient may see,
// so it is no part of the alert.
type Trouble struct {
	Job     *analyzer.Job
	Failure *analyzer.Failure // of a job that failed
	Hold    *analyzer.Hold    // of a job that is stalled
}

// Rights is what decides whether a message's recipient may see a job's error text.
type Rights struct {
	Settings alert.Settings
	Claims   []alert.Claim
	Admins   []alert.Recipient
	// Is reports whether the recipient has an e-mail address, or belongs to a group.
	Is func(who alert.Recipient) bool
}

// recipient answers access's questions about the one person whom a message is for.
type recipient func(who alert.Recipient) bool

func (is recipient) Is(_ context.Context, _, who alert.Recipient) bool { return is != nil && is(who) }

func (recipient) Lacks(context.Context, alert.Recipient) bool { return false }

// mayReadErrors gives the answer that the recipient would get by asking for a diagnosis in the same place.
func (m Message) mayReadErrors(job *analyzer.Job) bool {
	policy := access.Policy{
		Caller: access.Caller{User: m.To, Public: !m.To.IsUser()},
		Lists:  access.Lists{Admins: m.Rights.Admins},
		Alerts: m.Rights.Settings,
		People: recipient(m.Rights.Is),
	}
	// Of a cluster that has left the configuration, nothing says that its errors are public.
	isConfigured := m.Clusters.Named(job.Cluster) != nil
	return isConfigured && policy.MayReadErrors(job, m.Rights.Claims, m.Clusters)
}

func (m Message) addTrouble(r *reply.Reply, a alert.Alert) {
	trouble, isKnown := m.Troubles[a.Key]
	if !isKnown || !m.mayReadErrors(trouble.Job) {
		return
	}
	if trouble.Failure != nil {
		words.AddError(r, trouble.Failure.Detail, trouble.Failure)
	}
	if trouble.Hold != nil {
		words.AddLastWords(r, trouble.Hold)
	}
}

// hasLog reports whether an alert is about something that a log can explain.
func (m Message) hasLog(a alert.Alert) bool {
	cluster := m.Clusters.Named(a.Cluster)
	isTrouble := m.hasFailed(a) || (a.Kind == alert.Stalled && !m.waitsForRoom(a))
	return isTrouble && cluster != nil && cluster.Settings().ReadLogs
}

// hasFailed reports whether an alert tells of a run that failed. The note that ends a streak is of the same kind as
// its failures, and a deadline's alert can be about a run in any state.
func (m Message) hasFailed(a alert.Alert) bool {
	if a.IsOfFailure() && !a.IsNote() {
		return true
	}
	job := m.Troubles[a.Key].Job
	return job != nil && job.State == analyzer.Failed
}

// waitsForRoom reports whether only other jobs hold an alert's job up.
func (m Message) waitsForRoom(a alert.Alert) bool {
	trouble := m.Troubles[a.Key]
	hasNotStarted := trouble.Job != nil && trouble.Job.State == analyzer.Waiting
	return hasNotStarted || (trouble.Hold != nil && trouble.Hold.Kind.Crowded())
}
