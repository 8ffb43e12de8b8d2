package draw

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"

	"github.com/uintlab/uintlab/internal/support/words"
)

const (
	titleSize vg.Length = 11
	// leastData is the width that names and labels must leave for the data.
	leastData vg.Length = 90
)

// A layout is a copy of a figure in which all text has room. It may be wider than the figure, and is then drawn smaller.
type layout struct {
	Figure
	scale vg.Length
}

func (f *Figure) layOut(width measure) *layout {
	l, p := &layout{*f, 1}, *f.Plot
	l.Plot = &p
	letter(&p, width)
	if f.Foreign {
		return l
	}
	// What the text takes is measured on a width that surely has room for it.
	const ample = 50 * vg.Inch
	l.Width, l.Height = ample, f.Height/(1-f.shrink)
	data := l.dataArea()
	l.Width = max(f.Width/(1-f.shrink), ample-data.Size().X+leastData, data.Min.X+p.X.Label.TextStyle.Width(p.X.Label.Text)+2*edge)
	l.Height = max(l.Height, data.Min.Y+p.Y.Label.TextStyle.Width(p.Y.Label.Text)+edge)
	for _, entry := range l.key {
		l.Width = max(l.Width, l.keyWidth(entry))
	}
	l.scale = f.Width / l.Width
	l.partTicks()
	return l
}

// inset leaves a rim, which is wider on the right for the overhang of a tick's label.
func inset(c vgdraw.Canvas) vgdraw.Canvas { return vgdraw.Crop(c, edge, -2*edge, edge, -edge) }

func (l *layout) untitled() *plot.Plot {
	p := *l.Plot
	p.Title.Text = ""
	return &p
}

func (l *layout) dataArea() vg.Rectangle {
	return l.untitled().DataCanvas(inset(vgdraw.NewCanvas(nil, l.Width, l.Height))).Rectangle
}

// partTicks keeps the labels of ticks from touching. Names are turned upright, if that lets them all stay.
func (l *layout) partTicks() {
	x := &l.X.Tick.Label
	across := func(label string) vg.Length { return x.Width(label) + 5 }
	if names, ok := l.X.Tick.Marker.(Names); ok && x.Rotation == 0 && touch(&l.X, names, l.dataArea().Size().X, across) {
		below := l.dataArea().Min.Y
		x.Rotation, x.XAlign, x.YAlign = math.Pi/2, vgdraw.XRight, vgdraw.YCenter
		l.Height += l.dataArea().Min.Y - below
	}
	if x.Rotation != 0 {
		across = func(string) vg.Length { return x.Font.Size }
	}
	thin(&l.Y, l.dataArea().Size().Y, func(string) vg.Length { return l.Y.Tick.Label.Font.Size })
	thin(&l.X, l.dataArea().Size().X, across)
}

// touch says whether two neighbours on an axis of this length are closer than the room that their labels take.
func touch(a *plot.Axis, ticks []plot.Tick, length vg.Length, room func(label string) vg.Length) bool {
	for i := 1; i < len(ticks); i++ {
		apart := length * vg.Length(math.Abs(a.Norm(ticks[i].Value)-a.Norm(ticks[i-1].Value)))
		if 2*apart < room(ticks[i].Label)+room(ticks[i-1].Label) {
			return true
		}
	}
	return false
}

// thin labels only every second tick, or every third and so on, until no two touch.
func thin(a *plot.Axis, length vg.Length, room func(label string) vg.Length) {
	ticks := slices.Clone(a.Tick.Marker.Ticks(a.Min, a.Max))
	labelled := slices.DeleteFunc(slices.Clone(ticks), plot.Tick.IsMinor)
	zero := max(0, slices.IndexFunc(labelled, func(t plot.Tick) bool { return t.Value == 0 }))
	kept := labelled
	for every := 2; touch(a, kept, length, room); every++ {
		first := zero % every
		if first+every >= len(labelled) { // zero alone would give no scale
			first = 0
		}
		kept = nil
		for i := first; i < len(labelled); i += every {
			kept = append(kept, labelled[i])
		}
	}
	for i, t := range ticks {
		if !slices.Contains(kept, t) {
			ticks[i].Label = ""
		}
	}
	a.Tick.Marker = plot.ConstantTicks(ticks)
}

// wrap breaks a caption into at most three lines that fit the figure.
func (l *layout) wrap(caption string, s text.Style) []string {
	fits := func(line string) bool { return s.Width(line+" …") <= l.Width-2*edge }
	var lines []string
	for rest := strings.Join(strings.Fields(words.Clip(caption, titleLength)), " "); rest != ""; {
		if len(lines) == 3 {
			lines[2] += " …"
			break
		}
		line := words.Fitting(rest, " ", fits)
		lines, rest = append(lines, strings.TrimSpace(line)), strings.TrimSpace(rest[len(line):])
	}
	return lines
}

func (l *layout) title() []string { return l.wrap(l.Title.Text, textStyle(l.Plot, titleSize)) }

func (l *layout) note() []string { return l.wrap(l.Note, textStyle(l.Plot, smallSize)) }

func (l *layout) keyWidth(entry keyEntry) vg.Length {
	return 32 + textStyle(l.Plot, labelSize).Width(entry.label)
}

// keyPlaces returns how far right and down each entry of the key starts, and the key's height.
func (l *layout) keyPlaces() (places []vg.Point, height vg.Length) {
	var at vg.Point
	for _, entry := range l.key {
		if at.X > 0 && at.X+l.keyWidth(entry) > l.Width {
			at = vg.Point{Y: at.Y + LineHeight}
		}
		places, height = append(places, at), at.Y+LineHeight+edge
		at.X += l.keyWidth(entry)
	}
	return places, height
}

func (l *layout) fullHeight() vg.Length {
	if l.Foreign {
		return l.Height
	}
	_, key := l.keyPlaces()
	return l.Height + key + vg.Length(len(l.title())+len(l.note()))*(LineHeight+1)
}

func (l *layout) drawOn(canvas vg.Canvas, background color.Color) {
	c := vgdraw.NewCanvas(canvas, l.Width, l.fullHeight())
	if l.Foreign {
		background = l.BackgroundColor
	}
	if background != nil {
		c.SetColor(background)
		c.Fill(c.Path())
	}
	if l.Foreign {
		l.Draw(inset(c))
	} else {
		l.untitled().Draw(l.drawMargins(inset(c)))
	}
}

// drawMargins draws the title, the key and the note, and returns the room that is left.
func (l *layout) drawMargins(c vgdraw.Canvas) vgdraw.Canvas {
	for _, line := range l.title() {
		c.FillText(textStyle(l.Plot, titleSize), vg.Point{X: c.Min.X, Y: c.Max.Y - titleSize}, line)
		c.Max.Y -= LineHeight + 1
	}
	places, height := l.keyPlaces()
	label := textStyle(l.Plot, labelSize)
	label.YAlign = vgdraw.YCenter
	for i, entry := range l.key {
		at := vg.Point{X: c.Min.X + places[i].X + 8, Y: c.Max.Y - places[i].Y - LineHeight/2}
		entry.style.sample(c, at)
		c.FillText(label, at.Add(vg.Point{X: 12, Y: capShift}), entry.label)
	}
	c.Max.Y -= height
	for _, line := range slices.Backward(l.note()) {
		c.FillText(textStyle(l.Plot, smallSize), c.Min, line)
		c.Min.Y += LineHeight + 1
	}
	return c
}
