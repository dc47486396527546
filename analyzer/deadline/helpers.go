package deadline

import (
	"cmp"
	"slices"
	"time"
)

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// median sorts the values, and of two in the middle takes the lower. It is 0 if there are none.
func median[T cmp.Ordered](values []T) (middle T) {
	if len(values) == 0 {
		return middle
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// last returns at most so many items from the end.
func last[T any](most int, items []T) []T { return items[max(len(items)-most, 0):] }

// isMostOf reports whether a part is at least three quarters of a whole.
func isMostOf(part, whole int) bool { return 4*part >= 3*whole }
