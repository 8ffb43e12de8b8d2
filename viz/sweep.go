package viz

import (
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

// sweepFigure tells verdicts apart by lightness and sign as well as by hue.
func sweepFigure(s *uint.Sweep) *draw.Figure {
	if len(s.Cells) == 0 {
		return nil
	}
	columns := s.ColumnLabels
	if len(columns) == 0 {
		columns = []string{""}
	}
	side := min(20, 440/vg.Length(max(len(s.RowLabels), len(columns))))
	f := draw.NewFigure(0, 0, s.ColumnHeading, s.RowHeading)
	draw.NameTicks(&f.X, columns, 44, false)
	draw.NameTicks(&f.Y, s.RowLabels, 44, true)
	widest := func(names []string) (width vg.Length) {
		for _, n := range names {
			width = max(width, f.X.Tick.Label.Width(words.Clip(n, 40)))
		}
		return width
	}
	across := max(side, widest(columns)+8)
	if across*vg.Length(len(columns)) > 520 { // the names of the columns are then turned upright
		across = side
	}
	f.Width = max(240, 40+widest(s.RowLabels)+across*vg.Length(len(columns)))
	f.Height = 30 + draw.LineHeight + side*vg.Length(len(s.RowLabels))
	for _, v := range []uint.Verdict{uint.Holds, uint.Violated, uint.Unknown, uint.Vacuous} {
		drawCells(f, s, v, side)
	}
	return f
}

func drawCells(f *draw.Figure, s *uint.Sweep, v uint.Verdict, side vg.Length) {
	tiles := draw.Mark{Style: draw.Fill(badgeOf(v.String()).colour)}
	shapes := map[uint.Verdict]draw.Shape{uint.Holds: draw.Tick, uint.Violated: draw.Cross, uint.Unknown: draw.Ring, uint.Vacuous: draw.Diamond}
	signs := draw.Mark{Style: draw.Style{Colour: draw.White, Radius: side / 5, Shape: shapes[v]}}
	switch v {
	case uint.Holds:
		tiles.Colour, signs.Colour = draw.Translucent(draw.Green, 0.3), draw.Green
	case uint.Unknown:
		tiles.Colour, signs.Colour = draw.Translucent(draw.Grey, 0.15), draw.Grey
	case uint.Violated, uint.Vacuous: // a white sign on a solid tile
	}
	for _, c := range s.Cells {
		if x := float64(c.Column); c.Verdict == v {
			tiles.Runs = append(tiles.Runs, draw.Band(c.Row, x-0.47, x+0.47, 0.9))
			signs.Runs = append(signs.Runs, []draw.XY{draw.InRow(c.Row, x)})
		}
	}
	f.Add(tiles)
	if side >= 12 { // with no room for signs, violations still stand out as the solid tiles
		f.Add(signs)
	}
	f.ExplainIf(len(tiles.Runs) > 0, v.String(), tiles.Style)
}
