package specialise

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Result is a graph on a box.
type Result struct {
	// Net's inputs are the free ones, and its Out holds the graph's outputs.
	*reduced.Net
	// Curved says that two variables were multiplied or divided. The relaxation of a product is fitted to the box, so a
	// smaller box should be compiled afresh rather than restricted.
	Curved bool

	free  []int
	point []float64 // has the values of the fixed inputs
}

// Asking returns the net whose outputs are the given functions of the graph's inputs and outputs.
func (r *Result) Asking(s *reduced.Scratch, rows []query.Linear) *reduced.Net {
	asked := *r.Net
	asked.Out = reduced.NewForms(max(r.Out.W.Rows, r.Inputs), len(rows))
	sizes := r.Intervals(s, r.Out).Size
	for j, row := range rows {
		bias, err, size := row.Const, row.Slack, math.Abs(row.Const)+row.Slack
		for _, t := range row.Terms {
			coef := math.Abs(t.Coef)
			if o := t.Var - len(r.point); o >= 0 {
				for i := range r.Out.W.Rows {
					asked.Out.W.Row(i)[j] += t.Coef * r.Out.W.At(i, o)
				}
				bias, err, size = bias+t.Coef*r.Out.Bias[o], err+coef*r.Out.Err[o], size+coef*sizes[o]
			} else if v, free := slices.BinarySearch(r.free, t.Var); free {
				asked.Out.W.Row(v)[j] += t.Coef
				size += coef * r.Mag[v]
			} else {
				bias, size = bias+t.Coef*r.point[t.Var], size+coef*math.Abs(r.point[t.Var])
			}
		}
		asked.Out.Bias[j], asked.Out.Err[j] = bias, err+round.Gamma(len(row.Terms))*size+round.Tiny
	}
	return &asked
}
