package watch

import (
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
)

func (s span) String() string {
	if s.from.IsZero() {
		return "before " + units.Moment(s.to)
	}
	return fmt.Sprintf("between %s and %s", units.Moment(s.from), units.Moment(s.to))
}

// lacksNews reports whether a run that is recent enough for an alert may not have been listed yet.
func (p *pass) lacksNews() bool {
	return slices.ContainsFunc(p.sources(), func(s *source) bool { return s.lacks(p.now().Add(s.skew - newsFor)) })
}

// reportGaps tells the admins when a server cannot list a span in which hjob was meant to be watching, and again once
// it has. A span from before the first start is only logged, since it would have brought no alert.
func (p *pass) reportGaps(s session, from *source) {
	name := p.cluster.Name()
	mark := []string{from.name + "-refused", name}
	since := s.Mark(mark...)
	watched := p.watchingSince.Add(from.skew)
	isRefused := func(gap *walk) bool { return gap.refusal != nil && gap.to.After(watched) }
	refused := slices.IndexFunc(from.gaps, isRefused)
	keyAt := func(at time.Time) string { return alert.UnlistedKey(name, from.role, at) }

	a := p.adminAlert()
	switch {
	case since.IsZero() && refused >= 0:
		gap := from.gaps[refused]
		a.Key = keyAt(a.At)
		a.Headline = fmt.Sprintf("hjob cannot list some of %s's finished jobs at its %s.", name, from.role)
		a.Details = []string{
			gap.refusal.Error(),
			fmt.Sprintf("Jobs that ended %s may not be recorded or alerted on. Newer ones are.", gap.span),
		}
		a.Action = "See why that server is slow, or raise this cluster's timeout. hjob keeps asking."
		s.SetMark(a.At, mark...)
	case !since.IsZero() && !from.lacks(watched):
		a.Follows = keyAt(since)
		a.Key = alert.EndedKey(a.Follows)
		a.Headline = fmt.Sprintf("%s's %s has listed those jobs.", name, from.role)
		s.SetMark(time.Time{}, mark...)
	default:
		return
	}
	s.ledger.SaveAlert(a)
}

// adminAlert returns an alert about hjob's own sight of the cluster, without its key or words.
func (p *pass) adminAlert() alert.Alert {
	return p.Site.Alerts.ForAdmins(alert.Alert{Kind: alert.Blind, At: p.now(), Cluster: p.cluster.Name()})
}
