package uint_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/uint"
)

var pipelines = flag.Int("pipelines", 26, "linear models, SVMs, trees and pipelines on which questions are compared with onnxruntime")

func TestNoAnswerOnAPipelineContradictsOnnxruntime(t *testing.T) {
	soon = uint.TimeLimit(*exportTime)
	ask, seen, path := exporter(t, "pipelines.py"), map[string]int{}, filepath.Join(t.TempDir(), "export")
	for seed := *firstExport; seed < *firstExport+*pipelines; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			e := &export{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 13)), seen: seen}
			ask(map[string]any{"seed": seed, "path": path}, e)
			e.m = must(uint.Load(path + ".onnx"))(t)
			asked := []func(*export){(*export).values, (*export).attacks, (*export).extremes, (*export).classes, (*export).counterfactual}
			if e.takeCategories(ask) {
				asked = []func(*export){(*export).values, (*export).categories}
			}
			e.x = e.draw(e.ranges())
			e.each([][]float64{e.x}, func(way int, _ []float64, o output) { e.at[way] = o })
			for _, question := range append(asked, (*export).anchors) {
				question(e)
			}
		})
	}
	t.Log(seen)
	for _, kind := range []string{"perturbation holds", "perturbation violated", "category holds", "category violated", "witness"} {
		if seen[kind] == 0 && len(seen) > 0 && *pipelines >= 26 && flag.Lookup("test.run").Value.String() == "" {
			t.Errorf("no answer was %q", kind)
		}
	}
}

// takeCategories learns the numbers that the model has for strings, and gives the runtime their names. It reports whether there are any.
func (e *export) takeCategories(ask func(request, answer any)) (some bool) {
	for i, f := range e.m.Features {
		if f.Categories != nil {
			e.Features[i].Lo, e.Features[i].Hi, e.Features[i].Values, some = f.Min, f.Max, f.Values, true
		}
	}
	e.ask = func(request, answer any) {
		ask(map[string]any{"inputs": slice.Map(request.(map[string]any)["inputs"].([][]float64), func(x []float64) (row []any) {
			for i, v := range x {
				if row = append(row, v); e.m.Features[i].Categories != nil {
					row[i] = e.m.Features[i].Categories[int(v)]
				}
			}
			return row
		})}, answer)
	}
	return some
}

// values compares outputs and decisions.
func (e *export) values() {
	e.refute("Eval gives otherwise", e.samples(e.ranges()), func(_ int, x []float64, o output) bool {
		p := must(e.m.EvalAll([][]float64{x}))(e)[0]
		if len(e.Classes) > 0 && p.Decision != e.Classes[o.Class] {
			return true
		}
		if slices.EqualFunc(p.Output, o.Y, func(a, b float64) bool { return math.Abs(a-b) <= 1e-3*max(1, math.Abs(b)) }) {
			return false
		}
		// The terms of a polynomial kernel can cancel so far that two runs differ by more. Both must then lie in the proved range.
		ranges := must(uint.OutputRange(e.m, uint.Near(x, 0)))(e).Outputs
		return e.Head != "poly" || slices.ContainsFunc(slice.Span(0, len(o.Y)), func(j int) bool {
			return !(ranges[j].Least.Lower <= min(p.Output[j], o.Y[j]) && max(p.Output[j], o.Y[j]) <= ranges[j].Greatest.Upper)
		})
	})
}

// categories asks about a model for which any change of a string is a distance of 1.
func (e *export) categories() {
	near := func(epsilon float64, features ...int) box {
		b := e.near(epsilon, features...)
		for _, i := range features {
			if e.m.Features[i].Categories != nil {
				b[i] = e.near(math.Floor(epsilon), i)[i]
			}
		}
		return b
	}
	if r, err := uint.Importance(e.m, e.x, soon); e.answered(err) {
		for _, a := range append(r.Ranking, r.Together) {
			if e.keeps(r, near(min(a.Epsilon.Lower, 64)*(1-1e-9), a.Indices...), a.Witness); a.Witness != nil {
				e.replays(r, a.Witness, near(a.Epsilon.Upper*(1+1e-15), a.Indices...), e.changed)
			}
		}
	}
	for i, f := range e.m.Features {
		if f.Categories == nil {
			continue
		}
		for _, epsilon := range []float64{0.9, 1} {
			e.verify("category", uint.Perturbation(e.x, epsilon, f.Name), near(epsilon, i), e.changed)
		}
		b, code := e.ranges(), f.Values[e.IntN(len(f.Values))]
		b[i] = uint.Interval{Min: code, Max: code}
		e.verify("category", uint.Implies(uint.Where(fmt.Sprintf("%s == %q", f.Name, f.Categories[int(code)])), uint.SameDecision(e.x)), b, e.changed)
	}
	distance := func(x []float64) (sum float64) {
		for i, f := range e.Features {
			if change := math.Abs(x[i] - e.x[i]); e.m.Features[i].Categories != nil {
				sum += min(change, 1)
			} else {
				sum += change / (f.Hi - f.Lo)
			}
		}
		return sum
	}
	e.counterfactualBy(distance)
}
