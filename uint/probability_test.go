package uint_test

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

func interrupted() uint.Option {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return uint.Context(ctx)
}

// diamond is y0 = |u| + |v| on the square.
func diamond(t testing.TB) *uint.Model {
	return squareOf(t, uint.Description{}, func(b *graph.Builder) graph.ID {
		return b.Sum(b.Apply(graph.Func{Param: -1}, b.Input()), 2)
	})
}

func wantChance(t *testing.T, r *uint.ProbabilityResult, want, width float64) {
	t.Helper()
	if h, f := r.Holds, r.Fails; h.Lower > want || h.Upper < want || h.Upper-h.Lower > width || f.Lower > 1-want || f.Upper < 1-want || r.Reason != uint.Settled {
		t.Errorf("%v\nholds %#v, fails %#v; want %v", r, h, f, want)
	}
}

func TestProbabilityHasItsClosedForm(t *testing.T) {
	disc := squareOf(t, uint.Description{}, func(b *graph.Builder) graph.ID { return b.Sum(b.Binary(graph.Mul, b.Input(), b.Input()), 2) })
	inside := uint.Formula("true", "y0 < 1")
	twoBoxes := write(t, filepath.Join(t.TempDir(), "two.vnnlib"), `
		(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real)
		(assert (or (and (>= X_0 0) (<= X_0 2) (>= X_1 0) (<= X_1 1)) (and (>= X_0 0) (<= X_0 1) (>= X_1 0) (<= X_1 2))))
		(assert (<= Y_0 1))`)
	for name, c := range map[string]struct {
		m       *uint.Model
		p       uint.Property
		options []uint.Option
		want    float64
	}{
		"uniform":           {diamond(t), inside, nil, 0.5},
		"curved":            {disc, inside, nil, math.Pi / 4},
		"given inputs":      {diamond(t), uint.Formula("u + v > 0.5", "y0 < 1"), nil, 0.5 / 1.125},
		"given outputs":     {diamond(t), uint.Formula("y0 < 0.9", "y0 < 0.45"), nil, 0.25},
		"about inputs":      {diamond(t), uint.Formula("u < -0.5 || v > 0.5", "u >= 0.25"), nil, 0.375 / 1.75},
		"overlapping boxes": {diamond(t), uint.Spec(twoBoxes), []uint.Option{ideal()}, 2.5 / 3},
		"within the limits": {diamond(t), uint.Spec(twoBoxes), nil, 0.5},
		"legal values":      {ramp(t), uint.Perturbation([]float64{2, 0.5, 0.5}, 0.25, "a"), nil, 0.5},
		"a band":            {ramp(t), uint.Perturbation([]float64{2, 0.5, 0.5}, 0.25, "a"), []uint.Option{uint.Unlimited()}, 0.25},
		"normal":            {diamond(t), uint.Formula("v == 0", "y0 < 0.3"), []uint.Option{uint.Normal("u", 0, 0.5)}, math.Erf(0.6/math.Sqrt2) / math.Erf(2/math.Sqrt2)},
		"far in the tail":   {diamond(t), uint.Formula("v == 0", "y0 < 0.95"), []uint.Option{uint.Normal("u", 11, 1)}, math.Erfc(10.05/math.Sqrt2) / math.Erfc(10/math.Sqrt2)},
		"histogram":         {diamond(t), inside, []uint.Option{uint.Histogram("u", []float64{0, 0.2, 0.6, 3}, []float64{1, 0, 6})}, (0.9 + 0.2) / 2},
		"joint histogram":   {diamond(t), inside, []uint.Option{uint.JointHistogram([][]float64{{0, 0}, {0.1, 0}, {1, 1}, {0.9, 0}, {5, 5}}, 3)}, (2 + 0.125 + 0.75) / 4},
	} {
		t.Run(name, func(t *testing.T) {
			wantChance(t, must(uint.Probability(c.m, c.p, append(c.options, uint.Precision(1e-4))...))(t), c.want, 1e-4)
		})
	}
}

func TestProbabilityInThirtyDimensions(t *testing.T) {
	const n = 30
	d := uint.Description{Features: slices.Repeat([]uint.Feature{{Max: 1}}, n)}
	m := build(t, n, d, func(b *graph.Builder) graph.ID { return b.Sum(b.Input(), n) })
	// The distribution function of Irwin and Hall at 14, from exact integers.
	const below14 = 0.26444515274969577
	r := must(uint.Probability(m, uint.Formula("true", "y0 > 14 && y0 < 16")))(t)
	if wantChance(t, r, 1-2*below14, 1e-3); r.Boxes != 1 || r.Map.Others != n-2 {
		t.Errorf("one plane should do, but %d boxes were bounded", r.Boxes)
	}
}

func TestThresholdIsDecidedEarly(t *testing.T) {
	m, p := randomClassifier(t, 2), uint.Formula("true", "y0 < y1 || y0 < y2")
	full := must(uint.Probability(m, p))(t)
	for threshold, want := range map[float64]uint.Verdict{full.Holds.Lower - 0.02: uint.Holds, full.Holds.Upper + 0.02: uint.Violated} {
		if r := must(uint.Probability(m, p, uint.Threshold(threshold)))(t); r.Verdict != want || r.Boxes >= full.Boxes {
			t.Errorf("%v\nafter %d boxes; want %v in under %d", r, r.Boxes, want, full.Boxes)
		}
	}
}

func TestCertainVacuousAndInterruptedProbabilities(t *testing.T) {
	m := diamond(t)
	if r := must(uint.Probability(m, uint.Formula("true", "y0 < 3")))(t); r.Holds != (uint.Bracket{Lower: 1, Upper: 1}) || r.Verdict != uint.Holds {
		t.Error(r)
	}
	for _, premise := range []string{"u > 2", "y0 > 3"} {
		if r := must(uint.Probability(m, uint.Formula(premise, "y0 < 1")))(t); r.Verdict != uint.Vacuous {
			t.Error(r)
		}
	}
	if r := must(uint.Probability(m, uint.Formula("u == 0.5 && v == 0", "y0 > 1")))(t); r.Holds.Upper != 0 || r.Map != nil {
		t.Error(r)
	}
	if r := must(uint.Probability(m, uint.Formula("true", "y0 < 1"), interrupted()))(t); r.Holds != (uint.Bracket{Upper: 1}) || r.Reason != uint.Interrupted {
		t.Error(r)
	}
}

// The ramp is exactly zero on a set with a chance of its own, which only an exact solver can tell.
func TestProbabilityOfATie(t *testing.T) {
	needZ3(t)
	for claim, want := range map[string]float64{"out <= 0": 0.125, "out < 0": 0} {
		r := must(uint.Probability(ramp(t), uint.Formula("load_1 == 0.25 && load_2 == 0", claim), ideal(uint.Precision(0.01))))(t)
		wantChance(t, r, want, 0.01)
	}
}

func TestUnitsAgreeWithZ3(t *testing.T) {
	needZ3(t)
	m, p := randomClassifier(t, 2), uint.Formula("x2 >= 0 && x2 <= 0.1", "y0 < y1 - 0.5 || y0 < y2 - 0.5")
	native, z3 := must(uint.CountUnits(m, p, 5))(t), must(uint.CountUnits(m, p, 5, uint.Using(uint.Z3)))(t)
	if !slices.EqualFunc(native.Cells, z3.Cells, slices.Equal) || native.Count(uint.Safe)*native.Count(uint.Unsafe)*native.Count(uint.Mixed) == 0 {
		t.Errorf("native %v\nz3 %v", native.Cells, z3.Cells)
	}
	if chance := must(uint.Probability(m, p))(t).Holds; chance.Lower < native.Share.Lower || chance.Upper > native.Share.Upper {
		t.Errorf("the probability %v is outside the units' %v", chance, native.Share)
	}
}

func TestUnitsAreClosed(t *testing.T) {
	needZ3(t)
	for claim, want := range map[string][][]uint.Safety{
		"y0 <= 0.5": {{uint.Mixed}, {uint.Safe}, {uint.Safe}, {uint.Mixed}},
		"y0 < 0.5":  {{uint.Unsafe}, {uint.Mixed}, {uint.Mixed}, {uint.Unsafe}},
		"u > 0":     {{uint.Unsafe}, {uint.Unsafe}, {uint.Mixed}, {uint.Safe}},
	} {
		if r := must(uint.CountUnits(diamond(t), uint.Formula("v == 0", claim), 4))(t); !slices.EqualFunc(r.Cells, want, slices.Equal) {
			t.Errorf("%s: %v, want %v", claim, r.Cells, want)
		}
	}
}

func TestFilterRatesAreExactAtTheThreshold(t *testing.T) {
	keys := [][]float64{{0, 0}, {0.5, 0.5}, {0.5, math.Nextafter(0.5, 1)}, {1, 1}}
	r := must(uint.FilterRates(diamond(t), uint.Where("y0 <= 1"), keys, keys[1:], ideal()))(t)
	if !slices.Equal(r.FalseNegatives.Wrong, []int{2, 3}) || !slices.Equal(r.FalsePositives.Wrong, []int{0}) || r.Reason != uint.Settled {
		t.Fatal(r)
	}
	encloses(t, "the false-negative rate", r.FalseNegatives.Share, 0.5)
	if third := r.FalsePositives.Share; third.Lower != 1.0/3 || third.Upper != math.Nextafter(1.0/3, 1) {
		t.Errorf("a third is %#v", third)
	}
	if r := must(uint.FilterRates(diamond(t), uint.Where("y0 <= 1"), keys, nil, ideal(interrupted())))(t); r.Reason != uint.Interrupted || r.FalseNegatives.Undecided != 4 {
		t.Error(r)
	}
}

func TestBadProbabilitiesAreRefused(t *testing.T) {
	m, p := diamond(t), uint.Formula("v == 0", "y0 < 1")
	for cause, option := range map[string]uint.Option{
		"from 0 to 1":              uint.Threshold(90),
		"too little weight":        uint.Normal("u", 100, 1),
		"positive deviation":       uint.Normal("u", 0, 0),
		"\"w\"":                    uint.Normal("w", 0, 1),
		"2 edges and 2 weights":    uint.Histogram("u", []float64{0, 1}, []float64{1, 1}),
		"edges that rise":          uint.Histogram("u", []float64{1, 0}, []float64{1}),
		"not negative":             uint.Histogram("u", []float64{0, 1}, []float64{-1}),
		"input 0: the input has 1": uint.JointHistogram([][]float64{{1}}, 4),
		"v cannot be mapped":       uint.Features("v"),
		"only the native engine":   uint.Using(uint.Z3),
	} {
		refuses(t, cause)(uint.Probability(m, p, option))
	}
	refuses(t, "several runs")(uint.Probability(m, uint.Monotone{Raise: "u"}))
	refuses(t, "no volume")(uint.Probability(m, uint.Formula("u == 0 || u == 1", "y0 < 1")))
	refuses(t, "not 0")(uint.CountUnits(m, p, 0))
	refuses(t, "one box")(uint.CountUnits(m, uint.Formula("u <= -0.5 || u >= 0.5", "y0 < 1"), 4))
	refuses(t, "non-key 0")(uint.FilterRates(m, uint.Where("y0 < 1"), nil, [][]float64{{math.NaN(), 0}}))
}

// publishedFilter returns one of NN4SysBench's two bloom filters, and the property that it rejects.
func publishedFilter(t testing.TB, file string) (*uint.Model, uint.Property) {
	folder := "Khoury-srg/NN4SysBench/Benchmarks/onnx"
	if file == "bloom_filter_trained.onnx" {
		folder = "derived/NN4SysBench" // testdata/reference/README.md says how it is made
	}
	path := testenv.Published(t, folder, file)
	return must(uint.Load(path))(t), uint.Implies(uint.And(uint.Between("x0", 0, 1), uint.Between("x1", 0, 1)), uint.Where("y0 < 0.5"))
}

func TestUnitsOfThePublishedFilters(t *testing.T) {
	rows, counted := testenv.Rows(t, testenv.Reference("nn4sysbench/bloom_units.csv")), map[string]*uint.UnitsResult{}
	for _, row := range rows {
		if file := row["model"]; counted[file] == nil {
			m, rejects := publishedFilter(t, file)
			counted[file] = must(uint.CountUnits(m, rejects, 100, ideal()))(t)
		}
		var letters []byte
		for _, unit := range counted[row["model"]].Cells[must(strconv.Atoi(row["x0_index"]))(t)] {
			letters = append(letters, map[uint.Safety]byte{uint.Safe: 'N', uint.Unsafe: 'P', uint.Mixed: 'M'}[unit])
		}
		if want := row["cells_by_x1_index"]; string(letters) != want {
			t.Errorf("%s, row %s:\n got %s\nwant %s", row["model"], row["x0_index"], letters, want)
		}
	}
	if len(rows) != 200 || len(counted) != 2 {
		t.Errorf("%d rows of %d filters were compared", len(rows), len(counted))
	}
}

func TestBracketOfTheTrainedFilterAgreesWithSampling(t *testing.T) {
	m, rejects := publishedFilter(t, "bloom_filter_trained.onnx")
	// The reference is from a million points, whose standard error is 0.0004.
	accepts := must(uint.Probability(m, rejects, ideal()))(t).Fails
	if accepts.Upper-accepts.Lower > 0.001 || accepts.Lower > 0.2065+0.0008 || accepts.Upper < 0.2065-0.0008 {
		t.Errorf("it accepts %v", accepts)
	}
	sampled := must(uint.FilterRates(m, uint.Where("y0 >= 0.5"), nil, pointsOfTheSquare(50_000), ideal()))(t).FalsePositives.Share
	if math.Abs(sampled.Lower-accepts.Lower) > 0.006 {
		t.Errorf("it accepts %v, and %v of a sample", accepts, sampled)
	}
}

func pointsOfTheSquare(n int) (points [][]float64) {
	for rng := rand.New(rand.NewPCG(1, 2)); len(points) < n; {
		points = append(points, []float64{rng.Float64(), rng.Float64()})
	}
	return points
}

func BenchmarkTrainedFilter(b *testing.B) {
	m, rejects := publishedFilter(b, "bloom_filter_trained.onnx")
	b.Run("units", func(b *testing.B) {
		for b.Loop() {
			if r := must(uint.CountUnits(m, rejects, 100, ideal()))(b); r.Count(uint.Mixed) != 1037 {
				b.Fatal(r)
			}
		}
	})
	for _, width := range []float64{1e-3, 1e-6} {
		b.Run("width "+strconv.FormatFloat(width, 'g', -1, 64), func(b *testing.B) {
			for b.Loop() {
				r := must(uint.Probability(m, rejects, ideal(uint.Precision(width))))(b)
				reportBracket(b, r, r.Fails)
			}
		})
	}
	b.Run("rates", func(b *testing.B) {
		for points := pointsOfTheSquare(1_000_000); b.Loop(); {
			r := must(uint.FilterRates(m, uint.Where("y0 >= 0.5"), nil, points, ideal()))(b)
			reportBracket(b, r, r.FalsePositives.Share)
		}
	})
}
