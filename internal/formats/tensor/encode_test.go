package tensor

import (
	"bytes"
	"math"
	"testing"
)

func TestEveryNarrowFloatEncodesAsItWasRead(t *testing.T) {
	for _, e := range []Element{Float16, BFloat16, Float32, Float64} {
		for bits := range 1 << 16 {
			raw := e.Pack([]int{bits << (8 * (e.Width - 2))})
			if v := e.Read(raw); !math.IsNaN(v) && !bytes.Equal(e.Encode([]float64{v}), raw) {
				t.Fatalf("%s: %v is %x, and not %x", e.Type, v, raw, e.Encode([]float64{v}))
			}
		}
	}
	if got := Float16.Read(Float16.Encode([]float64{0.1})); got != 0.0999755859375 {
		t.Errorf("0.1 in float16 is %v", got)
	}
}
