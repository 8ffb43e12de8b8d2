package viz

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

// profileColumns is how many runs of neighbours a long list is drawn as.
const profileColumns = 240

func entriesFigure(t *uint.TableOutcome) *draw.Figure {
	f := profileFigure(t.Excess, "entry", "how far the output leaves its range")
	if f == nil {
		return nil
	}
	var failing []draw.XY
	for _, peak := range peaks(t.Excess) {
		if peak.Lower > 0 {
			failing = append(failing, draw.XY{peak.at, peak.Lower})
		}
	}
	limit, fails := draw.Style{Colour: draw.Ink, Width: 0.8, Dashes: []vg.Length{4, 2}}, draw.Style{Colour: draw.Vermilion, Shape: draw.Disc, Radius: 1.8}
	f.Mark(limit, draw.XY{f.X.Min, 0}, draw.XY{f.X.Max, 0})
	f.Explain("the end of the range", limit)
	f.Mark(fails, failing...)
	f.ExplainIf(failing != nil, "fails", fails)
	return f
}

func errorFigure(r *uint.WorstErrorResult) *draw.Figure {
	f := profileFigure(r.Errors, "key", "error")
	if f != nil {
		f.Y.Min = 0
		f.Mark(foundStyle, draw.XY{float64(r.OnKeys.Key), r.OnKeys.Error.Lower})
		f.Explain("the worst", foundStyle)
	}
	return f
}

// A peak is the greatest of a run of brackets.
type peak struct {
	at float64 // the position of the one that reaches Lower
	uint.Bracket
}

func peaks(values []uint.Bracket) (all []peak) {
	first := 0
	for run := range slices.Chunk(values, 1+(len(values)-1)/profileColumns) {
		p := peak{float64(first), uint.Bracket{Lower: math.Inf(-1), Upper: math.Inf(-1)}}
		for i, b := range run {
			p.Upper = max(p.Upper, b.Upper)
			if b.Lower > p.Lower {
				p.at, p.Lower = float64(first+i), b.Lower
			}
		}
		all, first = append(all, p), first+len(run)
	}
	return all
}

// profileFigure draws a list of brackets by position. It returns nil if none has a lower end.
func profileFigure(values []uint.Bracket, item, yLabel string) *draw.Figure {
	var (
		reached []draw.XY
		open    [][]draw.XY
		ys      draw.Extent
	)
	ys.See(0)
	for _, p := range peaks(values) {
		if decimal.Finite(p.Lower) {
			reached = append(reached, draw.XY{p.at, p.Lower})
			ys.See(p.Lower)
		}
	}
	if reached == nil {
		return nil
	}
	f := draw.NewFigure(460, 230, item, yLabel)
	draw.Spanning(0, float64(len(values)-1)).Fit(&f.X, false, 0.02)
	ys.Fit(&f.Y, false, 0.08)
	for _, p := range peaks(values) {
		if p.Upper-p.Lower > (f.Y.Max-f.Y.Min)/10 {
			open = append(open, []draw.XY{{p.at, max(p.Lower, f.Y.Min)}, {p.at, min(p.Upper, f.Y.Max)}})
		}
	}
	line, openStyle, meaning := draw.Stroke(draw.Blue, 1.1), draw.Stroke(draw.Translucent(draw.Grey, 0.5), 1.1), "reached"
	if len(values) > profileColumns {
		meaning = fmt.Sprintf("the greatest of each %d", 1+(len(values)-1)/profileColumns)
	} else if len(values) <= 60 {
		line = draw.Dot(draw.Disc, draw.Blue)
	}
	f.Add(draw.GridLines{Y: true}, draw.Mark{Style: openStyle, Runs: open})
	f.Mark(line, reached...)
	f.Explain(meaning, line)
	f.ExplainIf(open != nil, "not ruled out", openStyle)
	return f
}
