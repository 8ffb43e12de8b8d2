package uint_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

func exportWithLog(t testing.TB, name string) *uint.Model {
	const folder = "../testdata/cases/exports/"
	return must(must(uint.Load(folder + name + ".onnx"))(t).WithData(folder + "log.csv"))(t)
}

// checkRadiiOfXGBoost compares with the optima of a mixed-integer program, which have seven decimals.
func checkRadiiOfXGBoost(t testing.TB, m *uint.Model, options ...uint.Option) {
	for k, row := range testenv.Rows(t, "../testdata/cases/exports/xgboost_radii.csv") {
		got, want := must(uint.Radius(m, m.Sample(k), options...))(t), must(strconv.ParseFloat(row["radius"], 64))(t)
		if got.Reason != uint.Settled || max(got.Epsilon.Upper-want, want-got.Epsilon.Lower) > 1e-6 {
			t.Errorf("the radius of sample %d is %v, and not %v", k, got.Epsilon, want)
		}
	}
}

func TestRadiiOfXGBoost(t *testing.T) {
	checkRadiiOfXGBoost(t, exportWithLog(t, "xgboost"))
	checkRadiiOfXGBoost(t, exportWithLog(t, "xgboost"), uint.RealArithmetic())
}

// BenchmarkRadiiOfXGBoost finds all six radii of 60 boosted trees.
func BenchmarkRadiiOfXGBoost(b *testing.B) {
	m := exportWithLog(b, "xgboost")
	for b.Loop() {
		checkRadiiOfXGBoost(b, m, uint.Threads(1))
	}
}

// BenchmarkPerturbationOf500Trees verifies one perturbation of 500 random trees of depth 6 over 30 features.
// The folder benchmarks/trees has trained ones.
func BenchmarkPerturbationOf500Trees(b *testing.B) {
	s := random.New(1)
	var grow func(depth int) *graph.Tree
	grow = func(depth int) *graph.Tree {
		if depth == 0 {
			return &graph.Tree{Values: s.Normal(1, 0.1)}
		}
		return graph.Fork(s.IntN(30), []graph.Cut{{At: float64(s.IntN(256)) / 256}}, grow(depth-1), grow(depth-1))
	}
	trees := make([]*graph.Tree, 500)
	for k := range trees {
		trees[k] = grow(6)
	}
	g := graph.NewBuilder(30)
	d := uint.Description{Name: "trees", Features: slices.Repeat([]uint.Feature{{Max: 1}}, 30), Rule: uint.AboveThreshold}
	m := must(uint.ModelOfGraph(random.Finish(g, g.Sum(g.Forest(g.Input(), trees), len(trees))).In(graph.Float32), d, uint.UserFile, ""))(b)
	for b.Loop() {
		x := make([]float64, 30)
		for i := range x {
			x[i] = s.Float64()
		}
		must(uint.Verify(m, uint.Perturbation(x, 0.02), uint.Threads(1)))(b)
	}
}

func TestExportedTreesHaveProvedRadii(t *testing.T) {
	for name, tolerance := range map[string]float64{"tree": 0, "forest": 0, "lightgbm": 0, "boosted_regressor": 50, "lightgbm_regressor": 50} {
		m, options := exportWithLog(t, name), []uint.Option{}
		if tolerance > 0 {
			options = append(options, uint.Tolerance(tolerance))
		}
		r := must(uint.Radius(m, m.Sample(1), options...))(t)
		if r.Reason != uint.Settled || !(r.Epsilon.Upper-r.Epsilon.Lower <= 1e-5) {
			t.Errorf("%s: %v", name, r)
		}
		if needZ3(t); name == "tree" || name == "boosted_regressor" {
			expectNear(t, name+"'s radius by Z3", must(uint.Radius(m, m.Sample(1), append(options, uint.Using(uint.Z3))...))(t).Epsilon, r.Epsilon.Upper, 1e-4)
		}
	}
}

func TestClassifiersOfTwoKindsAreComparedByTheirClasses(t *testing.T) {
	network, trees := exportWithLog(t, "relu"), exportWithLog(t, "xgboost")
	r := must(uint.Verify(network, uint.Agrees(trees)))(t)
	if r.Verdict != uint.Violated || slices.Index(network.Classes, r.Witness.Decision) == slices.Index(trees.Classes, r.Other.Decision) {
		t.Errorf("a network against an ensemble: %v", r)
	}
	if _, err := uint.Verify(network, uint.Agrees(exportWithLog(t, "tree"))); err == nil {
		t.Error("labels that count from 1 were matched with positions")
	}
	if _, err := uint.Verify(network, uint.Agrees(trees), uint.Tolerance(1)); err == nil {
		t.Error("outputs of two kinds were compared within a tolerance")
	}
}

func TestAMissingValueIsRefused(t *testing.T) {
	m := exportWithLog(t, "xgboost")
	x := m.Sample(0)
	x[2] = math.NaN()
	if _, err := m.EvalAll([][]float64{x}); err == nil {
		t.Error("NaN was evaluated")
	}
	if _, err := uint.Radius(m, x); err == nil {
		t.Error("NaN was explained")
	}
}

func TestTablesAboutTreesAgreeWithEvaluation(t *testing.T) {
	m := exportWithLog(t, "boosted_regressor")
	keys, positions, worst, above := m.Samples, [][]float64(nil), 0.0, 0
	for k, p := range must(m.EvalAll(keys))(t) {
		positions, worst = append(positions, []float64{float64(k)}), max(worst, math.Abs(p.Output[0]-float64(k)))
		if p.Output[0] > 300 {
			above++
		}
	}
	for _, bound := range []float64{worst - 0.1, worst + 0.1} {
		if got := must(uint.Verify(m, uint.ErrorBound(keys, positions, bound)))(t).Verdict; got != verdict(bound > worst) {
			t.Errorf("an error of at most %v is %v, but the worst is %v", bound, got, worst)
		}
	}
	if rate := must(uint.FilterRates(m, uint.Where("y0 > 300"), nil, keys))(t).FalsePositives; len(rate.Wrong) != above || rate.Undecided > 0 {
		t.Errorf("%d inputs are let in and %d undecided, but %d are above the threshold", len(rate.Wrong), rate.Undecided, above)
	}
	region := uint.Implies(uint.Near(m.Sample(1), 0.3, "queue_depth", "load"), uint.Where(fmt.Sprint("y0 <= ", must(m.EvalAll(keys[1:2]))(t)[0].Output[0]+1)))
	units, chance := must(uint.CountUnits(m, region, 16))(t).Share, must(uint.Probability(m, region))(t).Holds
	if units.Lower > chance.Upper || chance.Lower > units.Upper || units.Lower == 0 || chance.Upper == 1 {
		t.Errorf("the units give %v, and the probability is %v", units, chance)
	}
}
