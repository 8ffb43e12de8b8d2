package draw

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
)

// capShift centres text on its capitals, where gonum centres it on its whole line.
const capShift vg.Length = 1

// A Shape is the symbol at a point.
type Shape uint8

// The shapes. Those from Ring on are drawn as lines.
const (
	NoShape Shape = iota
	Disc
	Square
	Triangle
	Diamond
	Ring
	Cross
	Tick
)

// A Style says how a mark looks: a line if it has a width, points if it has a
// shape, and otherwise a filled area.
type Style struct {
	Colour color.NRGBA
	Width  vg.Length
	Dashes []vg.Length
	Shape  Shape
	Radius vg.Length
}

// Dot is the style of points.
func Dot(s Shape, colour color.NRGBA) Style { return Style{Colour: colour, Shape: s, Radius: 3.3} }

// Stroke is the style of a line.
func Stroke(colour color.NRGBA, w vg.Length) Style { return Style{Colour: colour, Width: w} }

// Fill is the style of an area.
func Fill(colour color.NRGBA) Style { return Style{Colour: colour} }

// XY is a point.
type XY = [2]float64

// A Mark is runs of points in the data's coordinates, all in one style.
type Mark struct {
	Style
	Runs [][]XY
}

// Mark adds one run of points.
func (f *Figure) Mark(s Style, points ...XY) { f.Add(Mark{s, [][]XY{points}}) }

// Rectangle returns the corners of a rectangle.
func Rectangle(x0, y0, x1, y1 float64) []XY { return []XY{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}} }

// Plot draws all runs as one path, so that no seam shows between areas that touch.
func (m Mark) Plot(c vgdraw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	runs := make([][]vg.Point, len(m.Runs))
	for i, run := range m.Runs {
		for _, v := range run {
			runs[i] = append(runs[i], vg.Point{X: x(v[0]), Y: y(v[1])})
		}
	}
	m.draw(vgdraw.Crop(c, -0.01, 0.01, -0.01, 0.01), runs)
}

func (s Style) draw(c vgdraw.Canvas, runs [][]vg.Point) {
	c.SetLineStyle(vgdraw.LineStyle{Color: s.Colour, Width: s.Width, Dashes: s.Dashes})
	if s.Width > 0 {
		c.Stroke(pathOf(c.ClipLinesXY(runs...)...))
	} else if s.Shape == NoShape {
		for i, run := range runs {
			runs[i] = c.ClipPolygonXY(run)
		}
		c.Fill(pathOf(runs...))
	}
	var glyphs vg.Path
	for _, run := range runs {
		for _, at := range run {
			if s.Shape != NoShape && c.Contains(at) {
				glyphs = append(glyphs, s.glyph(at)...)
			}
		}
	}
	switch {
	case len(glyphs) == 0:
	case s.Shape < Ring:
		c.Fill(glyphs)
	default:
		c.SetLineStyle(vgdraw.LineStyle{Color: s.Colour, Width: min(1.3, s.Radius/2)})
		c.Stroke(glyphs)
	}
}

func pathOf(runs ...[]vg.Point) (path vg.Path) {
	for _, run := range runs {
		for i, at := range run {
			if i == 0 {
				path.Move(at)
			} else {
				path.Line(at)
			}
		}
	}
	return path
}

func (s Style) glyph(at vg.Point) (path vg.Path) {
	run := func(corners ...vg.Length) (points []vg.Point) {
		for i := 0; i < len(corners); i += 2 {
			points = append(points, at.Add(vg.Point{X: corners[i], Y: corners[i+1]}.Scale(s.Radius)))
		}
		return points
	}
	switch s.Shape {
	case Square:
		return pathOf(run(-0.9, -0.9, 0.9, -0.9, 0.9, 0.9, -0.9, 0.9))
	case Triangle:
		return pathOf(run(-1.15, -0.85, 1.15, -0.85, 0, 1.2))
	case Diamond:
		return pathOf(run(-1.25, 0, 0, -1.25, 1.25, 0, 0, 1.25))
	case Cross:
		return pathOf(run(-0.8, -0.8, 0.8, 0.8), run(-0.8, 0.8, 0.8, -0.8))
	case Tick:
		return pathOf(run(-0.9, 0, -0.25, -0.7, 0.95, 0.8))
	case Disc, Ring:
		path.Move(run(1, 0)[0])
		path.Arc(at, s.Radius, 0, 2*math.Pi)
		path.Close()
	case NoShape:
	}
	return path
}

// sample draws the style in the key.
func (s Style) sample(c vgdraw.Canvas, at vg.Point) {
	if s.Width > 0 {
		line := s
		line.Shape = NoShape
		line.draw(c, [][]vg.Point{{at.Add(vg.Point{X: -8}), at.Add(vg.Point{X: 8})}})
	} else if s.Shape == NoShape {
		s.Shape, s.Radius = Square, 5
	}
	s.Width = 0
	s.draw(c, [][]vg.Point{{at}})
}

// A Label is text at a point of the data, or to its left or right.
type Label struct {
	At     XY
	Text   string
	Side   Side
	Colour color.NRGBA
}

// A Side says where a label stands from its point.
type Side int8

// The sides.
const (
	Left Side = iota - 1
	Centre
	Right
)

// Label adds a label in the usual ink.
func (f *Figure) Label(at XY, s Side, caption string) { f.Add(Label{at, caption, s, Ink}) }

func (l Label) style(p *plot.Plot) (text.Style, vg.Point) {
	s := textStyle(p, smallSize+0.5)
	s.Color, s.XAlign, s.YAlign = l.Colour, vgdraw.XCenter+vgdraw.XAlignment(l.Side)/2, vgdraw.YCenter
	return s, vg.Point{X: 7 * vg.Length(l.Side), Y: capShift}
}

// Plot implements plot.Plotter.
func (l Label) Plot(c vgdraw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	s, offset := l.style(p)
	c.FillText(s, vg.Point{X: x(l.At[0]), Y: y(l.At[1])}.Add(offset), l.Text)
}

// GlyphBoxes makes the plot leave room for a label beside the data.
func (l Label) GlyphBoxes(p *plot.Plot) []plot.GlyphBox {
	if l.Side == Centre {
		return nil
	}
	s, offset := l.style(p)
	return []plot.GlyphBox{{X: p.X.Norm(l.At[0]), Y: p.Y.Norm(l.At[1]), Rectangle: s.Rectangle(l.Text).Add(offset)}}
}

// GridLines run through the labelled ticks of the chosen axes.
type GridLines struct{ X, Y bool }

// Plot implements plot.Plotter.
func (g GridLines) Plot(c vgdraw.Canvas, p *plot.Plot) {
	lines := Mark{Style: Stroke(Translucent(Grey, 0.25), 0.5)}
	for _, t := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
		if g.X && !t.IsMinor() {
			lines.Runs = append(lines.Runs, []XY{{t.Value, p.Y.Min}, {t.Value, p.Y.Max}})
		}
	}
	for _, t := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
		if g.Y && !t.IsMinor() {
			lines.Runs = append(lines.Runs, []XY{{p.X.Min, t.Value}, {p.X.Max, t.Value}})
		}
	}
	lines.Plot(c, p)
}
