// Package draw builds figures from marks and axes on gonum/plot, and writes them as SVG, PNG or PDF.
// It knows nothing of results.
package draw

import (
	"cmp"
	"errors"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/words"
)

// Lengths are in points; a point is 4/3 of a pixel.
const (
	LineHeight vg.Length = 14
	edge       vg.Length = 4
	labelSize  vg.Length = 9
	smallSize  vg.Length = 8

	titleLength = 600 // characters
	nameLength  = 160
)

// A Figure is a gonum plot with a size.
type Figure struct {
	*plot.Plot
	Width, Height vg.Length // of the plot; the title and the key come on top
	Margins
}

// Margins are what a figure has around its plot.
type Margins struct {
	key     []keyEntry
	Note    string // below the plot
	Foreign bool   // a user made the plot, and its look is left alone

	shrink vg.Length // the share by which the whole drawing is made smaller
}

// A keyEntry explains one kind of mark.
type keyEntry struct {
	label string
	style Style
}

// String names the figure, for places that cannot show it.
func (f *Figure) String() string {
	if f.Plot == nil {
		return "[plot]"
	}
	return "[plot: " + words.Clip(cmp.Or(f.Title.Text, f.X.Label.Text, "untitled"), nameLength) + "]"
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func textStyle(p *plot.Plot, size vg.Length) text.Style {
	return text.Style{Color: Ink, Font: sans(size), Handler: p.TextHandler}
}

// NewFigure starts a figure in a style that suits light and dark pages.
func NewFigure(width, height vg.Length, xLabel, yLabel string) *Figure {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = words.Clip(xLabel, 90), words.Clip(yLabel, 60)
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Label.TextStyle.Font, a.Label.TextStyle.Color, a.Label.Padding = sans(9.5), Ink, 5
		a.Tick.Label.Font, a.Tick.Label.Color = sans(labelSize), Ink
		a.Color, a.Width, a.Padding = Grey, 0.5, 0
		a.Tick.Color, a.Tick.Width, a.Tick.Length, a.Tick.Marker = Grey, 0.5, 3, roundTicks{}
	}
	p.Legend.TextStyle.Font, p.Legend.TextStyle.Color = sans(labelSize), Ink
	return &Figure{Plot: p, Width: width, Height: height}
}

// Explain adds an entry to the key.
func (f *Figure) Explain(label string, s Style) {
	f.key = append(f.key, keyEntry{words.Clip(label, 48), s})
}

// ExplainIf is Explain for a style that the figure may not have used.
func (f *Figure) ExplainIf(used bool, label string, s Style) {
	if used {
		f.Explain(label, s)
	}
}

// Resize gives the figure another width. A narrower one gets lettering that is up to a fifth smaller.
// Named rows keep their spacing, and any other plot its shape.
func (f *Figure) Resize(width vg.Length) {
	const smallest = 0.8
	share := width / f.Width
	if f.shrink = 0; !f.Foreign {
		f.shrink = 1 - min(max(share, smallest), 1)
	}
	if _, rows := f.Y.Tick.Marker.(Names); rows || f.Height < 2*vg.Inch {
		share = 1 - f.shrink
	}
	f.Width, f.Height = width, max(f.Height*share, vg.Inch/2)
}

// Check refuses a size that cannot be drawn.
func (f *Figure) Check() error {
	if !(f.Width >= vg.Inch && f.Height >= vg.Inch/2 && max(f.Width, f.Height) <= 50*vg.Inch) {
		return errors.New("a figure must be from 1 to 50 inches wide, and from half an inch to 50 high")
	}
	return nil
}
