package lesson

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz"
)

// Fills are translucent, so that they suit light and dark pages.
var (
	band  = color.NRGBA{0xd9, 0x5f, 0x0e, 0x22}
	warm  = color.NRGBA{0xd9, 0x5f, 0x0e, 0x66}
	cool  = color.NRGBA{0x1f, 0x7f, 0xc1, 0x44}
	faint = color.NRGBA{0x80, 0x86, 0x8f, 0x22}
	grey  = color.NRGBA{0x80, 0x86, 0x8f, 0xff}
)

// A diagram is boxes of text on a grid, joined by arrows that go right.
type diagram struct {
	boxes  []box
	arrows []arrow
}

type box struct {
	column, row float64
	text        string
	fill        color.Color
}

type arrow struct {
	from, to int // among the boxes
	label    string
}

const boxWidth, boxHeight, rowHeight vg.Length = 74, 26, 36

func (d diagram) figure(title string, columnWidth vg.Length) (*viz.Figure, error) {
	// An empty chart lends its fonts, and its ink that follows the page's theme.
	style, err := viz.Lines(viz.Chart{}, viz.Series{Y: []float64{0}})
	if err != nil {
		return nil, err
	}
	p := plot.New()
	p.HideAxes()
	p.Title.Text, p.BackgroundColor, p.Legend.TextStyle = title, nil, style.Legend.TextStyle
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -0.5, 0.5, -0.5, 0.5
	for _, b := range d.boxes {
		p.X.Max, p.Y.Min = max(p.X.Max, b.column+0.5), min(p.Y.Min, -b.row-0.5)
	}
	p.Add(d)
	width, height := columnWidth*vg.Length(p.X.Max-p.X.Min), rowHeight*vg.Length(p.Y.Max-p.Y.Min)
	return &viz.Figure{Plot: p, Width: max(440, width+20), Height: height + 20}, nil
}

// Plot draws the diagram.
func (d diagram) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	text := p.Legend.TextStyle
	text.XAlign, text.YAlign = draw.XCenter, draw.YCenter
	at := func(b box, right, up vg.Length) vg.Point {
		return vg.Point{X: x(b.column) + right*boxWidth/2, Y: y(-b.row) + up*boxHeight/2}
	}
	for _, a := range d.arrows {
		from, to := at(d.boxes[a.from], 1, 0), at(d.boxes[a.to], -1, 0)
		way := to.Sub(from)
		back := way.Scale(-5 / vg.Length(math.Hypot(float64(way.X), float64(way.Y))))
		side := vg.Point{X: back.Y, Y: -back.X}.Scale(0.45)
		c.StrokeLines(draw.LineStyle{Color: grey, Width: 0.8}, []vg.Point{from, to})
		c.FillPolygon(grey, []vg.Point{to, to.Add(back).Add(side), to.Add(back).Sub(side)})
		aside := vg.Point{Y: 9}
		if way.Y > 0 {
			aside.Y = -8
		}
		c.FillText(text, from.Add(way.Scale(0.45)).Add(aside), a.label)
	}
	for _, b := range d.boxes {
		if b.fill != nil {
			c.FillPolygon(b.fill, []vg.Point{at(b, -1, -1), at(b, 1, -1), at(b, 1, 1), at(b, -1, 1)})
		}
		c.FillText(text, at(b, 0, 0.1), b.text)
	}
}

// Network draws the neurons and weights of [Tiny].
func Network() (*viz.Figure, error) {
	d := diagram{boxes: []box{{0, 1, fmt.Sprintf("x, from %v to %v", first, last), faint}, {2, 1, "y, the sum", faint}}}
	for i, n := range neurons {
		text := strings.Replace(fmt.Sprintf("%s = relu(x − %v)", n.name, n.bend), " − 0)", ")", 1)
		weight := strings.Replace(fmt.Sprint("× ", n.weight), "-", "−", 1)
		d.arrows = append(d.arrows, arrow{0, len(d.boxes), ""}, arrow{len(d.boxes), 1, weight})
		d.boxes = append(d.boxes, box{1, float64(i), text, cool})
	}
	return d.figure("The tiny network", 140)
}

// Jobs draws the state x of a model with the features of models.Scheduler: each
// job's stages with their work, an arrow from each stage to those that wait for
// it, and the stage that the model picks.
func Jobs(m *uint.Model, x []float64) (*viz.Figure, error) {
	scores, err := m.Eval(x)
	if err != nil {
		return nil, err
	}
	n, part := len(scores), map[string][]float64{}
	for i, f := range m.Features {
		part[f.Group] = append(part[f.Group], x[i])
	}
	if len(part["work"]) != n || len(part["runnable"]) != n || len(part["owner"]) != n*n {
		return nil, fmt.Errorf("%s does not have the features of the shipped scheduler", m.Name)
	}
	d := diagram{boxes: make([]box, n)}
	for i, edge := range part["edge"] {
		if edge != 0 {
			d.arrows = append(d.arrows, arrow{from: i / n % n, to: i % n})
		}
	}
	for stage, work := range part["work"] {
		d.boxes[stage].column = 1
		if slices.Contains(part["owner"][stage*n:][:n], 1) {
			d.boxes[stage] = box{column: 1, text: fmt.Sprintf("stage %d\n%.0f s of work", stage, 100*work), fill: faint}
		}
		if part["runnable"][stage] != 0 {
			d.boxes[stage].fill = cool
		}
	}
	picked := max(0, slices.Index(scores, slices.Max(scores)))
	d.boxes[picked].fill = warm
	d.boxes[picked].text = strings.Replace(d.boxes[picked].text, "\n", ": picked\n", 1)
	d.arrange(n, part["owner"])
	return d.figure(fmt.Sprintf("The scheduler picks stage %d. Blue stages could also run, and grey ones cannot", picked), 105)
}

// arrange puts each of the n stages right of its parents, and each job below the one before.
func (d *diagram) arrange(n int, owner []float64) {
	for range n {
		for _, a := range d.arrows {
			d.boxes[a.to].column = min(float64(n), max(d.boxes[a.to].column, d.boxes[a.from].column+1))
		}
	}
	top := 0.0
	for job := range n {
		rows, most := map[float64]float64{}, 0.0
		for stage := range n {
			if b := &d.boxes[stage]; owner[stage*n+job] != 0 {
				// Every other column sits lower, so that an arrow that skips it passes between its boxes.
				b.row = top + rows[b.column] + 0.5*math.Mod(b.column+1, 2)
				rows[b.column]++
				most = max(most, b.row-top+1)
			}
		}
		if most > 0 {
			d.boxes = append(d.boxes, box{row: top, text: fmt.Sprint("job ", job)})
			top += most + 0.4
		}
	}
}
