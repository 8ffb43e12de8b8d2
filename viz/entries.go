package viz

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/uint"
)

// profileColumns is how many runs of neighbours a long list is drawn as.
const profileColumns = 240

// withEntries adds what became of a table's entries.
func (w view) withEntries(r *uint.Result) view {
	t := r.Table
	w.with("margin", bracketText(r.Margin))
	w.with("failing entries", fmt.Sprintf("%d of %d", len(t.Failures), len(t.Excess)))
	if len(t.Undecided) > 0 {
		w.with("undecided", fmt.Sprint(len(t.Undecided)))
	}
	if r.Verdict == uint.Unknown {
		w.with("why", r.Why())
	}
	w.table = NewTable("", "entry", "range", "left by at least").holding(lowerBounds, "left by at least")
	for _, f := range t.Failures {
		w.table.Add(f.Entry, f.Range, t.Excess[f.Entry].Lower)
	}
	w.figure = profileFigure(t.Excess, "entry", "how far the output leaves its range")
	if f := w.figure; f != nil {
		var failing []xy
		for _, peak := range peaks(t.Excess) {
			if peak.Lower > 0 {
				failing = append(failing, xy{peak.at, peak.Lower})
			}
		}
		limit, fails := style{colour: ink, width: 0.8, dashes: []vg.Length{4, 2}}, style{colour: vermilion, shape: disc, radius: 1.8}
		f.mark(limit, xy{f.X.Min, 0}, xy{f.X.Max, 0})
		f.explain("the end of the range", limit)
		f.mark(fails, failing...)
		f.explainIf(failing != nil, "fails", fails)
	}
	return w
}

// withParts adds a row for each part of a compound property, and the plot of the one that tells most.
func (w view) withParts(r *uint.Result) view {
	w.table = NewTable("", "part", "verdict", "margin")
	for _, part := range r.Parts {
		w.table.Add(part.Statement, part.Verdict, bracketText(part.Margin))
		if shown := verdictView(&uint.Result{Run: r.Run, Outcome: part}); w.figure == nil && part.Verdict == r.Verdict && shown.inline < tableOnly {
			w.figure = shown.figure
		}
	}
	return w
}

func errorView(r *uint.WorstErrorResult) view {
	w := resultView(r.Run, r.Reason, "Worst error of an index of "+count(len(r.Errors), "key"))
	w.with("on the keys", bracketText(r.OnKeys.Error))
	w.with("anywhere", bracketText(r.Anywhere.Error))
	w.table, w.inline = NewTable("", "lookups", "worst error", "at or after key", "input", "output").holding(witnessValues, "input"), foldedTable
	for i, worst := range []uint.Worst{r.OnKeys, r.Anywhere} {
		if row := []any{[]string{"the keys", "anywhere"}[i], worst.Error}; worst.Witness == nil {
			w.table.Add(row...)
		} else {
			w.table.Add(append(row, worst.Key, worst.Witness.Input[0], worst.Witness.Output[0])...)
		}
	}
	if w.figure = profileFigure(r.Errors, "key", "error"); w.figure != nil {
		w.figure.Y.Min = 0
		w.figure.mark(dot(diamond, vermilion), xy{float64(r.OnKeys.Key), r.OnKeys.Error.Lower})
		w.figure.explain("the worst", dot(diamond, vermilion))
	}
	return w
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
			if p.Upper = max(p.Upper, b.Upper); b.Lower > p.Lower {
				p.at, p.Lower = float64(first+i), b.Lower
			}
		}
		all, first = append(all, p), first+len(run)
	}
	return all
}

// profileFigure draws a list of brackets by position. It returns nil if none has a lower end.
func profileFigure(values []uint.Bracket, item, yLabel string) *Figure {
	var (
		reached []xy
		doubts  [][]xy
		ys      extent
	)
	ys.see(0)
	for _, p := range peaks(values) {
		if finite(p.Lower) {
			reached = append(reached, xy{p.at, p.Lower})
			ys.see(p.Lower)
		}
	}
	if reached == nil {
		return nil
	}
	f := newFigure(460, 230, item, yLabel)
	extent{0, float64(len(values) - 1), true}.fit(&f.X, false, 0.02)
	ys.fit(&f.Y, false, 0.08)
	for _, p := range peaks(values) {
		if p.Upper-p.Lower > (f.Y.Max-f.Y.Min)/10 {
			doubts = append(doubts, []xy{{p.at, max(p.Lower, f.Y.Min)}, {p.at, min(p.Upper, f.Y.Max)}})
		}
	}
	line, doubt, words := stroke(blue, 1.1), stroke(translucent(grey, 0.5), 1.1), "reached"
	if len(values) > profileColumns {
		words = fmt.Sprintf("the greatest of each %d", 1+(len(values)-1)/profileColumns)
	} else if len(values) <= 60 {
		line = dot(disc, blue)
	}
	f.Add(gridLines{y: true}, mark{doubt, doubts})
	f.mark(line, reached...)
	f.explain(words, line)
	f.explainIf(doubts != nil, "not ruled out", doubt)
	return f
}
