package native

import (
	"math"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
)

func TestANodesPathIsInTheGraphsTerms(t *testing.T) {
	origin := reduced.Origin{Node: 7, Element: 3}
	root := &node{
		region: &region{free: []int{4, 9}}, lo: []float64{0, 0}, hi: []float64{1, 1},
		net: &reduced.Net{Neurons: []reduced.Neuron{{}, {Origin: origin}}},
	}
	half := root.withInput(1, 0.5, 1)
	if want := (split{input: 9, lo: 0.5, hi: 1}); *half.path != want {
		t.Errorf("the half's split is %+v, not %+v", *half.path, want)
	}
	got := *half.withCut(reduced.Cut{Neuron: 1, Above: true}).path
	if want := (split{parent: half.path, input: -1, neuron: origin, hi: math.Inf(1)}); got != want {
		t.Errorf("the cut's split is %+v, not %+v", got, want)
	}
}
