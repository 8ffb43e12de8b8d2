// Package draw builds figures from marks and axes on gonum/plot, and writes them as SVG, PNG or PDF.
// It knows nothing of results.
package draw

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"image/color"
	"io"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"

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

	largestSVG = 80 << 10 // bytes; a busier picture goes into a notebook as pixels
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

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: Ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// NewFigure starts a figure in a style that suits light and dark pages.
func NewFigure(width, height vg.Length, xLabel, yLabel string) *Figure {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = words.Clip(xLabel, 90), words.Clip(yLabel, 60)
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Label.TextStyle.Font, a.Label.TextStyle.Color, a.Label.Padding = textStyle(9.5).Font, Ink, 5
		a.Tick.Label.Font, a.Tick.Label.Color = textStyle(labelSize).Font, Ink
		a.Color, a.Width, a.Padding = Grey, 0.5, 0
		a.Tick.Color, a.Tick.Width, a.Tick.Length, a.Tick.Marker = Grey, 0.5, 3, roundTicks{}
	}
	p.Legend.TextStyle.Font, p.Legend.TextStyle.Color = textStyle(labelSize).Font, Ink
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

// wrap breaks a caption into at most three lines that fit the figure.
func (f *Figure) wrap(caption string, s text.Style) []string {
	var lines []string
	for _, word := range strings.Fields(words.Clip(caption, titleLength)) {
		if last := len(lines) - 1; last >= 0 && s.Width(lines[last]+" "+word+" …") <= f.Width-2*edge {
			lines[last] += " " + word
		} else if len(lines) == 3 {
			lines[last] += " …"
			break
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// keyPlaces returns how far right and down each entry of the key starts, and the key's height.
func (f *Figure) keyPlaces() (places []vg.Point, height vg.Length) {
	var at vg.Point
	for _, entry := range f.key {
		width := 32 + textStyle(labelSize).Width(entry.label)
		if at.X > 0 && at.X+width > f.Width {
			at = vg.Point{Y: at.Y + LineHeight}
		}
		places, height = append(places, at), at.Y+LineHeight+edge
		at.X += width
	}
	return places, height
}

func (f *Figure) fullHeight() vg.Length {
	if f.Foreign {
		return f.Height
	}
	_, key := f.keyPlaces()
	lines := len(f.wrap(f.Title.Text, textStyle(11))) + len(f.wrap(f.Note, textStyle(smallSize)))
	return f.Height + key + vg.Length(lines)*(LineHeight+1)
}

func (f *Figure) drawOn(canvas vg.Canvas, background color.Color) {
	c := vgdraw.NewCanvas(canvas, f.Width, f.fullHeight())
	if f.Foreign {
		background = f.BackgroundColor
	}
	if background != nil {
		c.SetColor(background)
		c.Fill(c.Path())
	}
	c = vgdraw.Crop(c, edge, -2*edge, edge, -edge)
	p := *f.Plot
	if !f.Foreign {
		c, p.Title.Text = f.drawMargins(c), ""
	}
	p.Draw(c)
}

// drawMargins draws the title, the key and the note, and returns the room that is left.
func (f *Figure) drawMargins(c vgdraw.Canvas) vgdraw.Canvas {
	for _, line := range f.wrap(f.Title.Text, textStyle(11)) {
		c.FillText(textStyle(11), vg.Point{X: c.Min.X, Y: c.Max.Y - 11}, line)
		c.Max.Y -= LineHeight + 1
	}
	places, height := f.keyPlaces()
	label := textStyle(labelSize)
	label.YAlign = vgdraw.YCenter
	for i, entry := range f.key {
		at := vg.Point{X: c.Min.X + places[i].X + 8, Y: c.Max.Y - places[i].Y - LineHeight/2}
		entry.style.sample(c, at)
		c.FillText(label, at.Add(vg.Point{X: 12, Y: capShift}), entry.label)
	}
	c.Max.Y -= height
	notes := f.wrap(f.Note, textStyle(smallSize))
	for i := range notes {
		c.FillText(textStyle(smallSize), c.Min, notes[len(notes)-1-i])
		c.Min.Y += LineHeight + 1
	}
	return c
}

func (f *Figure) svg(style string, background color.Color) []byte {
	c := newSVG(f.Width, f.fullHeight(), style)
	f.drawOn(c, background)
	return c.finish()
}

func (f *Figure) pixels(perInch int) *vgimg.Canvas {
	return vgimg.NewWith(vgimg.UseWH(f.Width, f.fullHeight()), vgimg.UseDPI(perInch), vgimg.UseBackgroundColor(color.Transparent))
}

// greyInk draws in an ink that is legible on any page, for pixels that no style can reach.
type greyInk struct{ vg.Canvas }

func (c greyInk) SetColor(colour color.Color) {
	if colour == color.Color(Ink) {
		colour = RGB(0x757c86)
	}
	c.Canvas.SetColor(colour)
}

// HTML gives an image and not an svg element, which Jupyter removes from a notebook that is not trusted.
func (f *Figure) HTML(about string) string {
	address := ""
	if picture := f.svg(themedInk, nil); len(picture) <= largestSVG {
		address = dataAddress("image/svg+xml", picture)
	} else {
		c := f.pixels(144)
		f.drawOn(greyInk{c}, nil)
		address = pngAddress(c.Image())
	}
	return fmt.Sprintf(`<img alt="%s" width="%.0f" style="max-width:100%%;height:auto;margin:0;background:none" src="%s">`,
		html.EscapeString(words.Clip(cmp.Or(about, f.String()), nameLength)), f.Width.Dots(96), address)
}

// Check refuses a size that cannot be drawn.
func (f *Figure) Check() error {
	if !(f.Width >= vg.Inch && f.Height >= vg.Inch/2 && max(f.Width, f.Height) <= 50*vg.Inch) {
		return errors.New("a figure must be from 1 to 50 inches wide, and from half an inch to 50 high")
	}
	return nil
}

// Write writes the figure in the form that the extension names: .svg, .png, or else PDF.
func (f *Figure) Write(w io.Writer, extension string) (err error) {
	if err := f.Check(); err != nil {
		return err
	}
	switch extension {
	case ".svg":
		_, err = w.Write(f.svg("", White))
	case ".png":
		c := f.pixels(216)
		f.drawOn(c, White)
		_, err = vgimg.PngCanvas{Canvas: c}.WriteTo(w)
	default:
		c := vgpdf.New(f.Width, f.fullHeight())
		f.drawOn(unicodeText{c}, White)
		_, err = c.WriteTo(w)
	}
	return err
}
