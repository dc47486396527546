package errtree

import (
	"cmp"
	"math/bits"
	"slices"
)

// ranking holds the most telling chains so far, the best first. Of two that are equal, the earlier is the better,
// since one failure brings on others. But of a task's attempts, the error that came most often, and then last, is.
type ranking []*chain

func (r *ranking) add(c *chain) {
	c.dropRepeats()
	c.standing = c.judge()
	for i, earlier := range *r {
		if earlier.isOutlived {
			continue
		}
		if merged, isSame := merge(earlier, c); isSame {
			merged.attempts = earlier.attempts | c.attempts
			(*r)[i] = merged
			r.sort()
			return
		}
	}
	if len(*r) == maxChains {
		if c.standing <= (*r)[maxChains-1].standing {
			return
		}
		*r = (*r)[:maxChains-1]
	}
	*r = append(*r, c)
	r.sort()
}

func (r ranking) sort() {
	slices.SortStableFunc(r, func(a, b *chain) int {
		return cmp.Or(
			cmp.Compare(b.standing, a.standing),
			cmp.Compare(bits.OnesCount(b.attempts), bits.OnesCount(a.attempts)),
			cmp.Compare(b.attempts, a.attempts),
		)
	})
}

// merge makes one chain of two printings of an error. Often only one has the stack, the causes or the last word.
func merge(earlier, later *chain) (merged *chain, isSame bool) {
	switch {
	case earlier.root().repeats(later.root()):
		merged = earlier
		other := later
		if later.standing > earlier.standing {
			merged = later
			other = earlier
		}
		if merged.root().complete(other.root()) && len(merged.spans) < maxSpans {
			merged.spans = append(merged.spans, other.spans...)
		}
		return merged, true
	case later.explains(earlier):
		return later.promoted(earlier), true
	case earlier.explains(later):
		return earlier.promoted(later), true
	}
	return nil, false
}

// explains reports whether the chain gives causes for the other's root.
func (c *chain) explains(other *chain) bool {
	root := other.root()
	return root.Type != "" && root.Message != "" && slices.ContainsFunc(c.errors, root.repeats)
}

// promoted raises a chain to the standing of a shorter printing of it.
func (c *chain) promoted(shorter *chain) *chain {
	if c.standing >= Warning {
		c.standing = max(c.standing, shorter.standing)
	}
	return c
}

func (r ranking) report() Report {
	var report Report
	for i, c := range r {
		linked := c.linked()
		report.WentOn = report.WentOn || c.isOutlived
		if i > 0 || c.standing == Harmless {
			report.Others = append(report.Others, linked[0])
			continue
		}
		report.Chain = linked
		report.Standing = c.standing
		report.AfterEffect = c.standing <= Exit
		report.OutOfMemory = c.root().isOutOfMemory()
		report.MayFollowMemory = c.mayFollowMemory()
	}
	return report
}
