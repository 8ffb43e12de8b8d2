package tensor

import (
	"math"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Encode returns the bytes of values that are not NaN, each rounded to a type of floats.
func (e Element) Encode(values []float64) []byte {
	return e.Pack(slice.Map(values, func(v float64) int {
		switch v = e.Format.Nearest(v); e.Format { //nolint:exhaustive // the others are no floats
		case graph.Float32:
			return int(math.Float32bits(float32(v)))
		case graph.BFloat16:
			return int(math.Float32bits(float32(v)) >> 16)
		case graph.Float16:
			return float16Bits(v)
		}
		return int(math.Float64bits(v))
	}))
}

func float16Bits(v float64) int {
	sign := int(math.Float64bits(v)>>63) << 15
	if math.IsInf(v, 0) {
		return sign | 31<<10
	}
	// The leading one of a normal number carries into the exponent.
	_, exponent := math.Frexp(max(math.Abs(v), graph.Float16.Least()))
	return sign | ((exponent+13)<<10 + int(math.Ldexp(math.Abs(v), 11-exponent)))
}
