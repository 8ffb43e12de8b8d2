package uint

import (
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/rewrite"
)

// A decision is what the model makes of one input.
type decision struct {
	explain.Decision
	reference Point
	kept      string // that the decision stays, in words
}

func (c *call) decisionAt(x []float64) (*decision, error) {
	m := c.model
	reference, err := c.reference(x)
	if err != nil {
		return nil, err
	}
	d := &decision{reference: *reference}
	same, err := c.sameAs(m.standing(reference))
	if err != nil {
		return nil, err
	}
	if err := c.checkBand(x, reference.Output, same); err != nil {
		return nil, err
	}
	d.Decision = explain.Decision{Graph: m.graph, X: d.reference.Input, Changed: explain.Outside(same), Legal: c.legal(x)}
	// A softmax keeps the order, and margins mean more between logits.
	d.Graph, _ = rewrite.DropSoftmax(m.graph, d.Query(explain.PointBox(x)))
	d.kept = "the decision stays " + d.reference.Decision
	if y := d.reference.Output; m.Rule == WithinTolerance && len(y) == 1 {
		d.kept = fmt.Sprintf("%s stays within %s of %s", m.Outputs[0].Name, stated(c.tolerance()), number(y[0]))
	} else if m.Rule == WithinTolerance {
		d.kept = fmt.Sprintf("no output moves by more than %s", stated(c.tolerance()))
	}
	return d, nil
}

// checkBand makes sure that x keeps its own decision, which every explanation takes for granted.
// The band lies around the rounded outputs y, so only a very narrow one can miss the real ones.
func (c *call) checkBand(x, y []float64, band query.Case) error {
	const wide = 1e-5
	m := c.model
	if m.Rule != WithinTolerance || c.tolerance() > wide*max(1, slices.Max(y), -slices.Min(y)) {
		return nil
	}
	kept := explain.Decision{Graph: m.graph, Changed: []query.Case{band}}.Query(explain.PointBox(x))
	if replay.Until(c.ctx).Check(m.graph, kept, 0, 0, x) == nil && c.ctx.Err() == nil {
		return fmt.Errorf("the tolerance %v is less than the rounding of the output of %s at this input: give a wider one", c.tolerance(), m.Name)
	}
	return nil
}

func (c *call) tolerance() float64 { return c.number(optTolerance, c.model.Tolerance) }

// sameAs returns the condition that the outputs are the same decision as y.
func (c *call) sameAs(y []float64) (query.Case, error) {
	m := c.model
	if m.Rule != WithinTolerance {
		return m.wins(m.class(y)), nil
	}
	if c.tolerance() == 0 {
		return nil, fmt.Errorf("%s does not say how far its output may move and still be the same decision: give it a tolerance", m.Name)
	}
	var band query.Case
	for j, v := range y {
		band = append(band,
			query.Atom{Linear: explain.Scaled(len(m.Features)+j, -1, v-c.tolerance())},
			query.Atom{Linear: explain.Scaled(len(m.Features)+j, 1, -(v + c.tolerance()))})
	}
	return band, nil
}

// wins returns the condition that no other output beats the given one.
func (info Info) wins(class int) query.Case {
	sign, first := 1.0, len(info.Features)
	if info.Rule == Argmin {
		sign = -1
	}
	var unbeaten query.Case
	for j := range info.Outputs {
		if j != class {
			terms := []query.Term{{Var: first + j, Coef: sign}, {Var: first + class, Coef: -sign}}
			unbeaten = append(unbeaten, query.Atom{Linear: query.Linear{Terms: terms}})
		}
	}
	return unbeaten
}

// outputsFor returns outputs that stand for a class, or for a value of the only output.
func (info Info) outputsFor(classOrValue float64) ([]float64, error) {
	y := make([]float64, len(info.Outputs))
	switch {
	case notFinite(classOrValue):
		return nil, fmt.Errorf("%v is no decision", classOrValue)
	case info.Rule == WithinTolerance && len(y) > 1:
		return nil, fmt.Errorf("%s has %d outputs, so one value is no decision: state a condition with Where", info.Name, len(y))
	case info.Rule == WithinTolerance:
		y[0] = classOrValue
	case classOrValue != math.Floor(classOrValue) || classOrValue < 0 || classOrValue >= float64(len(y)):
		return nil, fmt.Errorf("%s has no class %v: they count from 0 to %d", info.Name, classOrValue, len(y)-1)
	case info.Rule == Argmin:
		y[int(classOrValue)] = -1
	default:
		y[int(classOrValue)] = 1
	}
	return y, nil
}

// legal returns a query's legal values. Those of x count as legal, unless it is nil.
func (c *call) legal(x []float64) [][]float64 {
	if !c.has(optDiscrete) {
		return nil
	}
	legal := make([][]float64, len(c.model.Features))
	for i, f := range c.model.Features {
		if len(f.Values) == 0 {
			continue
		}
		// Values is a public field, so it may no longer be in the order that engines rely on.
		if legal[i] = slices.Clone(f.Values); x != nil {
			legal[i] = append(legal[i], x[i])
		}
		slices.Sort(legal[i])
		legal[i] = slices.Compact(legal[i])
	}
	return legal
}

// ranges returns the box of the features' ranges, stretched to hold x unless that is nil.
func (info Info) ranges(x []float64) explain.Box {
	b := explain.PointBox(make([]float64, len(info.Features)))
	for i, f := range info.Features {
		b.Lo[i], b.Hi[i] = f.Min, f.Max
		if x != nil {
			b.Lo[i], b.Hi[i] = min(f.Min, x[i]), max(f.Max, x[i])
		}
	}
	return b
}

// widths returns the width of each given feature's range, and zero for the other features.
func (info Info) widths(features []int) ([]float64, error) {
	widths := make([]float64, len(info.Features))
	for _, i := range features {
		if widths[i] = info.Features[i].Max - info.Features[i].Min; notFinite(widths[i]) {
			return nil, info.noRange(i)
		}
	}
	return widths, nil
}

func (info Info) noRange(i int) error {
	return fmt.Errorf("%s: the feature %s has no range: give it one in the description, or take it from data with WithData",
		info.Name, info.Features[i].Name)
}

// near returns the box in which the given features move by up to epsilon of their ranges.
func (c *call) near(x []float64, epsilon float64, features []int) (explain.Box, error) {
	if notFinite(epsilon) || epsilon < 0 {
		return explain.Box{}, fmt.Errorf("epsilon is %v, and must be a finite number, zero or more", epsilon)
	}
	widths, err := c.model.widths(features)
	if err != nil {
		return explain.Box{}, err
	}
	box := explain.Ball(x, widths, epsilon)
	if c.has(optClip) {
		box = box.Meet(c.model.ranges(x))
	}
	if slices.ContainsFunc(box.Lo, notFinite) || slices.ContainsFunc(box.Hi, notFinite) {
		return box, fmt.Errorf("epsilon %v is too large for float64", epsilon)
	}
	return box, nil
}

// freed returns the box in which the given features are anywhere in within, and the others are as in x.
func freed(x []float64, features []int, within explain.Box) explain.Box {
	box := explain.PointBox(x)
	for _, i := range features {
		box.Lo[i], box.Hi[i] = within.Lo[i], within.Hi[i]
	}
	return box
}
