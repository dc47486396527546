package buttons

import (
	"slices"

	"github.com/hjob-project/hjob/commands/reply"
)

// mostShown is how many buttons fit in a row on a phone, beside the menu.
const mostShown = 3

// Offer is all that can be done with a message, in the order of its menu.
type Offer []reply.Button

// Add offers some buttons, if they apply.
func (o *Offer) Add(applies bool, buttons ...reply.Button) {
	if applies {
		*o = append(*o, buttons...)
	}
}

// Showing returns the whole offer: as buttons the first three of those wanted that it has, and the rest in a menu.
func (o Offer) Showing(wanted ...reply.Button) []reply.Button {
	var shown []reply.Button
	rest := slices.Clone(o)
	for _, want := range wanted {
		i := slices.IndexFunc(rest, func(button reply.Button) bool { return button.Label == want.Label })
		if i >= 0 && len(shown) < mostShown {
			shown = append(shown, rest[i])
			rest = slices.Delete(rest, i, i+1)
		}
	}
	for i := range rest {
		rest[i].InMenu = true
	}
	return append(shown, rest...)
}
