package chart

import (
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"

	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/reply"
)

var unmeasured = color.RGBA{R: 0xb0, G: 0xb0, B: 0xb0, A: 0xff}

// drawUse draws a bar for each week, as high as what was reserved, and divides it by what became of that.
func drawUse(p *plot.Plot, weeks []reply.WeekOfUse) ([]keyEntry, error) {
	const (
		headroom     = 1.15  // for the word above a partial week
		visibleBelow = 0.995 // of a bar: less grey than that does not show, and needs no key
		fewestPlaces = 3     // so that one week is a bar, and not a wall
	)
	var bars boxes
	var partial plotter.XYLabels
	highest := 0.0
	for i, week := range weeks {
		at := float64(i)
		bars = append(bars, partsOfWeek(week, at)...)
		if week.Partial {
			partial.XYs = append(partial.XYs, plotter.XY{X: at, Y: week.Reserved})
			partial.Labels = append(partial.Labels, partialMark(len(weeks)))
		}
		highest = max(highest, week.Reserved)
	}
	marks, err := plotter.NewLabels(partial)
	if err != nil {
		return nil, err
	}
	for i := range marks.TextStyle {
		marks.TextStyle[i] = p.Legend.TextStyle
		marks.TextStyle[i].XAlign = text.XCenter
	}
	marks.Offset.Y = 3
	p.Add(bars, marks)

	spare := float64(max(fewestPlaces-len(weeks), 0)) / 2
	setAxis(&p.X, -0.5-spare, float64(len(weeks))-0.5+spare, weekTicks(weeks))
	setAxis(&p.Y, 0, highest*headroom, plot.TickerFunc(amountTicks))
	p.X.Label.Text = "week ending, " + years(weeks)
	if len(partial.Labels) > 0 {
		p.X.Label.Text += "; pale is part of a week"
	}

	key := []keyEntry{{label: "used", colour: blue}, {label: "wasted", colour: amber}}
	showsGrey := func(week reply.WeekOfUse) bool { return week.Used+week.Wasted < visibleBelow*week.Reserved }
	if slices.ContainsFunc(weeks, showsGrey) {
		key = append(key, keyEntry{label: "reserved, use not known", colour: unmeasured})
	}
	return key, nil
}

// partsOfWeek returns the boxes of one week's bar. Each is drawn over the one before it.
func partsOfWeek(week reply.WeekOfUse, at float64) boxes {
	const halfWidth = 0.38
	parts := boxes{
		{top: week.Reserved, colour: unmeasured},
		{top: week.Used + week.Wasted, colour: amber},
		{top: week.Used, colour: blue},
	}
	for i := range parts {
		parts[i].left = at - halfWidth
		parts[i].right = at + halfWidth
		if week.Partial {
			parts[i].colour = faded(parts[i].colour)
		}
	}
	return parts
}

func years(weeks []reply.WeekOfUse) string {
	first := weeks[0].End.Format("2006")
	last := weeks[len(weeks)-1].End.Format("2006")
	if first == last {
		return last
	}
	return first + " to " + last
}

// partialMark is a word where the bars are wide enough for one.
func partialMark(weeks int) string {
	const mostWithWords = 10
	if weeks > mostWithWords {
		return "*"
	}
	return "part"
}

// faded is halfway to white.
func faded(colour color.Color) color.Color {
	c := color.RGBAModel.Convert(colour).(color.RGBA)
	return color.RGBA{R: c.R/2 + 0x80, G: c.G/2 + 0x80, B: c.B/2 + 0x80, A: 0xff}
}

// weekTicks dates the latest week, and as many before it as there is room for.
func weekTicks(weeks []reply.WeekOfUse) plot.ConstantTicks {
	const mostDates = 5
	step := (len(weeks) + mostDates - 1) / mostDates
	var ticks plot.ConstantTicks
	for i := len(weeks) - 1; i >= 0; i -= step {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: weeks[i].End.Format("2 Jan")})
	}
	return ticks
}

// amountTicks marks an axis from 0 at round amounts. The library's own marks would have exponents.
func amountTicks(_, most float64) []plot.Tick {
	const mostSteps = 5
	power := math.Floor(math.Log10(most / mostSteps))
	unit := math.Pow(10, power)
	step := unit
	for _, multiple := range []float64{2, 5, 10} {
		if most > step*mostSteps {
			step = multiple * unit
		}
	}
	ticks := []plot.Tick{{Label: "0"}}
	for i := 1.0; i*step <= most; i++ {
		label := units.Count(int64(math.Round(i * step)))
		if step < 1 {
			label = strconv.FormatFloat(i*step, 'f', int(-math.Floor(math.Log10(step))), 64)
		}
		ticks = append(ticks, plot.Tick{Value: i * step, Label: label})
	}
	return ticks
}
