// Package chart draws a reply's chart as a PNG, with text large enough to read on a phone.
// A chart that cannot be drawn is an error, never a panic.
package chart

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/reply"
)

// These stay apart for people who cannot tell red from green.
var (
	blue   = color.RGBA{R: 0x00, G: 0x72, B: 0xb2, A: 0xff}
	amber  = color.RGBA{R: 0xe6, G: 0x9f, B: 0x00, A: 0xff}
	red    = color.RGBA{R: 0xc0, G: 0x1f, B: 0x2f, A: 0xff}
	grey   = color.RGBA{R: 0x55, G: 0x55, B: 0x55, A: 0xff}
	pale   = color.RGBA{R: 0xd9, G: 0xea, B: 0xf5, A: 0xff}
	unseen = color.RGBA{R: 0xe4, G: 0xe4, B: 0xe4, A: 0xff}
)

// The page, in points.
const (
	width     = 360
	height    = 220
	margin    = 8
	keyHeight = 18
)

const dotsPerInch = 192

// PNG draws a chart.
func PNG(chart *reply.Chart) (png []byte, err error) {
	defer func() {
		// The library panics at some degenerate ranges, and a reply must arrive without its picture.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("drawing the chart: %v", cause)
		}
	}()
	p := newPlot(chart.Title)
	var key []keyEntry
	switch {
	case len(chart.Runs) > 0:
		key, err = drawRuns(p, chart)
	case len(chart.Tasks) > 0:
		key = drawTasks(p, chart)
	case chart.Week != nil:
		key = drawWeek(p, chart.Week)
	case len(chart.Weeks) > 0:
		key, err = drawUse(p, chart.Weeks)
	default:
		err = errors.New("the chart has no data")
	}
	if err != nil {
		return nil, err
	}
	image := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))
	canvas := draw.New(image)
	p.Draw(draw.Crop(canvas, margin, -2*margin, margin+keyHeight, -margin))
	drawKey(canvas, p.Legend.TextStyle, key)
	var out bytes.Buffer
	_, err = vgimg.PngCanvas{Canvas: image}.WriteTo(&out)
	return out.Bytes(), err
}

func newPlot(title string) *plot.Plot {
	large := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 14}
	small := font.From(large, 12)
	p := plot.New()
	p.Title.Text = plaintext.OneLine(title)
	p.Title.Padding = 6
	p.Title.TextStyle.Font = large
	p.Legend.TextStyle.Font = small
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color = grey
		axis.Padding = 2
		axis.Label.TextStyle.Font = small
		axis.Tick.Color = grey
		axis.Tick.Label.Font = small
	}
	return p
}

// setAxis gives an axis its range and its marks.
func setAxis(axis *plot.Axis, low, high float64, marks plot.Ticker) {
	axis.Min = low
	axis.Max = high
	axis.Tick.Marker = marks
}

type keyEntry struct {
	label  string
	colour color.Color
}

// drawKey puts the key in a row under the chart. The library's legend would lie over the data.
func drawKey(canvas draw.Canvas, style draw.TextStyle, key []keyEntry) {
	const (
		swatch  = 9
		spacing = 14
	)
	toLabel := vg.Point{X: swatch + 3, Y: -2}
	at := vg.Point{X: 2 * margin, Y: margin}
	for _, entry := range key {
		fill(canvas, entry.colour, at, at.Add(vg.Point{X: swatch, Y: swatch}))
		canvas.FillText(style, at.Add(toLabel), entry.label)
		at.X += swatch + spacing + style.Width(entry.label)
	}
}

func fill(canvas draw.Canvas, colour color.Color, low, high vg.Point) {
	canvas.FillPolygon(colour, []vg.Point{low, {X: high.X, Y: low.Y}, high, {X: low.X, Y: high.Y}})
}

// box is a rectangle in the data's own units.
type box struct {
	left, right, bottom, top float64
	colour                   color.Color
	least                    vg.Length // its smallest size on the page
}

type boxes []box

// Plot implements plot.Plotter.
func (all boxes) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	for _, b := range all {
		low := vg.Point{X: x(b.left), Y: y(b.bottom)}
		high := vg.Point{X: max(x(b.right), low.X+b.least), Y: max(y(b.top), low.Y+b.least)}
		fill(canvas, b.colour, low, high)
	}
}

var roundDurations = []time.Duration{
	2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
}

// durationTicks marks an axis of seconds, from 0, at round durations.
func durationTicks(_, most float64) []plot.Tick {
	const mostSteps = 5
	step := time.Second
	for i := 0; most/step.Seconds() > mostSteps; i++ {
		if i < len(roundDurations) {
			step = roundDurations[i]
		} else {
			step *= 2
		}
	}
	var ticks []plot.Tick
	for at := time.Duration(0); at.Seconds() <= most; at += step {
		ticks = append(ticks, plot.Tick{Value: at.Seconds(), Label: units.Duration(at)})
	}
	return ticks
}
