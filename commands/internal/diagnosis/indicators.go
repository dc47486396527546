package diagnosis

import (
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/commands/reply"
)

// addIndicators counts the indicators and lists the flagged ones. The details add the others, as small print.
func (w *writer) addIndicators() {
	byStatus := map[analyzer.Status][]analyzer.Indicator{}
	for _, indicator := range w.Indicators {
		byStatus[indicator.Status] = append(byStatus[indicator.Status], indicator)
	}
	flagged := byStatus[analyzer.Flagged]
	ok := byStatus[analyzer.OK]
	skipped := byStatus[analyzer.Skipped]
	counts := fmt.Sprintf("Indicators: %d flagged, %d ok, %d skipped", len(flagged), len(ok), len(skipped))

	listed := flagged
	if w.view.Details {
		listed = slices.Concat(flagged, ok, skipped)
	}
	if len(listed) == 0 {
		w.out.Add(reply.Note, counts)
		return
	}
	w.out.Add(reply.Heading, counts)
	table := w.out.AddTable()
	table.Minor = len(listed) - len(flagged)
	for _, indicator := range listed {
		table.Row(indicator.ID, string(indicator.Status), indicator.Detail)
	}
}
