package viz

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
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// Lengths are in points; a point is 4/3 of a pixel.
const (
	lineHeight vg.Length = 14
	edge       vg.Length = 4
	labelSize  vg.Length = 9
	smallSize  vg.Length = 8

	largestSVG = 80 << 10 // bytes; a busier picture goes into a notebook as pixels
)

// Figure is a gonum plot with a size, in a style that suits light and dark pages.
type Figure struct {
	*plot.Plot
	Width, Height vg.Length // of the plot; the title and the key come on top

	key     []keyEntry
	note    string // below the plot
	foreign bool   // a user made the plot, and its look is left alone
}

// A keyEntry explains one kind of mark.
type keyEntry struct {
	label string
	style style
}

// String names the figure, for places that cannot show it.
func (f *Figure) String() string {
	if f == nil || f.Plot == nil {
		return "[plot]"
	}
	return "[plot: " + clip(cmp.Or(f.Title.Text, f.X.Label.Text, "untitled"), cellLength) + "]"
}

func figureView(f *Figure) view { return view{figure: f} }

func plotView(p *plot.Plot) view {
	return view{figure: &Figure{Plot: p, Width: 432, Height: 270, foreign: true}}
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

func newFigure(width, height vg.Length, xLabel, yLabel string) *Figure {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = clip(xLabel, 90), clip(yLabel, 60)
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Label.TextStyle.Font, a.Label.TextStyle.Color, a.Label.Padding = textStyle(9.5).Font, ink, 5
		a.Tick.Label.Font, a.Tick.Label.Color = textStyle(labelSize).Font, ink
		a.Color, a.Width, a.Padding = grey, 0.5, 0
		a.Tick.Color, a.Tick.Width, a.Tick.Length, a.Tick.Marker = grey, 0.5, 3, roundTicks{}
	}
	p.Legend.TextStyle.Font, p.Legend.TextStyle.Color = textStyle(labelSize).Font, ink
	return &Figure{Plot: p, Width: width, Height: height}
}

func (f *Figure) explain(label string, s style) { f.key = append(f.key, keyEntry{clip(label, 48), s}) }

// wrap breaks words into at most three lines that fit the figure.
func (f *Figure) wrap(words string, s text.Style) []string {
	var lines []string
	for _, word := range strings.Fields(clip(words, headlineLength)) {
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
			at = vg.Point{Y: at.Y + lineHeight}
		}
		places, height = append(places, at), at.Y+lineHeight+edge
		at.X += width
	}
	return places, height
}

func (f *Figure) fullHeight() vg.Length {
	if f.foreign {
		return f.Height
	}
	_, key := f.keyPlaces()
	lines := len(f.wrap(f.Title.Text, textStyle(11))) + len(f.wrap(f.note, textStyle(smallSize)))
	return f.Height + key + vg.Length(lines)*(lineHeight+1)
}

func (f *Figure) drawOn(canvas vg.Canvas, background color.Color) {
	c := draw.NewCanvas(canvas, f.Width, f.fullHeight())
	if f.foreign {
		background = f.BackgroundColor
	}
	if background != nil {
		c.SetColor(background)
		c.Fill(c.Path())
	}
	c = draw.Crop(c, edge, -2*edge, edge, -edge)
	p := *f.Plot
	if !f.foreign {
		c, p.Title.Text = f.drawMargins(c), ""
	}
	p.Draw(c)
}

// drawMargins draws the title, the key and the note, and returns the room that is left.
func (f *Figure) drawMargins(c draw.Canvas) draw.Canvas {
	for _, line := range f.wrap(f.Title.Text, textStyle(11)) {
		c.FillText(textStyle(11), vg.Point{X: c.Min.X, Y: c.Max.Y - 11}, line)
		c.Max.Y -= lineHeight + 1
	}
	places, height := f.keyPlaces()
	label := textStyle(labelSize)
	label.YAlign = draw.YCenter
	for i, entry := range f.key {
		at := vg.Point{X: c.Min.X + places[i].X + 8, Y: c.Max.Y - places[i].Y - lineHeight/2}
		entry.style.sample(c, at)
		c.FillText(label, at.Add(vg.Point{X: 12, Y: capShift}), entry.label)
	}
	c.Max.Y -= height
	notes := f.wrap(f.note, textStyle(smallSize))
	for i := range notes {
		c.FillText(textStyle(smallSize), c.Min, notes[len(notes)-1-i])
		c.Min.Y += lineHeight + 1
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
	if colour == color.Color(ink) {
		colour = rgb(0x757c86)
	}
	c.Canvas.SetColor(colour)
}

// html gives an image and not an svg element, which Jupyter removes from a notebook that is not trusted.
func (f *Figure) html(about string) string {
	address := ""
	if picture := f.svg(themedInk, nil); len(picture) <= largestSVG {
		address = dataAddress("image/svg+xml", picture)
	} else {
		c := f.pixels(144)
		f.drawOn(greyInk{c}, nil)
		address = pngAddress(c.Image())
	}
	return fmt.Sprintf(`<img alt="%s" width="%.0f" style="max-width:100%%;height:auto;margin:0;background:none" src="%s">`,
		html.EscapeString(clip(cmp.Or(about, f.String()), cellLength)), f.Width.Dots(96), address)
}

func (f *Figure) check() error {
	if !(f.Width >= vg.Inch && f.Height >= vg.Inch/2 && max(f.Width, f.Height) <= 50*vg.Inch) {
		return errors.New("a figure must be from 1 to 50 inches wide, and from half an inch to 50 high")
	}
	return nil
}

func (f *Figure) write(w io.Writer, extension string) (err error) {
	if err := f.check(); err != nil {
		return err
	}
	switch extension {
	case ".svg":
		_, err = w.Write(f.svg("", white))
	case ".png":
		c := f.pixels(216)
		f.drawOn(c, white)
		_, err = vgimg.PngCanvas{Canvas: c}.WriteTo(w)
	default:
		c := vgpdf.New(f.Width, f.fullHeight())
		f.drawOn(unicodeText{c}, white)
		_, err = c.WriteTo(w)
	}
	return err
}
