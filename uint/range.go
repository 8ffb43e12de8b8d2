package uint

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

var anything = Interval{math.Inf(-1), math.Inf(1)}

// limits returns the ends of f's range that are declared. The others are infinite.
func (f Feature) limits() Interval {
	limits := Interval{f.Min, f.Max}
	if f.MinObserved && f.Min == f.Observed.Min {
		limits.Min = anything.Min
	}
	if f.MaxObserved && f.Max == f.Observed.Max {
		limits.Max = anything.Max
	}
	return limits
}

// declared returns f as it was described: with only its limits for a range.
func (f Feature) declared() Feature {
	limits := f.limits()
	f.Min, f.Max, f.MinObserved, f.MaxObserved, f.Values = limits.Min, limits.Max, false, false, slices.Clone(f.Values)
	f.Categories = slices.Clone(f.Categories)
	if limits == (Interval{}) && f.Values == nil {
		f.Values = []float64{0} // or the range would count as left out
	}
	return f
}

// settle orders the legal values, and fills in the ends of the range that were left out.
// The file limits the feature to header, and to what its type holds.
func (f *Feature) settle(seen []float64, header Interval, t *graph.Tensor) error {
	if !(f.Min <= f.Max) || math.IsInf(f.Min, 1) || math.IsInf(f.Max, -1) {
		return fmt.Errorf("its range [%v, %v] is empty", f.Min, f.Max)
	} else if slices.ContainsFunc(f.Values, notFinite) {
		return errors.New("a legal value is not a finite number")
	} else if notFinite(f.Observed.Max-f.Observed.Min) || f.Observed.Min > f.Observed.Max {
		return fmt.Errorf("its observed range %s is empty or not finite", f.Observed)
	}
	limits := f.limits()
	if limits == (Interval{}) {
		limits = anything
	}
	if f.OneHot != "" && len(f.Values) == 0 {
		f.Values = []float64{0, 1}
	}
	if f.Values = slices.Compact(slices.Sorted(slices.Values(f.Values))); len(f.Values) > 0 && notFinite(limits.Min) {
		limits.Min = f.Values[0]
	}
	if len(f.Values) > 0 && notFinite(limits.Max) {
		limits.Max = f.Values[len(f.Values)-1]
	}
	f.Min, f.Max, f.Whole = max(limits.Min, header.Min), min(limits.Max, header.Max), f.Whole || t.Integer
	if f.Min > f.Max {
		return fmt.Errorf("its limits %s lie outside those of the network's file, %s", limits, header)
	}
	f.observe(seen, t)
	return f.checkValues()
}

// observe lets the data stand in for open ends. Failing data, the span of a narrow integer type does.
func (f *Feature) observe(seen []float64, t *graph.Tensor) {
	const narrow = 1 << 16
	known := f.Observed != (Interval{})
	switch {
	case !known && len(seen) > 1: // one sample would shrink every region to a point
		f.Observed, known = Interval{slices.Min(seen), slices.Max(seen)}, true
	case !known && t.Integer && t.Greatest < narrow:
		f.Observed, known = Interval{t.Least, t.Greatest}, true
	}
	f.MinObserved = known && notFinite(f.Min) && f.Observed.Min <= f.Max
	f.MaxObserved = known && notFinite(f.Max) && f.Observed.Max >= f.Min
	if f.MinObserved {
		f.Min = f.Observed.Min
	}
	if f.MaxObserved {
		f.Max = f.Observed.Max
	}
}

func (f *Feature) checkValues() error {
	limits := f.limits()
	switch {
	case f.Whole && slices.ContainsFunc(f.Values, fractional):
		return errors.New("it is a whole number, but has a legal value that is not")
	case f.OneHot != "" && len(f.Values) != 2:
		return errors.New("it is in a one-hot set, so its legal values are two, for off and on")
	case len(f.Values) > 0 && (query.Box{Lo: []float64{limits.Min}, Hi: []float64{limits.Max}}).Empty([][]float64{f.Values}),
		f.Whole && math.Ceil(limits.Min) > limits.Max:
		return fmt.Errorf("it has no legal value in %s", limits)
	}
	return nil
}

// fromData reports whether an end of f's range is only observed.
func (f Feature) fromData() bool { return f.limits() != Interval{f.Min, f.Max} }

// noWidth is the error for a question that must move a feature which has only one value.
func (info Info) noWidth(i int) error {
	if f := info.Features[i]; f.fromData() && f.Min == f.Max {
		return fmt.Errorf("%s: %s is %s in all the data, so it has no range to move in: declare its range or its one legal value, or ask about other features",
			info.Name, f.Name, stated(f.Min))
	}
	return fmt.Errorf("%s: %s can take only one value here, so the question cannot move it", info.Name, info.Features[i].Name)
}

// checkMoves refuses named features that cannot move: none has any width, or they are part of a one-hot set.
func (info Info) checkMoves(names ...string) error {
	for _, name := range names {
		features, err := info.Select(name)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(features, func(i int) bool { return info.Features[i].Min < info.Features[i].Max }) {
			return info.noWidth(features[0])
		}
	}
	return nil
}
