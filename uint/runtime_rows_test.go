package uint_test

import (
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/uint"
)

// rows asks the questions about data, of a few legal inputs.
func (e *export) rows() {
	inputs := e.samples(e.ranges())
	if len(inputs) < 8 {
		return
	}
	inputs = inputs[:8]
	d, epsilons := uint.Must(uint.NewData(nil, inputs)), []float64{0, 0.001, 0.05}
	r, err := uint.CertifiedRobustness(e.m, d, epsilons, soon)
	if !e.answered(err) {
		return
	}
	for k, x := range inputs {
		around := *e
		around.x = x
		e.each([][]float64{x}, func(way int, _ []float64, o output) { around.at[way] = o })
		if at := slices.IndexFunc(r.Fragile, func(row uint.Row) bool { return row.Row == k }); at >= 0 && r.Fragile[at].Witness != nil {
			e.seen["fragile row"]++
			around.replays(r, r.Fragile[at].Witness, around.near(r.Fragile[at].Epsilon.Upper*(1+1e-15), e.all()...), around.changed)
			around.keeps(r, around.near(r.Fragile[at].Epsilon.Lower*(1-1e-9), e.all()...), r.Fragile[at].Witness)
		} else if at < 0 && r.Curve[2].Undecided == 0 {
			e.seen["certified row"]++
			around.keeps(r, around.near(0.05*(1-1e-9), e.all()...))
		}
	}
	if !e.banded() {
		e.envelope(d, inputs)
	}
}

func (e *export) envelope(d *uint.Data, inputs [][]float64) {
	var class int
	e.each(inputs[:1], func(_ int, _ []float64, o output) { class = o.Class })
	r, err := uint.Envelope(e.m, d, uint.Implies(uint.And(), uint.SameDecision(inputs[0])), uint.MostRules(1), soon)
	if !e.answered(err) {
		return
	}
	for _, rule := range r.Rules {
		e.seen["envelope"]++
		e.refute(fmt.Sprint(r), e.samples(rule.Box), func(_ int, x []float64, o output) bool { return !r.Contains(x) || o.Class != class })
	}
}
