package uint_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/uint"
)

// A lattice is a classifier of three whole numbers from -4 to 4, so that brute force settles every question, with some weighted rows.
type lattice struct {
	m     *uint.Model
	class map[[3]float64]int
	d     *uint.Data
	rows  [][]float64 // the inputs, a label and a weight
}

func newLattice(t testing.TB, seed uint64) lattice {
	m, rng := randomClassifier(t, seed), rand.New(rand.NewPCG(seed, 7))
	description := m.Description()
	description.Samples = nil
	for i := range description.Features {
		description.Features[i] = uint.Feature{Min: -4, Max: 4, Whole: true}
	}
	l := lattice{m: must(m.Describe(description))(t), class: map[[3]float64]int{}}
	for k := range 9 * 9 * 9 {
		x := [3]float64{float64(k%9 - 4), float64(k/9%9 - 4), float64(k/81 - 4)}
		y := must(l.m.Eval(x[:]))(t)
		l.class[x] = slices.Index(y, slices.Max(y))
	}
	for range 40 {
		x := [3]float64{float64(rng.IntN(9) - 4), float64(rng.IntN(9) - 4), float64(rng.IntN(9) - 4)}
		l.rows = append(l.rows, append(x[:], float64((l.class[x]+rng.IntN(6)/5)%3), float64(1+rng.IntN(4))))
	}
	l.d = must(uint.NewData(nil, l.rows, uint.Label("3"), uint.Weight("4")))(t)
	return l
}

// nearest returns the least epsilon at which the given features of a row reach a bad input, or +Inf.
func (l lattice) nearest(row []float64, features []int, bad func(x [3]float64) bool) float64 {
	least := math.Inf(1)
	for x := range l.class {
		distance := 0.0
		for i := range x {
			if distance = max(distance, math.Abs(x[i]-row[i])/8); x[i] != row[i] && !slices.Contains(features, i) {
				distance = math.Inf(1)
			}
		}
		if bad(x) {
			least = min(least, distance)
		}
	}
	return least
}

// share is that of the weight of the rows that count, among those that are given.
func (l lattice) share(given, counts func(row []float64) bool) float64 {
	var part, whole float64
	for _, row := range l.rows {
		if given(row) {
			if whole += row[4]; counts(row) {
				part += row[4]
			}
		}
	}
	return part / whole
}

func everyRow([]float64) bool { return true }

func narrowly(got uint.Bracket, want float64) bool {
	return got.Lower <= want && want <= got.Upper && got.Upper-got.Lower < 1e-12
}

func TestSharesOfRowsAgreeWithBruteForce(t *testing.T) {
	epsilons, fragile := []float64{0, 0.1, 0.125, 0.3, 0.5, 1}, 0
	for seed := range uint64(12) {
		l, moved := newLattice(t, seed), [][]int{{0, 1, 2}, {0, 2}}[seed%2]
		check := func(r *uint.ShareResult, given func([]float64) bool, bad func(row []float64, x [3]float64) bool) {
			t.Helper()
			nearest := func(row []float64) float64 {
				return l.nearest(row, moved, func(x [3]float64) bool { return bad(row, x) })
			}
			for _, at := range r.Curve {
				if want := l.share(given, func(row []float64) bool { return nearest(row) > at.Epsilon }); !narrowly(at.Share, want) {
					t.Errorf("seed %d: at %v the share is %v, but %v", seed, at.Epsilon, want, r)
				}
			}
			for _, row := range append(r.Failing, r.Fragile...) {
				if want := nearest(l.rows[row.Row]); want < row.Epsilon.Lower || want > row.Epsilon.Upper || !bad(l.rows[row.Row], [3]float64(row.Witness.Input)) {
					t.Errorf("seed %d: the least attack is %v, but got %v with %v", seed, want, row, row.Witness)
				}
			}
			if fragile += len(r.Fragile); len(r.Failing)+len(r.Fragile) != r.Curve[len(r.Curve)-1].Refuted {
				t.Errorf("seed %d: %d rows are listed, but %v", seed, len(r.Failing)+len(r.Fragile), r)
			}
		}
		features := uint.Features(names(moved...)...)
		check(must(uint.CertifiedAccuracy(l.m, l.d, epsilons, features))(t), everyRow, func(row []float64, x [3]float64) bool { return l.class[x] != int(row[3]) })
		check(must(uint.CertifiedRobustness(l.m, l.d, epsilons, features))(t), everyRow, func(row []float64, x [3]float64) bool { return l.class[x] != l.class[[3]float64(row)] })
		premise := func(x []float64) bool { return x[0]+x[1] > -2 && l.class[[3]float64(x)] != 2 || x[2] == 4 }
		rule := uint.Formula("x0 + x1 > -2 && argmax != 2 || x2 == 4", "argmax == 0")
		check(must(uint.Share(l.m, l.d, rule, epsilons, features))(t), premise, func(_ []float64, x [3]float64) bool { return premise(x[:]) && l.class[x] != 0 })
	}
	if fragile < 100 {
		t.Errorf("only %d rows were fragile", fragile)
	}
}

func TestGlobalImportanceAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(6) {
		l := newLattice(t, seed)
		r := must(uint.GlobalImportance(l.m, l.d))(t)
		changed := func(row []float64, features ...int) float64 {
			return l.nearest(row, features, func(x [3]float64) bool { return l.class[x] != l.class[[3]float64(row)] })
		}
		pins := 0.0
		for _, in := range r.Ranking {
			for k, row := range l.rows {
				if want, got := changed(row, in.Indices...), in.Attacks[k]; want < got.Lower || want > got.Upper || got.Lower < min(want, 1)-2e-4 {
					t.Errorf("seed %d: the attack on %s of row %d is %v, and not %v", seed, in.Name, k, want, got)
				}
			}
			within := func(epsilon float64) float64 {
				return l.share(everyRow, func(row []float64) bool { return changed(row, in.Indices...) <= epsilon })
			}
			// A feature that can alter the decision alone is in every anchor.
			if !narrowly(in.Attacked, within(1)) || in.Anchored.Upper < within(1) || within(in.Median.Upper) < 0.5 || within(min(in.Median.Lower, 2)-1e-9) >= 0.5 {
				t.Errorf("seed %d: %s can alter %v of the rows, but %v", seed, in.Name, within(1), r)
			}
			pins += in.Anchored.Lower
		}
		// Whichever anchors were found, they are the smallest. One of fewer than k pins leaves more than 3-k features free.
		want := 0.0
		for _, frees := range [][][]int{{{0, 1, 2}}, {{0, 1}, {0, 2}, {1, 2}}, {{0}, {1}, {2}}} {
			want += l.share(everyRow, func(row []float64) bool {
				return !slices.ContainsFunc(frees, func(free []int) bool { return math.IsInf(changed(row, free...), 1) })
			})
		}
		if math.Abs(pins-want) > 1e-9 || r.Reason != uint.Settled {
			t.Errorf("seed %d: an anchor has %v pins on average, but %v", seed, want, r)
		}
	}
}

func TestARegressorIsRightWithinItsTolerance(t *testing.T) {
	// The outputs are 1, 0 and 3.5, and load_1 moves them by twice its own change.
	d := must(uint.NewData([]string{"a", "load_1", "load_2", "out"}, [][]float64{{1, 0.5, 0, 1.125}, {0, 0, 0, 0}, {4, 0.25, 0, 3}}, uint.Label("out")))(t)
	r := must(uint.CertifiedAccuracy(ramp(t), d, []float64{0.06, 0.07, 0.7}, uint.Features("load")))(t)
	if got := []int{r.Curve[0].Proved, r.Curve[1].Proved, r.Curve[2].Proved, r.Curve[2].Refuted}; !slices.Equal(got, []int{2, 1, 0, 3}) {
		t.Errorf("got %v", r)
	}
}

func TestRowsPastTheObservedRangesStillMeetAPremise(t *testing.T) {
	m, log := must(exportWithLog(t, "relu").WithRows(must(labelledLog(t).Where("queue_depth < 9"))(t)))(t), labelledLog(t)
	r := must(uint.Share(m, log, uint.Formula("queue_depth > 20", "argmax == 1"), []float64{0}))(t)
	if want := must(log.Where("queue_depth > 20"))(t).Len(); r.Matching != want || want == 0 {
		t.Errorf("%d rows match, but %v", want, r)
	}
	if r := must(uint.Share(m, log, uint.Formula("queue_depth > 1000", "argmax == 1"), []float64{0}))(t); !strings.HasPrefix(r.String(), "vacuous") {
		t.Errorf("got %v", r)
	}
}

func TestSharesAreBracketsAtTheTimeLimit(t *testing.T) {
	m, log, epsilons := exportWithLog(t, "xgboost"), labelledLog(t), []float64{0, 0.02}
	whole := must(uint.CertifiedAccuracy(m, log, epsilons))(t)
	for _, limit := range []time.Duration{time.Nanosecond, 10 * time.Millisecond} {
		r := must(uint.CertifiedAccuracy(m, log, epsilons, uint.TimeLimit(limit)))(t)
		for k, at := range r.Curve {
			if at.Proved > whole.Curve[k].Proved || at.Refuted > whole.Curve[k].Refuted || at.Undecided > 0 && r.Reason != uint.TimedOut || limit == 1 && at.Undecided != 200 {
				t.Errorf("after %v: %v", limit, r)
			}
		}
	}
}

func TestNoTimeGivesAnEmptyShareAndEnvelope(t *testing.T) {
	m, log, rule := exportWithLog(t, "relu"), labelledLog(t), uint.Formula("queue_depth > 20", "argmax == 1")
	if r := must(uint.Share(m, log, rule, []float64{0}, uint.TimeLimit(1)))(t); r.Reason != uint.TimedOut || r.Curve[0].Share != (uint.Bracket{Upper: 1}) {
		t.Errorf("got %v", r)
	}
	if r := must(uint.Envelope(m, log, rule, uint.TimeLimit(1)))(t); r.Reason != uint.TimedOut || r.Contains(m.Samples[0]) || !strings.Contains(r.String(), "not finished") {
		t.Errorf("got %v", r)
	}
}

func TestAProbabilitySaysWhatItIsAbout(t *testing.T) {
	m, rule := exportWithLog(t, "relu"), uint.Formula("queue_depth >= 12", "argmax == 1")
	r, rows := must(uint.Probability(m, rule, uint.Precision(0.3)))(t), must(uint.Share(m, labelledLog(t), rule, []float64{0}))(t)
	if text := r.String(); r.OnRows != rows.Curve[0].Share || r.Matching != rows.Matching || !strings.Contains(text, "not from data") || !strings.Contains(text, "matching rows") {
		t.Errorf("got %v\nbeside %v", r, rows)
	}
	if w := r.Map.Counterexample; w == nil || w.Decision != "y0" || !slices.Equal(w.Input, rows.Failing[0].Witness.Input) {
		t.Errorf("the slice passes through %v", w)
	}
	// This rule fails only far from the middle of the feature that is not mapped.
	r = must(uint.Probability(ramp(t), uint.Formula("a <= 1", "out < 1.9"), uint.Features("a", "load_2")))(t)
	if w := r.Map.Counterexample; w == nil || w.Output[0] < 1.9 || r.Map.Count(uint.Unsafe) == 0 {
		t.Errorf("the slice passes through %v, and has %d unsafe points", w, r.Map.Count(uint.Unsafe))
	}
}

// BenchmarkCertifiedAccuracy certifies noisy copies of the log's rows at ten values of epsilon.
func BenchmarkCertifiedAccuracy(b *testing.B) {
	m, rng := exportWithLog(b, "relu"), rand.New(rand.NewPCG(1, 2))
	labels, epsilons := must(labelledLog(b).Column("slow"))(b), []float64{0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2}
	for _, n := range []int{10_000, 100_000} {
		rows := make([][]float64, n)
		for k := range rows {
			rows[k] = append(m.Sample(k%len(labels)), labels[k%len(labels)])
			for i := range 4 {
				rows[k][i] *= 1 + 0.1*rng.NormFloat64()
			}
		}
		d := must(uint.NewData(nil, rows, uint.Label("-1")))(b)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				r := must(uint.CertifiedAccuracy(m, d, epsilons, uint.TimeLimit(0)))(b)
				b.ReportMetric(float64(slices.MaxFunc(r.Curve, func(a, b uint.RowsShare) int { return a.Undecided - b.Undecided }).Undecided), "undecided")
			}
		})
	}
}
