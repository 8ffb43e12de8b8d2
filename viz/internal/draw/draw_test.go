package draw

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
)

func TestJoinedPolygonsKeepTheirHole(t *testing.T) {
	var ring [][]XY
	for i := range 9 {
		if x, y := float64(i%3), float64(i/3); i != 4 {
			ring = append(ring, Rectangle(x, y, x+1, y+1))
		}
	}
	slices.Reverse(ring[0])
	area, corners := 0.0, 0
	for _, loop := range Outline(ring, [2]Extent{Spanning(0, 4), Spanning(0, 4)}) {
		for i, from := range loop {
			to := loop[(i+1)%len(loop)]
			area, corners = area+(from[0]*to[1]-from[1]*to[0])/2, corners+1
		}
	}
	if area != 8 || corners != 12+4 {
		t.Errorf("area %v, with %d corners", area, corners)
	}
}

func TestALogarithmicAxisWithNoLengthHasNoTicks(t *testing.T) {
	for _, ends := range [][2]float64{{-1, 1}, {0, 1}, {1, 1}, {1, math.Inf(1)}, {math.NaN(), 1}} {
		if ticks := (decadeTicks{}).Ticks(ends[0], ends[1]); ticks != nil {
			t.Errorf("%v has the ticks %v", ends, ticks)
		}
	}
}

// written returns where each text of a figure is drawn, in the figure's own points.
func written(f *Figure) (boxes map[string]vg.Rectangle) {
	var recorded recorder.Canvas
	l, boxes := f.layOut(estimate), map[string]vg.Rectangle{}
	l.drawOn(&recorded, nil)
	upright := false
	for _, action := range recorded.Actions {
		switch a := action.(type) {
		case *recorder.Rotate:
			upright = true
		case *recorder.Pop:
			upright = false
		case *recorder.FillString:
			from := a.Point
			to := from.Add(vg.Point{X: estimate(font.DefaultCache.Lookup(a.Font, a.Size), a.String), Y: 0.9 * a.Size})
			if upright {
				from, to = vg.Point{X: -to.Y, Y: from.X}, vg.Point{X: -from.Y, Y: to.X}
			}
			boxes[a.String] = vg.Rectangle{Min: from.Scale(l.scale), Max: to.Scale(l.scale)}
		}
	}
	return boxes
}

func TestTextNeitherTouchesNorLeavesTheFigure(t *testing.T) {
	names := []string{"latency_inflation[-10:]", "a rather long name for a row of a plot", "延迟的增长速度和发送比率", "d", "e", "f"}
	for _, width := range []vg.Length{72, 150, 240, 300, 500} {
		rows := RowFigure(names, 18, "change of the rate, in megabits a second")
		Spanning(-0.00213, 0.00213).Fit(&rows.X, false, 0)
		rows.Label(InRow(0, rows.X.Max), Right, "-0.00213 to 0.00213")
		rows.Title.Text, rows.Note = strings.Repeat("标题没有空格", 12), "a note of several words, to go below"
		rows.Explain("an entry of the key that is nearly too long", Fill(Blue))
		columns := NewFigure(400, 90, "", "a label that is longer than the plot is high")
		NameTicks(&columns.X, names, len(names), false)
		Spanning(1e-9, 1e3).Fit(&columns.Y, true, 0)
		for _, f := range []*Figure{rows, columns} {
			f.Resize(width)
			boxes := written(f)
			for text, a := range boxes {
				if a.Min.X < 0 || a.Min.Y < 0 || a.Max.X > width {
					t.Errorf("%q is at %v in a figure %v wide", text, a, width)
				}
				for other, b := range boxes {
					if text < other && a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y {
						t.Errorf("%q touches %q in a figure %v wide", text, other, width)
					}
				}
			}
			for _, name := range names {
				if _, ok := boxes[name+" "]; !ok {
					t.Errorf("%q is missing from a figure %v wide", name, width)
				}
			}
		}
	}
}
