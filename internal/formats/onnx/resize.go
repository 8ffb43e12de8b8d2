package onnx

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A stretch says how one axis is resized. Its scale is over/under, so that a ratio of sizes stays exact.
type stretch struct {
	axis, from, to int
	over, under    float64
}

// resize serves Upsample too, which is Resize before opset 11.
func resize(c *call) tensor.Tensor {
	x, mode := c.in(0), c.text("mode", "nearest")
	transform, rounding := c.text("coordinate_transformation_mode", "half_pixel"), c.text("nearest_mode", "round_prefer_floor")
	if c.opset < 11 {
		transform, rounding = "asymmetric", "floor"
	}
	c.float("extrapolation_value", 0) // which only a crop uses
	kernel := interpolation(mode, c.float("cubic_coeff_a", -0.75))
	refuse.Unless(!c.flag("antialias") && transform != "tf_crop_and_resize", "antialiasing and cropping are not supported")
	refuse.Unless(mode == "nearest" || kernel != nil && !x.Integer, "mode %q is not supported for this type", mode)
	exclusive := c.flag("exclude_outside")
	for _, s := range stretches(c, x) {
		refuse.Unless(s.from > 0 && s.to > 0, "an axis of %d cannot become %d", s.from, s.to)
		refuse.Unless(s.to != s.from || s.over == s.under, "runtimes differ on a scale that leaves the size as it is")
		refuse.Unless(c.opset >= 11 || s.to >= s.from, "runtimes differ on shrinking before opset 11")
		switch {
		case s.to == s.from:
			refuse.Unless(transform != "tf_half_pixel_for_nn" || rounding == "floor", "runtimes differ on an axis that keeps its size in this mode")
		case mode == "nearest":
			x = c.Take(x, c.Generate([]int{s.to}, true, func(i int) float64 { return s.nearest(i, transform, rounding) }), s.axis)
		default:
			x = s.interpolate(c, x, transform, kernel, exclusive)
		}
	}
	return x
}

func stretches(c *call, x tensor.Tensor) []stretch {
	axes, policy := c.ints("axes", slice.Span(0, x.Rank())), c.text("keep_aspect_ratio_policy", "stretch")
	scales, at := c.floats("scales"), 2
	if c.opset < 11 {
		at = 1
	}
	if c.has(at) {
		scales = c.Known(c.in(at), "scales")
	}
	sizes, all := c.list("sizes", 3, nil), make([]stretch, len(axes))
	refuse.Unless(len(sizes)+len(scales) == len(axes) && len(sizes)*len(scales) == 0, "sizes %v and scales %v do not fit %d axes", sizes, scales, len(axes))
	for i, axis := range axes {
		s := stretch{axis: x.Axis(axis), from: x.Shape[x.Axis(axis)]}
		if len(sizes) > 0 {
			s.to, s.over, s.under = sizes[i], float64(sizes[i]), float64(s.from)
		} else {
			s.to, s.over, s.under = int(min(scales[i]*float64(s.from), math.MaxInt32)), scales[i], 1
			refuse.Unless(s.to == int(float32(scales[i])*float32(s.from)), "runtimes differ on the size that the scale %v gives; export sizes", scales[i])
		}
		all[i] = s
	}
	if policy == "stretch" || len(sizes) == 0 {
		return all
	}
	sign, ok := map[string]float64{"not_larger": 1, "not_smaller": -1}[policy]
	refuse.Unless(ok, "keep_aspect_ratio_policy %q is not supported", policy)
	ruling := slices.MinFunc(all, func(a, b stretch) int { return int(math.Copysign(1, sign*(a.over*b.under-b.over*a.under))) })
	for i, s := range all {
		all[i].to, all[i].over, all[i].under = int(math.Round(float64(s.from)*ruling.over/ruling.under)), ruling.over, ruling.under
	}
	return all
}

// place returns where position i of the result lies on the given axis. It is exact where that is a whole number or a half.
func place[F float32 | float64](i int, s stretch, over, under F, transform string) F {
	at, from, to := F(i), F(s.from), F(s.to)
	switch transform {
	case "asymmetric":
		return at * under / over
	case "tf_half_pixel_for_nn":
		return (at + 0.5) * under / over
	case "align_corners":
		return at * (from - 1) / max(to-1, 1)
	case "half_pixel_symmetric":
		return (at+0.5-to/2)*under/over + from/2 - 0.5
	case "pytorch_half_pixel":
		if s.to == 1 {
			return 0
		}
	default:
		refuse.Unless(transform == "half_pixel", "coordinate_transformation_mode %q is not supported", transform)
	}
	return (at+0.5)*under/over - 0.5
}

// nearest returns the position that position i of the result copies. Runtimes find it in float32, which must agree.
func (s stretch) nearest(i int, transform, rounding string) float64 {
	round, ok := map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil,
		"round_prefer_floor": func(v float64) float64 { return math.Ceil(v - 0.5) },
		"round_prefer_ceil":  func(v float64) float64 { return math.Floor(v + 0.5) },
	}[rounding]
	refuse.Unless(ok, "nearest_mode %q is not supported", rounding)
	refuse.Unless(transform != "half_pixel_symmetric", "runtimes differ on the nearest cell in the mode %s", transform)
	inside := func(v float64) float64 { return min(max(round(v), 0), float64(s.from-1)) }
	exact, rough := place(i, s, s.over, s.under, transform), place(i, s, float32(s.over/s.under), 1, transform)
	refuse.Unless(inside(exact) == inside(float64(rough)), "runtimes differ on the cell that is nearest to %v; resize by a whole factor", exact)
	return inside(exact)
}

// interpolation returns the weight of a cell by its distance, or nil for another mode.
func interpolation(mode string, a float64) func(d float64) float64 {
	return map[string]func(float64) float64{
		"linear": func(d float64) float64 { return max(1-d, 0) },
		"cubic": func(d float64) float64 {
			if d <= 1 {
				return ((a+2)*d-(a+3))*d*d + 1
			}
			return a * (d - 1) * (d - 2) * (d - 2)
		},
	}[mode]
}

func (s stretch) interpolate(c *call, x tensor.Tensor, transform string, kernel func(float64) float64, exclusive bool) tensor.Tensor {
	const taps = 4
	cell := func(k int) (at, weight float64) {
		middle := place(k/taps, s, s.over, s.under, transform)
		at = math.Floor(middle) + float64(k%taps-1)
		inside := min(max(at, 0), float64(s.from-1))
		if exclusive && inside != at {
			return inside, 0
		}
		return inside, kernel(math.Abs(at - middle))
	}
	cells := c.Take(c.MoveAxis(x, s.axis, -1), c.Generate([]int{s.to, taps}, true, func(k int) float64 { at, _ := cell(k); return at }), -1)
	weights := c.Generate([]int{s.to, taps}, false, func(k int) float64 {
		_, weight := cell(k)
		total := 0.0
		for tap := range taps {
			_, other := cell(k - k%taps + tap)
			total += other
		}
		refuse.Unless(total > 0, "a cell of the result lies outside the input")
		return weight / total
	})
	// A runtime's weights are off by some roundings of a position, however small they are.
	terms := c.Noise(c.Binary(graph.Mul, cells, weights), cells, 8*(s.from+taps))
	return c.MoveAxis(c.Reduce(graph.Add, terms, []int{-1}).Squeeze(-1), -1, s.axis)
}
