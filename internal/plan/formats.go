package plan

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// InFormats gives a query the meaning of its variables' float types: its numbers are rounded to
// them, and its sums may round. There is a format for each input, and then for each output.
func InFormats(g *graph.Graph, q *query.Query, formats []graph.Format) *query.Query {
	box := q.Hull()
	sizes := replay.Over(g, box.Lo, box.Hi)
	q = logic.EditAtoms(q, func(atom *query.Atom) {
		format, size := graph.Real, math.Abs(atom.Const)
		for _, t := range atom.Terms {
			if formats[t.Var].Unit() > format.Unit() {
				format = formats[t.Var]
			}
			lo, hi := sizes.Range(query.Linear{Terms: []query.Term{t}})
			size += max(-lo, hi)
		}
		switch terms := atom.Terms; {
		case len(terms) == 1 && math.Abs(terms[0].Coef) == 1:
			atom.Const = nearest(format, atom.Const)
		case len(terms) == 2 && math.Abs(terms[0].Coef) == 1 && math.Abs(terms[1].Coef) == 1 && atom.Const == 0:
			// The sign of a sum of two floats is exact.
		case format != graph.Real:
			atom.Slack = format.Gamma(len(terms)+3) * size
			if !(atom.Slack <= format.Greatest()) {
				atom.Slack = format.Greatest()
			}
		}
	})
	for _, regions := range append([]query.Either{q.Regions}, q.Also...) {
		for k := range regions {
			regions[k].Lo, regions[k].Hi = inFormats(regions[k].Lo, formats), inFormats(regions[k].Hi, formats)
		}
	}
	q.Legal = slices.Clone(q.Legal)
	for i, values := range q.Legal {
		q.Legal[i] = slices.Compact(inFormats(values, slices.Repeat(formats[i:i+1], len(values))))
	}
	return q
}

// WitnessInFormats returns a witness of q whose inputs are values of their formats, or nil if the nearest such input is none.
func WitnessInFormats(ctx context.Context, g *graph.Graph, q *query.Query, formats []graph.Format, w *engine.Witness) *engine.Witness {
	if x := inFormats(w.X, formats); w.Beside || !slices.Equal(x, w.X) {
		return replay.Until(ctx).Check(g, q, w.Region, w.Case, x)
	}
	return w
}

// nearest rounds v to a format, unless it is past all its values.
func nearest(f graph.Format, v float64) float64 {
	if math.Abs(v) > f.Greatest() {
		return v
	}
	return f.Nearest(v)
}

func inFormats(values []float64, formats []graph.Format) []float64 {
	values = slices.Clone(values)
	for i, v := range values {
		values[i] = nearest(formats[i], v)
	}
	return values
}
