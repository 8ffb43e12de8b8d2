//go:build jupyter

package kernel

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

// The reference has no answers on monotonicity or on loops. Here they come from running the networks, along a line or step by step.

func verdict(holds bool) string { return map[bool]string{true: "holds", false: "violated"}[holds] }

func argmax(y []float64) float64 { return float64(slices.Index(y, slices.Max(y))) }

func only(y []float64) float64 { return y[0] }

// neverFalls sweeps one feature of x from one value to another. It allows for float32's rounding of an output near 1.
func neverFalls(m *uint.Model, x []float64, feature string, from, to float64, watched func(y []float64) float64) bool {
	const points = 300
	x, i := slices.Clone(x), uint.Must(m.Select(feature))[0]
	highest := -1e300
	for k := range points + 1 {
		x[i] = from + (to-from)*float64(k)/points
		y := watched(uint.Must(m.Eval(x)))
		if highest = max(highest, y); y < highest-1e-6 {
			return false
		}
	}
	return true
}

// badLink is the upper corner of the second half of the first published dual of Pensieve.
func badLink(t *testing.T) (x []float64) {
	suite := datasets.Suite()
	m, spec, err := suite[slices.IndexFunc(suite, func(b datasets.Benchmark) bool { return b.Name == "AdaptBitrate_small_dual_spec3" })].Cases[0].Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, side := range uint.Must(uint.Verify(m, spec, uint.NoMargin())).Region[48:] {
		x = append(x, side.Max)
	}
	return x
}

func sweepYears(operator string, from, to float64) string {
	m := uint.Must(datasets.Model("mscn_128d"))
	query := make([]float64, len(m.Features))
	for _, i := range uint.Must(m.Select("table1_title+table1_used+join1_none+join1_used+predicate1_t_production_year+predicate1_used", "predicate1_"+operator)) {
		query[i] = 1
	}
	return verdict(neverFalls(m, query, "predicate1_constant", from, to, only))
}

// sweepDownloads looks among random states for one in which a faster download lowers the bitrate.
func sweepDownloads() string {
	m, random := uint.Must(models.Load("uint/pensieve")), rand.New(rand.NewPCG(1, 1))
	last := m.Features[uint.Must(m.Select("download_time_7"))[0]]
	for range 200 {
		x := make([]float64, len(m.Features))
		for i, f := range m.Features {
			if x[i] = f.Min + (f.Max-f.Min)*random.Float64(); f.Values != nil {
				x[i] = f.Values[random.IntN(len(f.Values))]
			}
		}
		if !neverFalls(m, x, last.Name, last.Max, last.Min, argmax) {
			return "violated"
		}
	}
	return "holds"
}

func TestDualNotebooksMonotonicityAgreesWithSweeps(t *testing.T) {
	both := pages(t, "04-dual.ipynb")
	link, fair := badLink(t), slices.Repeat([]float64{1}, 30)
	for _, p := range both {
		// A published Aurora is tanh of an affine function, so one line tells of the whole region.
		for _, row := range p.sheet(t, "Aurora: a lower reading never lowers the rate", 3) {
			m := publishedModel(row["network"])
			for _, signal := range []string{"latency_gradient", "latency_ratio", "send_ratio"} {
				reads(t, row, signal, verdict(neverFalls(m, fair, signal+"[-1]", 1, 0, only)))
			}
		}
		for _, row := range p.sheet(t, "Pensieve: more never lowers the bitrate", 3) {
			m := publishedModel(row["network"])
			reads(t, row, "throughput", verdict(neverFalls(m, link, "throughput_8", 0, 1.5, argmax)), "buffer", verdict(neverFalls(m, link, "buffer_8", 0.4, 6, argmax)))
		}
		contains(t, p.text, sweepDownloads()+": lowering download_time[-1]",
			sweepYears("less", 0, 1)+": raising predicate1_constant", sweepYears("greater", 1, 0)+": lowering predicate1_constant")
		p.says(t, "unknown violated holds violated") // as the prose has it
	}
}

func publishedModel(name string) *uint.Model {
	return uint.Must(datasets.Model(name[strings.LastIndex(name, "/")+1:]))
}

// A loop is a model in a system that is written out here, apart from the steps of package models.
type loop struct {
	m     *uint.Model
	start []uint.Interval
	picks []uint.Interval // by the environment, before each later step
	next  func(x, y, picked []float64) []float64
}

// stepsUntil runs the loop, and returns the first step whose output meets the goal, or one more than steps.
// Each share places one value in its interval: the start's, and then the picks of each step in turn.
func (l loop) stepsUntil(goal func(y []float64) float64, steps int, shares []float64) (step int, nearest float64) {
	place := func(intervals []uint.Interval) (values []float64) {
		for _, i := range intervals {
			values, shares = append(values, i.Min+(i.Max-i.Min)*shares[0]), shares[1:]
		}
		return values
	}
	x := place(l.start)
	for step = 1; step <= steps; step++ {
		y := uint.Must(l.m.Eval(x))
		if nearest = goal(y); nearest > 0 {
			break
		}
		x = l.next(x, y, place(l.picks))
	}
	return step, nearest
}

// extremes returns the fewest and the most steps that any run was seen to take until the goal is positive.
// It starts from random runs, and pushes one value at a time to an end of its interval while that makes a run slower, or faster.
func (l loop) extremes(goal func(y []float64) float64, steps, starts int) (fewest, most int) {
	random := rand.New(rand.NewPCG(1, 1))
	fewest = steps + 1
	for start := range starts {
		shares := make([]float64, len(l.start)+steps*len(l.picks))
		for i := range shares {
			shares[i] = random.Float64()
		}
		slowness := func() float64 {
			step, nearest := l.stepsUntil(goal, steps, shares)
			fewest, most = min(fewest, step), max(most, step)
			return float64(1-start%2*2) * (1e3*float64(step) - nearest)
		}
		for best, k := slowness(), 0; k < 4*len(shares); k++ {
			i := k / 2 % len(shares)
			before := shares[i]
			if shares[i] = float64(k % 2); shares[i] == before {
				continue
			}
			if now := slowness(); now > best {
				best = now
			} else {
				shares[i] = before
			}
		}
	}
	return fewest, most
}

func shift(x []float64, positions []int, newest float64) {
	for k, i := range positions[:len(positions)-1] {
		x[i] = x[positions[k+1]]
	}
	x[positions[len(positions)-1]] = newest
}

func clip(f uint.Feature, v float64) float64 { return min(max(v, f.Min), f.Max) }

func near(m *uint.Model, epsilon float64) (box []uint.Interval) {
	for i, f := range m.Features {
		v, reach := m.Samples[0][i], epsilon*(f.Max-f.Min)
		if f.Values != nil {
			reach = 0 // no other legal value is so near
		}
		box = append(box, uint.Interval{Min: min(v, clip(f, v-reach)), Max: max(v, clip(f, v+reach))})
	}
	return box
}

// onGoodLink starts each of Aurora's three signals in its interval, or else near the first sample.
func onGoodLink(m *uint.Model, first string, start ...uint.Interval) loop {
	l := loop{m: m, start: make([]uint.Interval, len(m.Features)), picks: []uint.Interval{{Min: -0.01, Max: 0.01}, {Min: 1, Max: 1.01}}}
	var signals [][]int
	for _, name := range []string{first, "latency_ratio", "send_ratio"} {
		signals = append(signals, uint.Must(m.Select(name)))
	}
	if start == nil {
		l.start = near(m, 0.01)
	}
	for k, interval := range start {
		for _, i := range signals[k] {
			l.start[i] = interval
		}
	}
	l.next = func(x, y, picked []float64) []float64 {
		for k, newest := range append(picked, 1+0.025*y[0]) {
			shift(x, signals[k], clip(m.Features[signals[k][0]], newest))
		}
		return x
	}
	return l
}

func streaming(m *uint.Model, throughput uint.Interval) loop {
	const bitrate, buffer, sizes, remaining = 0, 1, 18, 24
	throughputs, times := uint.Must(m.Select("throughput")), uint.Must(m.Select("download_time"))
	return loop{m, near(m, 0.001), []uint.Interval{throughput}, func(x, y, picked []float64) []float64 {
		chosen := int(argmax(y))
		took := clip(m.Features[times[7]], x[sizes+chosen]/picked[0]/10)
		x[bitrate] = []float64{300, 750, 1200, 1850, 2850, 4300}[chosen] / 4300
		x[buffer] = clip(m.Features[buffer], max(x[buffer]-took, 0)+0.4)
		x[remaining] = max(x[remaining]-1.0/48, 0)
		shift(x, throughputs, picked[0])
		shift(x, times, took)
		return x
	}}
}

// lengthsOfRuns counts the steps in each table of a run.
func lengthsOfRuns(text string) (lengths []int) {
	for _, table := range regexp.MustCompile(`(?m)(^ *\d+ .* met .*\n)+`).FindAllString(text, -1) {
		lengths = append(lengths, strings.Count(table, "\n"))
	}
	return lengths
}

func TestChainNotebooksLoopsAgreeWithSimulation(t *testing.T) {
	const steps = 15
	both := pages(t, "05-chain.ipynb")
	aurora, pensieve := uint.Must(models.Aurora()), uint.Must(models.Load("uint/pensieve"))
	between := func(lo, hi float64) uint.Interval { return uint.Interval{Min: lo, Max: hi} }
	lead := func(from, to int) func(y []float64) float64 {
		return func(y []float64) float64 { return slices.Max(y[from:to]) - slices.Max(slices.Concat(y[:from], y[to:])) }
	}
	_, recovers := onGoodLink(aurora, "latency_inflation").extremes(only, steps, 4)
	slowsDown, _ := onGoodLink(aurora, "latency_inflation", between(-0.01, 0.01), between(1, 1.01), between(1, 1.05)).
		extremes(func(y []float64) float64 { return -y[0] }, 40, 2)
	_, reachesTop := streaming(pensieve, between(0.5, 0.51)).extremes(lead(4, 6), steps, 2)
	falls, _ := streaming(pensieve, between(0.07, 0.08)).extremes(lead(0, 1), 8, 2)
	for _, p := range both {
		for _, row := range p.sheet(t, "From a bad link, the sender eventually speeds up", 3) {
			l := onGoodLink(publishedModel(row["network"]), "latency_gradient", between(0.5, 1.1), between(5, 11), between(2, 4))
			_, slowest := l.extremes(only, steps, 4)
			if reads(t, row, "verdict", verdict(slowest <= steps)); slowest <= steps {
				reads(t, row, "within steps", strconv.Itoa(slowest), "some run needs them all", "true")
			}
		}
		p.says(t, strings.Join([]string{verdict(recovers <= steps), verdict(slowsDown > 40), verdict(reachesTop <= steps), verdict(falls > 8)}, " "))
		if shown, want := lengthsOfRuns(p.text), []int{recovers, reachesTop, falls}; !slices.Equal(shown, want) {
			t.Errorf("the cards show runs of %v steps, and the simulation has %v", shown, want)
		}
	}
}
