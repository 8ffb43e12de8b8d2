package uint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A decision is what the model makes of one input.
type decision struct {
	explain.Decision
	reference Point
	class     int        // if the rule has no tolerance
	same      query.Case // that the decision stays
	kept      string     // the same in words
}

// errTooClose is wrapped by the error for an input whose own decision may differ between runtimes.
var errTooClose = errors.New("hangs on how a runtime rounds")

func (c *call) decisionAt(x []float64) (*decision, error) {
	m, r := c.model, &c.rule
	reference, err := c.reference(x)
	if err = cmp.Or(err, r.undecided); err != nil {
		return nil, err
	}
	d := &decision{reference: *reference, class: slices.Index(r.classes, reference.Decision)}
	if r.banded {
		d.same, d.kept = r.bandAround(c.late, reference), "no output moves by more than "+stated(r.tolerance)
		if j := r.watched[0]; len(r.watched) == 1 {
			d.kept = fmt.Sprintf("%s stays within %s of %s", m.Outputs[j].Name, stated(r.tolerance), number(reference.Output[j]))
		}
	} else {
		d.same, d.kept = r.wins(d.class), "the decision stays "+reference.Decision
	}
	d.Decision = explain.Decision{Graph: c.graph, X: d.reference.Input, Changed: query.Outside(d.same), Legal: c.domain.Legal(x), Also: c.domain.OneHotChoices(x)}
	return d, r.checkKept(c.ctx, d)
}

// checkKept makes sure that the input keeps its own decision, which every explanation takes for granted.
// In real arithmetic only a very narrow band can fail that, since it lies around the rounded outputs.
func (r *rule) checkKept(ctx context.Context, d *decision) error {
	const wide = 1e-5
	m, y, rounded := r.model, d.reference.Output, r.graph.Rounded()
	if !rounded && (!r.banded || r.tolerance > wide*max(1, slices.Max(y), -slices.Min(y))) {
		return nil
	}
	kept := explain.Decision{Graph: r.graph, Changed: []query.Case{d.same}}.Query(query.PointBox(d.X))
	switch {
	case rounded && r.banded && !slices.ContainsFunc(d.same, func(a query.Atom) bool { return !(2*a.Slack < r.tolerance) }):
	case replay.Until(ctx).Check(r.graph, kept, 0, 0, d.X) != nil || ctx.Err() != nil:
	case r.banded:
		return fmt.Errorf("the tolerance %v is less than the rounding of the output of %s at this input: give a wider one", r.tolerance, m.Name)
	default:
		return fmt.Errorf("the decision of %s at this input %w, as two classes nearly tie: take another input, or ask with RealArithmetic", m.Name, errTooClose)
	}
	return nil
}

// bandAround returns the condition that the outputs are within the tolerance of those at p. A runtime
// has its own outputs there, which are known only to within its rounding.
func (r *rule) bandAround(ctx context.Context, p *Point) query.Case {
	band := r.band(p.Output)
	if !r.graph.Rounded() {
		return band
	}
	lo, hi, ok := replay.Until(ctx).Enclose(r.graph, p.Input)
	for k := range band {
		band[k].Slack = r.tolerance
		if j := r.watched[k/2]; ok {
			band[k].Slack = max(round.AddUp(hi[j], -p.Output[j]), round.AddUp(p.Output[j], -lo[j]))
		}
	}
	return band
}

// band returns two atoms for each watched output: that it is not too far below y's, and not too far above.
func (r *rule) band(y []float64) (band query.Case) {
	for _, j := range r.watched {
		v := len(r.model.Features) + j
		band = append(band,
			query.Atom{Linear: query.Scaled(v, -1, y[j]-r.tolerance)},
			query.Atom{Linear: query.Scaled(v, 1, -(y[j] + r.tolerance))})
	}
	return band
}

// decides returns the decision of a class, or of a value of the only output that is watched. It has no input.
func (r *rule) decides(classOrValue float64) (*decision, error) {
	m := r.model
	switch {
	case notFinite(classOrValue):
		return nil, fmt.Errorf("%v is no decision", classOrValue)
	case r.undecided != nil:
		return nil, r.undecided
	case r.banded && len(r.watched) > 1:
		return nil, fmt.Errorf("%s has %d outputs, so one value is no decision: state a condition with Where", m.Name, len(r.watched))
	case r.banded:
		y := make([]float64, len(m.Outputs))
		y[r.watched[0]] = classOrValue
		kept := fmt.Sprintf("%s is within %s of %s", m.Outputs[r.watched[0]].Name, stated(r.tolerance), stated(classOrValue))
		return &decision{reference: Point{Output: y, Decision: r.inWords(y)}, same: r.band(y), kept: kept}, nil
	}
	class, err := r.class(classOrValue)
	if err != nil {
		return nil, err
	}
	return &decision{class: class, same: r.wins(class), kept: "the decision is " + r.classes[class]}, nil
}
