package viz

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// capShift centres text on its capitals, where gonum centres it on its whole line.
const capShift vg.Length = 1

type shape uint8

const (
	noShape shape = iota
	disc
	square
	triangle
	diamond
	ring
	cross
	tick
)

// A style says how a mark looks: a line if it has a width, points if it has a
// shape, and otherwise a filled area.
type style struct {
	colour color.NRGBA
	width  vg.Length
	dashes []vg.Length
	shape  shape
	radius vg.Length
}

func dot(s shape, colour color.NRGBA) style        { return style{colour: colour, shape: s, radius: 3.3} }
func stroke(colour color.NRGBA, w vg.Length) style { return style{colour: colour, width: w} }
func fill(colour color.NRGBA) style                { return style{colour: colour} }

type xy = [2]float64

// A mark is runs of points in the data's coordinates, all in one style.
type mark struct {
	style
	runs [][]xy
}

func (f *Figure) mark(s style, points ...xy) { f.Add(mark{s, [][]xy{points}}) }

func rectangle(x0, y0, x1, y1 float64) []xy { return []xy{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}} }

// Plot draws all runs as one path, so that no seam shows between areas that touch.
func (m mark) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	runs := make([][]vg.Point, len(m.runs))
	for i, run := range m.runs {
		for _, v := range run {
			runs[i] = append(runs[i], vg.Point{X: x(v[0]), Y: y(v[1])})
		}
	}
	m.draw(draw.Crop(c, -0.01, 0.01, -0.01, 0.01), runs)
}

func (s style) draw(c draw.Canvas, runs [][]vg.Point) {
	c.SetLineStyle(draw.LineStyle{Color: s.colour, Width: s.width, Dashes: s.dashes})
	if s.width > 0 {
		c.Stroke(pathOf(c.ClipLinesXY(runs...)...))
	} else if s.shape == noShape {
		for i, run := range runs {
			runs[i] = c.ClipPolygonXY(run)
		}
		c.Fill(pathOf(runs...))
	}
	var glyphs vg.Path
	for _, run := range runs {
		for _, at := range run {
			if s.shape != noShape && c.Contains(at) {
				glyphs = append(glyphs, s.glyph(at)...)
			}
		}
	}
	switch {
	case len(glyphs) == 0:
	case s.shape < ring:
		c.Fill(glyphs)
	default:
		c.SetLineStyle(draw.LineStyle{Color: s.colour, Width: min(1.3, s.radius/2)})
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

func (s style) glyph(at vg.Point) (path vg.Path) {
	run := func(corners ...vg.Length) (points []vg.Point) {
		for i := 0; i < len(corners); i += 2 {
			points = append(points, at.Add(vg.Point{X: corners[i], Y: corners[i+1]}.Scale(s.radius)))
		}
		return points
	}
	switch s.shape {
	case square:
		return pathOf(run(-0.9, -0.9, 0.9, -0.9, 0.9, 0.9, -0.9, 0.9))
	case triangle:
		return pathOf(run(-1.15, -0.85, 1.15, -0.85, 0, 1.2))
	case diamond:
		return pathOf(run(-1.25, 0, 0, -1.25, 1.25, 0, 0, 1.25))
	case cross:
		return pathOf(run(-0.8, -0.8, 0.8, 0.8), run(-0.8, 0.8, 0.8, -0.8))
	case tick:
		return pathOf(run(-0.9, 0, -0.25, -0.7, 0.95, 0.8))
	}
	path.Move(run(1, 0)[0])
	path.Arc(at, s.radius, 0, 2*math.Pi)
	path.Close()
	return path
}

// sample draws the style in the key.
func (s style) sample(c draw.Canvas, at vg.Point) {
	if s.width > 0 {
		line := s
		line.shape = noShape
		line.draw(c, [][]vg.Point{{at.Add(vg.Point{X: -8}), at.Add(vg.Point{X: 8})}})
	} else if s.shape == noShape {
		s.shape, s.radius = square, 5
	}
	s.width = 0
	s.draw(c, [][]vg.Point{{at}})
}

// A label is text at a point of the data, or to its left or right.
type label struct {
	at     xy
	text   string
	side   side
	colour color.NRGBA
}

type side int8

const (
	left side = iota - 1
	centre
	right
)

func (f *Figure) label(at xy, s side, words string) { f.Add(label{at, words, s, ink}) }

func (l label) style() (text.Style, vg.Point) {
	s := textStyle(smallSize + 0.5)
	s.Color, s.XAlign, s.YAlign = l.colour, draw.XCenter+draw.XAlignment(l.side)/2, draw.YCenter
	return s, vg.Point{X: 7 * vg.Length(l.side), Y: capShift}
}

func (l label) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	s, offset := l.style()
	c.FillText(s, vg.Point{X: x(l.at[0]), Y: y(l.at[1])}.Add(offset), l.text)
}

// GlyphBoxes makes the plot leave room for a label beside the data.
func (l label) GlyphBoxes(p *plot.Plot) []plot.GlyphBox {
	if l.side == centre {
		return nil
	}
	s, offset := l.style()
	return []plot.GlyphBox{{X: p.X.Norm(l.at[0]), Y: p.Y.Norm(l.at[1]), Rectangle: s.Rectangle(l.text).Add(offset)}}
}

// gridLines run through the labelled ticks of the chosen axes.
type gridLines struct{ x, y bool }

func (g gridLines) Plot(c draw.Canvas, p *plot.Plot) {
	lines := mark{style: stroke(translucent(grey, 0.25), 0.5)}
	for _, t := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
		if g.x && !t.IsMinor() {
			lines.runs = append(lines.runs, []xy{{t.Value, p.Y.Min}, {t.Value, p.Y.Max}})
		}
	}
	for _, t := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
		if g.y && !t.IsMinor() {
			lines.runs = append(lines.runs, []xy{{p.X.Min, t.Value}, {p.X.Max, t.Value}})
		}
	}
	lines.Plot(c, p)
}
