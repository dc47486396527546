package report

import (
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// ownership finds the owners of many runs. Trying every claim on each would take most of a report's time,
// so it first rules out the claims that cannot fit.
type ownership struct {
	settings alert.Settings
	claims   []alert.Claim
	// pieces has, for each claim, some text that a run's own name must hold to fit it.
	pieces []string
	// fits says, for each claim, whether it may fit a run whatever that run's own name is.
	fits map[likeness][]bool
}

// likeness is what a selector looks at, apart from a run's id and its own name, which often has a date in it.
type likeness struct{ normalizedName, user, queue string }

func newOwnership(settings alert.Settings, claims []alert.Claim) ownership {
	o := ownership{settings: settings, claims: claims, fits: map[likeness][]bool{}}
	for _, claim := range claims {
		piece, _, _ := strings.Cut(strings.TrimLeft(string(claim.Selector), "*?"), "*")
		piece, _, _ = strings.Cut(piece, "?")
		o.pieces = append(o.pieces, strings.ToLower(piece))
	}
	return o
}

// of returns a run's owners, in order.
func (o ownership) of(job *analyzer.Job) []alert.Recipient {
	owners := o.settings.OwnersOf(job, o.claimsThatMayFit(job))
	return slices.Compact(slices.Sorted(slices.Values(owners)))
}

func (o ownership) claimsThatMayFit(job *analyzer.Job) []alert.Claim {
	if len(o.claims) == 0 {
		return nil
	}
	ownName := strings.ToLower(plaintext.OneLine(job.Name))
	var claims []alert.Claim
	for i, fits := range o.fitsOf(job) {
		if fits || strings.Contains(ownName, o.pieces[i]) {
			claims = append(claims, o.claims[i])
		}
	}
	return claims
}

func (o ownership) fitsOf(job *analyzer.Job) []bool {
	key := likeness{normalizedName: job.Series.Name, user: job.User, queue: job.Queue}
	if o.fits[key] == nil {
		for _, claim := range o.claims {
			o.fits[key] = append(o.fits[key], mayBeID(claim.Selector) || claim.Selector.Matches(job))
		}
	}
	return o.fits[key]
}

func mayBeID(selector alert.Selector) bool {
	return strings.HasPrefix(string(selector), "job_") || strings.HasPrefix(string(selector), "dag_")
}
