package report

import (
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

// resource is what a chart can show.
type resource struct {
	name, unit string
	hours      func(explain.Amount) float64
}

var (
	memory = resource{name: "Memory", unit: "GiB-hours", hours: explain.Amount.GiBHours}
	cores  = resource{name: "Cores", unit: "core-hours", hours: explain.Amount.CoreHours}
)

// Chart shows reserved against used, by week. It is nil if no run says what it reserved.
func (u Usage) Chart() *reply.Chart {
	const mostWeeks = 26 // more bars than this cannot be told apart on a phone
	if len(u.Weeks) == 0 {
		return nil
	}
	shown := memory
	if u.chartsCores() {
		shown = cores
	}
	last := u.Weeks[len(u.Weeks)-1]
	var bars []reply.WeekOfUse
	title := shown.name + " reserved and used, in " + shown.unit
	alt := shown.name + " reserved and used, by week."
	for _, w := range u.Weeks {
		if last.End.Sub(w.End) >= mostWeeks*week {
			title = fmt.Sprintf("%s in %s, latest %d weeks", shown.name, shown.unit, mostWeeks)
			alt = fmt.Sprintf("%s reserved and used, in the latest %d weeks.", shown.name, mostWeeks)
			continue
		}
		// A week with no runs keeps its place.
		for len(bars) > 0 && bars[len(bars)-1].End.Before(w.Start) {
			bars = append(bars, reply.WeekOfUse{End: bars[len(bars)-1].End.Add(week)})
		}
		bars = append(bars, reply.WeekOfUse{
			End:      w.End.In(u.clock.Zone),
			Reserved: shown.hours(w.Reserved),
			Used:     shown.hours(w.Known) - shown.hours(w.Wasted),
			Wasted:   shown.hours(w.Wasted),
			Partial:  w.Partial,
		})
	}
	if !slices.ContainsFunc(bars, func(bar reply.WeekOfUse) bool { return bar.Reserved > 0 }) {
		return nil
	}
	return &reply.Chart{
		Title: title,
		Alt:   alt + " " + u.describe(bars[len(bars)-1], shown.unit),
		Weeks: bars,
	}
}

// chartsCores is true if only cores have a price, or only their use is known.
func (u Usage) chartsCores() bool {
	onlyPriced := u.costs.CoreHour > 0 && u.costs.GiBHour == 0
	return u.Total.knowsCores() && (onlyPriced || !u.Total.knowsMemory())
}

func (u Usage) describe(bar reply.WeekOfUse, unit string) string {
	text := fmt.Sprintf("In the week to %s%s, jobs reserved %s %s",
		u.clock.Time(bar.End), words.Optional(bar.Partial, ", which is not whole"), words.Hours(bar.Reserved), unit)
	if bar.Used+bar.Wasted > 0 {
		text += fmt.Sprintf(", used %s and wasted %s", words.Hours(bar.Used), words.Hours(bar.Wasted))
	}
	return text + "."
}
