package onnx

import "testing"

// Any other reader may divide by a weight's zeros, and so tell their sign.
func TestOnlyAProductsFactorMayLoseTheSignOfItsZeros(t *testing.T) {
	m := &model{outputs: []string{"shown"}, nodes: []*node{
		{op: "MatMul", inputs: []string{"x", "factor"}},
		{op: "Gemm", inputs: []string{"divisor", "captured", "shown"}},
		{op: "Div", inputs: []string{"x", "divisor"}},
		{op: "If", captured: []string{"captured"}},
	}}
	for name, want := range map[string]bool{"factor": true, "divisor": false, "captured": false, "shown": false, "unread": false} {
		if got := m.onlyFactor(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
