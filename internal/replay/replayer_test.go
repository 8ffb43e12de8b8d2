package replay

import (
	"context"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

func TestAStoppedReplayLeavesATieInDoubt(t *testing.T) {
	b := graph.NewBuilder(1)
	g, err := b.Finish(b.Dense(b.Input(), []float64{3}, []float64{-1.5}))
	if err != nil {
		t.Fatal(err)
	}
	atMostZero := query.Case{{Linear: query.Linear{Terms: []query.Term{{Var: 1, Coef: 1}}}}}
	q := &query.Query{Inputs: 1, Outputs: 1, Regions: []query.Region{{Lo: []float64{0}, Hi: []float64{1}, Cases: []query.Case{atMostZero}}}}
	ctx, cancel := context.WithCancel(t.Context())
	if Until(ctx).Check(g, q, 0, 0, []float64{0.5}) == nil {
		t.Error("the tie is not settled in time")
	}
	cancel()
	if Until(ctx).Check(g, q, 0, 0, []float64{0.5}) != nil {
		t.Error("exact arithmetic went on after the end")
	}
	if Until(ctx).Check(g, q, 0, 0, []float64{0.25}) == nil {
		t.Error("a plain witness is lost")
	}
}
