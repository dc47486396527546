package pictures

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"slices"
)

// mostColours is enough for text and a chart, and makes a file a third of the size that full colour takes.
const mostColours = 128

// compact cuts the transparent margins off a window, and keeps only its commonest colours.
func compact(window image.Image) *image.Paletted {
	drawn := drawnPart(window)
	picture := image.NewPaletted(drawn, commonestColours(window, drawn))
	draw.Draw(picture, drawn, window, drawn.Min, draw.Src)
	return picture
}

// drawnPart need only follow two edges, since the screens start in the corner and are equally tall.
func drawnPart(window image.Image) image.Rectangle {
	isDrawn := func(x, y int) bool {
		_, _, _, alpha := window.At(x, y).RGBA()
		return alpha > 0
	}
	size := window.Bounds().Size()
	for size.X > 1 && !isDrawn(size.X-1, 0) {
		size.X--
	}
	for size.Y > 1 && !isDrawn(0, size.Y-1) {
		size.Y--
	}
	return image.Rectangle{Max: size}
}

func commonestColours(window image.Image, part image.Rectangle) color.Palette {
	// Near shades count as one, or the greys at the edges of letters would take the whole palette.
	const nearShades = 0b111
	counts := map[color.NRGBA]int{}
	for y := range part.Dy() {
		for x := range part.Dx() {
			c := color.NRGBAModel.Convert(window.At(x, y)).(color.NRGBA)
			counts[color.NRGBA{R: c.R | nearShades, G: c.G | nearShades, B: c.B | nearShades, A: c.A}]++
		}
	}
	colours := slices.SortedFunc(maps.Keys(counts), func(a, b color.NRGBA) int {
		ties := slices.Compare([]uint8{a.R, a.G, a.B, a.A}, []uint8{b.R, b.G, b.B, b.A})
		return cmp.Or(cmp.Compare(counts[b], counts[a]), ties)
	})
	var palette color.Palette
	for _, c := range colours[:min(len(colours), mostColours)] {
		palette = append(palette, c)
	}
	return palette
}
