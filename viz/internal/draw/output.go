package draw

import (
	"cmp"
	"fmt"
	"html"
	"image"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"

	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/viz/internal/typeset"
)

const largestSVG = 80 << 10 // bytes; the marks of a busier picture go into a notebook as pixels

func (l *layout) svg(style string) *svgCanvas { return newSVG(l.Width, l.fullHeight(), l.scale, style) }

func (l *layout) pixels(perInch float64) *vgimg.Canvas {
	return vgimg.NewWith(vgimg.UseWH(l.Width, l.fullHeight()), vgimg.UseDPI(int(math.Ceil(perInch*float64(l.scale)))), vgimg.UseBackgroundColor(color.Transparent))
}

// HTML gives an image and not an svg element, which Jupyter removes from a notebook that is not trusted.
func (f *Figure) HTML(about string) string {
	l := f.layOut(estimate)
	c := l.svg(themedInk)
	if l.drawOn(c, nil); c.out.Len() > largestSVG {
		marks := l.pixels(144)
		l.drawOn(onlyMarks{marks}, nil)
		c = l.svg(themedInk)
		c.DrawImage(vg.Rectangle{Max: vg.Point{X: l.Width, Y: l.fullHeight()}}, marks.Image())
		l.drawOn(onlyText{c}, nil)
	}
	return fmt.Sprintf(`<img alt="%s" width="%.0f" style="max-width:100%%;height:auto;margin:0;background:none" src="%s">`,
		html.EscapeString(words.Clip(cmp.Or(about, f.String()), nameLength)), f.Width.Dots(96), dataAddress("image/svg+xml", c.finish()))
}

// onlyMarks draws all but the text, in an ink that is legible on any page, since no style can reach pixels.
type onlyMarks struct{ vg.Canvas }

func (onlyMarks) FillString(font.Face, vg.Point, string) {}

func (c onlyMarks) SetColor(colour color.Color) {
	if colour == color.Color(Ink) {
		colour = RGB(0x757c86)
	}
	c.Canvas.SetColor(colour)
}

type onlyText struct{ vg.Canvas }

func (onlyText) Fill(vg.Path)                        {}
func (onlyText) Stroke(vg.Path)                      {}
func (onlyText) DrawImage(vg.Rectangle, image.Image) {}

// Write writes the figure in the form that the extension names: .svg, .png, or else PDF.
// It is no method, so that the linker can leave the typesetter out of a program that saves nothing.
func Write(w io.Writer, f *Figure, extension string) error {
	if err := f.Check(); err != nil {
		return err
	}
	if extension == ".svg" {
		l := f.layOut(estimate)
		c := l.svg("")
		l.drawOn(c, White)
		_, err := w.Write(c.finish())
		return err
	}
	outliner := &outliner{}
	l := f.layOut(outliner.width)
	var file io.WriterTo
	if extension == ".png" {
		c := l.pixels(216)
		outliner.Canvas, file = c, vgimg.PngCanvas{Canvas: c}
	} else {
		c := vgpdf.New(l.scale*l.Width, l.scale*l.fullHeight())
		c.Scale(float64(l.scale), float64(l.scale))
		outliner.Canvas, file = straightColours{c}, c
		outliner.always = l.scale*l.fullHeight() < vg.Inch // on so low a page, gonum's PDF library starts a new one for each text
	}
	if l.drawOn(outliner, White); outliner.err != nil {
		return outliner.err
	}
	_, err := file.WriteTo(w)
	return err
}

// An outliner draws text that is not ASCII as outlines, since gonum's canvases know one font and no shaping.
type outliner struct {
	vg.Canvas
	always bool // ASCII too
	setter typeset.Setter
	err    error // of the first text that could not be drawn
}

func (o *outliner) width(face font.Face, line string) vg.Length {
	_, width, _ := o.setter.Outline(face, vg.Point{}, line) // it fails again if it is drawn
	return width
}

func (o *outliner) FillString(face font.Face, at vg.Point, line string) {
	if line = words.OneLine(line); isASCII(line) && !o.always {
		o.Canvas.FillString(face, at, line)
		return
	}
	path, _, err := o.setter.Outline(face, at, line)
	if o.err = cmp.Or(o.err, err); len(path) > 0 {
		o.Fill(path)
	}
}

// straightColours is for gonum's PDF canvas, which takes a colour's premultiplied parts for the colour itself.
type straightColours struct{ vg.Canvas }

func (c straightColours) SetColor(colour color.Color) {
	if colour != nil {
		colour = color.RGBA(color.NRGBAModel.Convert(colour).(color.NRGBA))
	}
	c.Canvas.SetColor(colour)
}
