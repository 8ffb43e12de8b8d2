package viz

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/uintlab/uintlab/uint"
)

var verdicts = []uint.Verdict{uint.Holds, uint.Violated, uint.Unknown, uint.Vacuous}

func sweepView(s *uint.Sweep) view {
	w := resultView(s.Run, uint.Settled, cmp.Or(s.Title, "Sweep"))
	single := len(s.ColumnLabels) <= 1
	w.table = NewTable("", s.RowHeading, s.ColumnHeading, "verdict", "margin")
	tally := map[uint.Verdict]int{}
	for _, c := range s.Cells {
		tally[c.Verdict]++
		var margin any
		if bracketText(c.Margin) != "" {
			margin = c.Margin
		}
		w.table.Add(s.RowLabels[c.Row], cell(s.ColumnLabels, c.Column), c.Verdict, margin)
	}
	for _, v := range verdicts {
		if tally[v] > 0 {
			w.with(v.String(), fmt.Sprintf("%d of %d", tally[v], len(s.Cells)))
		}
	}
	if w.inline = foldedTable; single {
		w.inline, w.table.Columns = tableOnly, slices.Delete(w.table.Columns, 1, 2)
		for r, row := range w.table.Rows {
			w.table.Rows[r] = slices.Delete(row, 1, 2)
		}
	}
	if len(s.Cells) > 0 {
		w.figure = sweepFigure(s)
	}
	return w
}

// sweepFigure tells verdicts apart by lightness and sign as well as by hue.
func sweepFigure(s *uint.Sweep) *Figure {
	columns := s.ColumnLabels
	if len(columns) == 0 {
		columns = []string{""}
	}
	side := min(20, 440/vg.Length(max(len(s.RowLabels), len(columns))))
	f := newFigure(0, 0, s.ColumnHeading, s.RowHeading)
	name(&f.X, columns, 44, false)
	name(&f.Y, s.RowLabels, 44, true)
	widest := func(names []string) (width vg.Length) {
		for _, n := range names {
			width = max(width, f.X.Tick.Label.Width(clip(n, 40)))
		}
		return width
	}
	across, below := min(max(side, widest(columns)+6), 520/vg.Length(len(columns))), lineHeight
	if across < widest(columns)+6 {
		f.X.Tick.Label.Rotation, f.X.Tick.Label.XAlign, f.X.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
		across, below = side, widest(columns)
	}
	f.Width = max(240, 40+widest(s.RowLabels)+across*vg.Length(len(columns)))
	f.Height = 30 + below + side*vg.Length(len(s.RowLabels))
	for _, v := range verdicts {
		drawCells(f, s, v, side)
	}
	return f
}

func drawCells(f *Figure, s *uint.Sweep, v uint.Verdict, side vg.Length) {
	tiles := mark{style: fill(badgeOf(v).colour)}
	signs := mark{style: style{colour: white, radius: side / 5, shape: map[uint.Verdict]shape{uint.Violated: cross, uint.Unknown: ring, uint.Vacuous: diamond}[v]}}
	switch v {
	case uint.Holds:
		tiles.colour, signs.colour, signs.shape = translucent(green, 0.3), green, tick
	case uint.Unknown:
		tiles.colour, signs.colour = translucent(grey, 0.15), grey
	}
	for _, c := range s.Cells {
		if x := float64(c.Column); c.Verdict == v {
			tiles.runs = append(tiles.runs, band(c.Row, x-0.47, x+0.47, 0.9))
			signs.runs = append(signs.runs, []xy{inRow(c.Row, x)})
		}
	}
	// Without room for signs, only violations are solid.
	if f.Add(tiles); side >= 12 {
		f.Add(signs)
	}
	f.explainIf(len(tiles.runs) > 0, v.String(), tiles.style)
}
