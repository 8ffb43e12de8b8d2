package uint_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/uint"
)

var questions = []func(*export){
	(*export).attacks, (*export).extremes, (*export).classes, (*export).sensitivity, (*export).anchors, (*export).counterfactual,
	(*export).shares, (*export).pairs, (*export).runs, (*export).tables, (*export).robust, (*export).rows,
}

var wantedAnswers = []string{
	"perturbation holds", "perturbation violated", "missing holds", "bound holds", "bound violated", "bound unknown", "class holds", "class violated",
	"monotone holds", "monotone violated", "two runs holds", "two runs violated", "always holds", "always violated", "eventually holds",
	"table holds", "table violated", "anchor", "counterfactual", "boundary", "probability", "worst error", "robust holds", "robust violated",
	"certified row", "fragile row", "envelope",
}

// answered reports whether a question was taken. Only an input whose own decision hangs on rounding may be refused.
func (e *export) answered(err error) bool {
	e.Helper()
	if err != nil && !regexp.MustCompile("nearly tie|less than the rounding|for some rounding").MatchString(err.Error()) {
		e.Error(err)
	} else if err != nil {
		e.seen["refused"]++
	}
	return err == nil
}

// verify checks a property whose counterexamples are the inputs of a box with a bad output.
func (e *export) verify(kind string, p uint.Property, b box, bad func(way int, o output) bool, worst ...*uint.Point) {
	e.Helper()
	r, err := uint.Verify(e.m, p, soon)
	if !e.answered(err) {
		return
	}
	switch e.seen[kind+" "+r.Verdict.String()]++; r.Verdict {
	case uint.Violated:
		e.replays(r, r.Witness, b, bad)
	case uint.Holds, uint.Vacuous:
		e.refute(r, e.samples(b, worst...), func(way int, _ []float64, o output) bool { return bad(way, o) || r.Verdict == uint.Vacuous })
	case uint.Unknown:
	}
}

func (e *export) keeps(answer any, b box, worst ...*uint.Point) {
	e.Helper()
	e.refute(answer, e.samples(b, worst...), func(way int, _ []float64, o output) bool { return e.changed(way, o) })
}

// plain returns a feature that is in no one-hot set.
func (e *export) plain() int {
	for {
		if i := e.IntN(len(e.Features)); !e.Features[i].OneHot {
			return i
		}
	}
}

func (e *export) attacks() {
	r, err := uint.Importance(e.m, e.x, soon)
	radius, radiusErr := uint.Radius(e.m, e.x, soon)
	if !e.answered(err) || !e.answered(radiusErr) {
		return
	}
	for _, a := range append(r.Ranking, r.Together, radius.Attack) {
		if e.keeps(r, e.near(min(a.Epsilon.Lower, 64)*(1-1e-9), a.Indices...), a.Witness); a.Witness != nil {
			e.replays(r, a.Witness, e.near(a.Epsilon.Upper*(1+1e-15), a.Indices...), e.changed)
		}
	}
	edge := min(radius.Epsilon.Upper, 1)
	for _, epsilon := range []float64{edge / 2, (min(radius.Epsilon.Lower, edge) + edge) / 2, 1.5 * edge} {
		e.verify("perturbation", uint.Perturbation(e.x, epsilon), e.near(epsilon, e.all()...), e.changed, radius.Witness)
	}
	i := e.plain()
	e.verify("missing", uint.Missing(e.x, names(i)...), e.freeing(i), e.changed)
}

// aRegion returns a condition, and its box. It may reach past ranges that are only observed.
func (e *export) aRegion() (uint.Condition, box) {
	switch i, epsilon := e.plain(), []float64{1e-4, 0.02, 0.3}[e.IntN(3)]; e.IntN(3) {
	case 0:
		return uint.And(), e.ranges()
	case 1:
		b, f := e.ranges(), e.Features[i]
		b[i] = e.near(2, i)[i]
		return uint.Where(fmt.Sprintf("x%d >= %v && x%[1]d <= %[3]v", i, e.x[i]-2*(f.Hi-f.Lo), e.x[i]+2*(f.Hi-f.Lo))), b
	default:
		return uint.Near(e.x, epsilon), e.near(epsilon, e.all()...)
	}
}

func (e *export) encloses(answer any, got uint.Extremes, b box, value func(way int, o output) float64) {
	e.Helper()
	e.refute(answer, e.samples(b, got.LeastAt, got.GreatestAt), func(way int, _ []float64, o output) bool {
		return value(way, o) < got.Least.Lower || value(way, o) > got.Greatest.Upper
	})
	if got.LeastAt != nil {
		e.replays(answer, got.LeastAt, b, func(way int, o output) bool { return value(way, o) <= got.Least.Upper })
	}
	if got.GreatestAt != nil {
		e.replays(answer, got.GreatestAt, b, func(way int, o output) bool { return value(way, o) >= got.Greatest.Lower })
	}
}

// extremes also asks for bounds that have little room or none.
func (e *export) extremes() {
	region, b := e.aRegion()
	r, err := uint.OutputRange(e.m, region, soon)
	if !e.answered(err) {
		return
	}
	for j, got := range r.Outputs {
		e.encloses(r, got, b, func(_ int, o output) float64 { return o.Y[j] })
	}
	j := e.IntN(len(r.Outputs))
	top := r.Outputs[j].Greatest
	for _, bound := range []float64{top.Lower - 0.01, (top.Lower + top.Upper) / 2, top.Upper + 1e-3, e.at[0].Y[j]} {
		if !math.IsInf(bound, 0) && !math.IsNaN(bound) {
			claim := uint.Where(fmt.Sprintf("y%d <= %v", j, bound))
			e.verify("bound", uint.Implies(region, claim), b, func(_ int, o output) bool { return o.Y[j] > bound }, r.Outputs[j].GreatestAt)
		}
	}
}

func (e *export) classes() {
	if e.banded() {
		return
	}
	region, b := e.aRegion()
	class := e.IntN(2)
	e.verify("class", uint.Implies(region, uint.Where(fmt.Sprint("argmax != ", class))), b, func(_ int, o output) bool { return o.Class == class })
	claim := fmt.Sprint("argmax == ", e.at[0].Class)
	if len(e.Classes) > 0 {
		claim = fmt.Sprintf("decision == %q", e.Classes[e.at[0].Class])
	}
	e.verify("class", uint.Implies(region, uint.Where(claim)), b, func(_ int, o output) bool { return o.Class != e.at[0].Class })
}

func (e *export) sensitivity() {
	r, err := uint.Sensitivity(e.m, e.x, 0.05, soon)
	if !e.answered(err) || strings.Contains(r.String(), "logit") || strings.Contains(r.String(), "the score") {
		return // the runtime does not give those out
	}
	for _, c := range append(r.Changes, r.Together) {
		e.encloses(r, c.Extremes, e.near(0.05, c.Indices...), func(way int, o output) float64 { return o.Y[r.Output] - e.at[way].Y[r.Output] })
	}
}

func (e *export) anchors() {
	r, err := uint.Anchor(e.m, e.x, soon)
	if !e.answered(err) {
		return
	}
	e.seen["anchor"]++
	free := e.all()
	for _, pin := range r.Pins {
		free = slices.DeleteFunc(free, func(i int) bool { return slices.Contains(pin.Indices, i) })
	}
	e.keeps(r, e.freeing(free...))
	for _, pin := range r.Pins {
		if pin.Witness != nil {
			e.replays(r, pin.Witness, e.freeing(slices.Concat(free, pin.Indices)...), e.changed)
		}
	}
	spans, err := uint.AnchorRanges(e.m, e.x, soon)
	if !e.answered(err) {
		return
	}
	b, blockers := e.ranges(), []*uint.Point{}
	for _, s := range spans.Spans {
		b[s.Feature], blockers = s.Interval, append(blockers, s.Below, s.Above)
	}
	e.keeps(spans, b, blockers...)
	for _, w := range slices.DeleteFunc(blockers, func(w *uint.Point) bool { return w == nil }) {
		e.replays(spans, w, e.ranges(), e.changed)
	}
}

func (e *export) counterfactual() {
	e.counterfactualBy(func(x []float64) (sum float64) {
		for i, f := range e.Features {
			sum += math.Abs(x[i]-e.x[i]) / (f.Hi - f.Lo)
		}
		return sum
	})
}

func (e *export) counterfactualBy(distance func(x []float64) float64) {
	r, err := uint.Counterfactual(e.m, e.x, uint.Not(uint.SameDecision(e.x)), soon)
	if !e.answered(err) {
		return
	}
	if r.Witness != nil {
		e.seen["counterfactual"]++
		e.replays(r, r.Witness, e.ranges(), func(way int, o output) bool {
			return e.changed(way, o) && distance(r.Witness.Input) <= r.Distance.Upper*(1+1e-12)
		})
	}
	e.refute(r, e.samples(e.ranges(), r.Witness), func(way int, x []float64, o output) bool {
		return e.changed(way, o) && distance(x) < r.Distance.Lower*(1-1e-12)
	})
}

// evenly returns inputs that are spread evenly over the legal values of some features.
func (e *export) evenly(count int, features ...int) (inputs [][]float64) {
	for k := range count {
		x := slices.Clone(e.x)
		for d, i := range features {
			f, share := e.Features[i], math.Mod((float64(k)+0.5)*[]float64{1 / float64(count), math.Phi}[d], 1)
			if x[i] = f.Lo + share*(f.Hi-f.Lo); f.Whole {
				x[i] = math.Floor(f.Lo + share*(f.Hi-f.Lo+1))
			} else if len(f.Values) > 0 {
				x[i] = f.Values[int(share*float64(len(f.Values)))]
			}
		}
		inputs = append(inputs, x)
	}
	return inputs
}

func (e *export) shares() {
	const count, samplingError = 610, 0.03
	features := slices.Compact([]int{e.plain(), e.plain()})
	inputs, kept := e.evenly(count, features...), [2]float64{}
	e.each(inputs, func(way int, _ []float64, o output) {
		kept[way] += map[bool]float64{false: 1.0 / count}[e.changed(way, o)]
	})
	check := func(kind string, answer any, share uint.Bracket) {
		if e.seen[kind]++; min(kept[0], kept[1]) < share.Lower-samplingError || max(kept[0], kept[1]) > share.Upper+samplingError {
			e.Errorf("%v of the samples keep the decision, but %v", kept, answer)
		}
	}
	if r, err := uint.Probability(e.m, uint.Missing(e.x, names(features...)...), soon); e.answered(err) {
		check("probability", r, r.Holds)
	}
	if r, err := uint.FilterRates(e.m, uint.SameDecision(e.x), nil, inputs, soon); e.answered(err) {
		accepted := r.FalsePositives.Share
		if min(kept[0], kept[1]) < accepted.Lower-1e-9 || max(kept[0], kept[1]) > accepted.Upper+1e-9 {
			e.Errorf("%v of the inputs keep the decision, but %v", kept, r)
		}
	}
	if len(features) == 1 {
		return
	}
	if r, err := uint.Boundary(e.m, e.x, names(features[0])[0], names(features[1])[0], soon); e.answered(err) {
		check("boundary", r, r.Share)
	}
}

// comparePairs checks a claim that the last output never falls by more than so much while a feature rises by up to a step.
func (e *export) comparePairs(kind string, p uint.Property, i int, b box, step, most float64) {
	r, err := uint.Verify(e.m, p, soon)
	if !e.answered(err) {
		return
	}
	e.seen[kind+" "+r.Verdict.String()]++
	if allowed := regexp.MustCompile(`rounding of at most (\S+)`).FindStringSubmatch(r.Statement); allowed != nil {
		most = must(strconv.ParseFloat(allowed[1], 64))(e)
	}
	var inputs [][]float64
	switch r.Verdict {
	case uint.Violated:
		if inputs = [][]float64{r.Reference.Input, r.Witness.Input}; !e.legal(inputs[0], b) || !e.legal(inputs[1], b) || inputs[1][i] < inputs[0][i] {
			e.Errorf("%v is no legal pair: %v", inputs, r)
		}
	case uint.Holds:
		for _, first := range e.samples(b) {
			second := slices.Clone(first)
			second[i] += step * math.Exp2(-float64(e.IntN(20)))
			if e.snap(second, b); e.legal(second, b) && second[i] >= first[i] && second[i]-first[i] <= step {
				inputs = append(inputs, first, second)
			}
		}
	case uint.Unknown, uint.Vacuous:
	}
	var values []float64
	e.each(inputs, func(_ int, _ []float64, o output) { values = append(values, o.Y[e.last()]) })
	for k := 0; k < len(values); k += 2 {
		if fall := values[k] - values[k+1]; fall > most != (r.Verdict == uint.Violated) {
			e.Errorf("onnxruntime falls by %v between %v, but %v", fall, inputs[k%len(inputs):][:2], r)
			return
		}
	}
}

// last returns the last output that is no label.
func (e *export) last() int { return len(e.at[0].Y) - 1 - map[bool]int{true: 1}[e.Head == "argmax"] }

func (e *export) pairs() {
	i, tolerance, y := e.plain(), []float64{0, 0, 0.05}[e.IntN(3)], fmt.Sprint("y", e.last())
	b, name, width := e.near(0.6, i), names(i)[0], e.Features[i].Hi-e.Features[i].Lo
	within := uint.Near(e.x, 0.6, name)
	e.comparePairs("monotone", uint.Monotone{Raise: name, Output: y, Tolerance: tolerance, Within: within}, i, b, 2*width, tolerance)
	e.comparePairs("two runs", uint.TwoRuns{
		Vary: name, Within: within, Then: fmt.Sprintf("first_%s - second_%[1]s <= 0.05", y),
		Given: fmt.Sprintf("second_%s >= first_%[1]s && second_%[1]s - first_%[1]s <= %v", name, width/4),
	}, i, b, width/4, 0.05)
}

// runs has the environment pick one feature anew at each step, so that every step is in one box.
func (e *export) runs() {
	i, j := e.plain(), e.last()
	step, level := uint.Step{Keep: names(slices.Delete(e.all(), i, i+1)...)}, e.at[0].Y[j]+[]float64{-0.3, 0.01, 1}[e.IntN(3)]
	from, below := uint.Near(e.x, 0), uint.Where(fmt.Sprintf("y%d < %v", j, level))
	above := func(_ int, o output) bool { return o.Y[j] >= level }
	e.verify("always", uint.Always(from, step, below, 3), e.freeing(i), above)
	r, err := uint.Verify(e.m, uint.Eventually(from, step, below, 2), soon)
	if !e.answered(err) {
		return
	}
	if e.seen["eventually "+r.Verdict.String()]++; r.Verdict == uint.Holds && (above(0, e.at[0]) || above(1, e.at[1])) {
		e.refute(r, e.samples(e.freeing(i)), func(way int, _ []float64, o output) bool { return above(way, e.at[way]) && above(way, o) })
	} else if r.Verdict == uint.Violated {
		for _, p := range r.Trace.Points {
			e.replays(r, &p, e.freeing(i), above)
		}
	}
}

// tables gives keys their positions in real arithmetic, and a bound near the runtime's worst error.
func (e *export) tables() {
	keys := e.samples(e.ranges())
	slices.SortFunc(keys, slices.Compare)
	var positions [][]float64
	e.each(keys, func(way int, _ []float64, o output) {
		if way == 0 {
			positions = append(positions, o.Y)
			o.Y[0] += 1e-4 * e.NormFloat64()
		}
	})
	bound := []float64{1e-4, 3e-4, 0.01}[e.IntN(3)]
	r := must(uint.Verify(e.m, uint.ErrorBound(keys, positions, bound), soon))(e)
	e.seen["table "+r.Verdict.String()]++
	k, worst := 0, [2]float64{}
	e.each(keys, func(way int, _ []float64, o output) {
		for j, position := range positions[k%len(keys)] {
			entry, fails := k%len(keys)*len(o.Y)+j, o.Y[j] < position-bound || o.Y[j] > position+bound
			if fails != slices.Contains(failing(r), entry) && !slices.Contains(r.Table.Undecided, entry) {
				e.Errorf("onnxruntime gives %v for entry %d, at the position %v, but %v", o.Y[j], entry, position, r)
			}
			worst[way] = max(worst[way], math.Abs(o.Y[j]-position))
		}
		k++
	})
	if len(e.x) == 1 && len(positions[0]) == 1 {
		got := must(uint.WorstError(e.m, keys, positions, soon))(e)
		if e.seen["worst error"]++; min(worst[0], worst[1]) < got.OnKeys.Error.Lower || max(worst[0], worst[1]) > got.OnKeys.Error.Upper {
			e.Errorf("onnxruntime's worst error is %v, but %v", worst, got)
		}
	}
}

// robust compares the claim and the greatest change with pairs that the runtime runs.
func (e *export) robust() {
	i, limit := e.plain(), []float64{0.003, 0.1}[e.IntN(2)]
	b, name, step := e.near(0.6, i), names(i)[0], (e.Features[i].Hi-e.Features[i].Lo)/16
	p := uint.Robust{Vary: name, Epsilon: 1.0 / 16, Output: fmt.Sprint("y", e.last()), Change: limit, Within: uint.Near(e.x, 0.6, name)}
	changes := func(inputs ...[]float64) (changes []float64) {
		var values []float64
		e.each(inputs, func(_ int, _ []float64, o output) { values = append(values, o.Y[e.last()]) })
		for pair := range slices.Chunk(values, 2) {
			changes = append(changes, math.Abs(pair[1]-pair[0]))
		}
		return changes
	}
	r, err := uint.Verify(e.m, p, soon)
	greatest, failure := uint.GreatestChange(e.m, p, soon)
	if !e.answered(err) || !e.answered(failure) {
		return
	}
	e.seen["robust "+r.Verdict.String()]++
	var inputs [][]float64
	for _, first := range e.samples(b) {
		second := slices.Clone(first)
		second[i] += step
		if e.snap(second, b); e.legal(second, b) && math.Abs(second[i]-first[i]) <= step {
			inputs = append(inputs, first, second)
		}
	}
	if seen := slices.Max(append(changes(inputs...), 0)); seen > greatest.Change.Upper || seen > limit && r.Verdict == uint.Holds {
		e.Errorf("onnxruntime changes by %v, but %v\nand %v", seen, r, greatest)
	}
	if r.Verdict == uint.Violated {
		if first, second := r.Reference.Input, r.Witness.Input; slices.Min(changes(first, second)) <= limit ||
			!e.legal(first, b) || !e.legal(second, b) || math.Abs(second[i]-first[i]) > step*(1+1e-15) {
			e.Errorf("the pair does not replay: %v", r)
		}
	}
	if greatest.First != nil && slices.Min(changes(greatest.First.Input, greatest.Second.Input)) < greatest.Change.Lower {
		e.Errorf("the worst pair does not replay: %v", greatest)
	}
}
