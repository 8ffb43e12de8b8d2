package models

import (
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/models/internal/scheduler"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

// The functions here put numbers to the words of NN4SysBench's Figure 2, for each task.

func auroraClaims(m *uint.Model, _ system.System) ([]Claim, error) {
	link := func(inflation, latency, send uint.Interval) uint.Condition {
		return uint.And(within("latency_inflation", inflation), within("latency_ratio", latency), within("send_ratio", send))
	}
	steady, short, delivered := uint.Interval{Min: -0.01, Max: 0.01}, uint.Interval{Min: 1, Max: 1.01}, uint.Interval{Min: 1, Max: 1}
	lossy := uint.Interval{Min: 2, Max: 4}
	bad := link(uint.Interval{Min: 0.5, Max: 1.1}, uint.Interval{Min: 5, Max: 11}, lossy)
	faster, slower := uint.Where("rate > 0"), uint.Where("rate < 0")
	recovery, err := AuroraStep(m, steady, short, delivered)
	return []Claim{
		{Name: "reach-good", Words: "on a good link the sender speeds up", Property: uint.Implies(link(steady, short, delivered), faster)},
		{Name: "reach-bad", Words: "on a bad link the sender slows down", Property: uint.Implies(bad, slower)},
		{Name: "reach-loss", Words: "under heavy loss at low latency the sender slows down", Property: uint.Implies(link(steady, short, lossy), slower)},
		{Name: "mono-latency", Words: "after a good link, a lower latency in the last step never lowers the rate", Property: uint.Monotone{
			Lower:  "latency_ratio_10",
			Within: uint.And(link(steady, uint.Interval{Min: 1, Max: 1.1}, delivered), within("latency_ratio[:-1]", short)),
		}},
		{Name: "temp-recovery", Words: "when a bad link turns good the sender speeds up within 12 steps", Property: uint.Eventually(bad, recovery, faster, 12)},
	}, err
}

func within(name string, i uint.Interval) uint.Condition { return uint.Between(name, i.Min, i.Max) }

func pensieveClaims(_ *uint.Model, s system.System) ([]Claim, error) {
	good := uint.And(uint.Between("throughput", 0.5, 1), uint.Between("download_time", 0.1, 0.5), uint.Between("buffer", 1.5, 3))
	bad := uint.And(uint.Between("throughput", 0, 0.1), uint.Between("download_time", 0.4, 1.2), uint.Between("buffer", 0.4, 1))
	return []Claim{
		{Name: "reach-good", Words: "at 4 Mbit/s or more and with 15 s buffered, the player does not pick the worst bitrate", Property: uint.Implies(good, uint.Where("argmax != 0"))},
		{Name: "reach-bad", Words: "at 0.8 Mbit/s or less and with 10 s buffered at most, it does not pick the best", Property: uint.Implies(bad, uint.Where("argmax != 5"))},
		{Name: "mono-throughput", Words: "in the first sample, a better last throughput never lowers the bitrate", Property: uint.Monotone{
			Raise: "x_throughput_7", Within: freeing(s.Describe().Samples[0], "x_throughput_7"),
		}},
	}, nil
}

// freeing is the condition that the input is x, but for one feature, which is anywhere from 0 to 1.
func freeing(x []float64, feature string) uint.Condition {
	return uint.And(uint.Near(x, 1, feature), uint.Between(feature, 0, 1))
}

func indexClaims(_ *uint.Model, s system.System) ([]Claim, error) {
	keys := s.Examples()
	entries, err := uint.IndexEntries(keys.X, keys.Y, s.Describe().Tolerance)
	return []Claim{
		{Name: "reach-error", Words: "from the key before each key to the one after, the prediction is within 200 positions", Property: uint.Entries(entries)},
	}, err
}

func bloomClaims(_ *uint.Model, s system.System) ([]Claim, error) {
	var keys []uint.Entry
	places := s.Examples()
	for i, x := range places.X {
		if places.Y[i][0] == 1 {
			keys = append(keys, uint.Entry{Lo: x, Hi: x, Range: uint.Interval{Min: 0.5, Max: math.Inf(1)}})
		}
	}
	return []Claim{
		{"prob-positives", "at most 15% of the square is called a member", uint.Formula("true", "member < 0.5"), 0.85},
		{"prob-negatives", "at most 5% of the keys are turned away", uint.Entries(keys), 0.95},
	}, nil
}

func cardinalityClaims(_ *uint.Model, s system.System) ([]Claim, error) {
	d, pairs := s.Describe(), s.Examples()
	var entries []uint.Entry
	for i := 0; i < len(d.Samples); i += 2 {
		box := query.PointBox(pairs.X[i]).Including(pairs.X[i+1])
		counts := uint.Interval{Min: pairs.Y[i][0] - d.Tolerance, Max: pairs.Y[i+1][0] + d.Tolerance}
		entries = append(entries, uint.Entry{Lo: box.Lo, Hi: box.Hi, Range: counts})
	}
	const constant = "predicate1_constant"
	wider := uint.Monotone{Within: freeing(d.Samples[0], constant)}
	at := slices.IndexFunc(d.Features, func(f uint.Feature) bool { return f.Name == constant })
	if d.Samples[1][at] > d.Samples[0][at] {
		wider.Raise = constant
	} else {
		wider.Lower = constant
	}
	return []Claim{
		{Name: "reach-count", Words: "between each pair of sample queries, the estimate is within a factor of 2 of their true counts", Property: uint.Entries(entries)},
		{Name: "mono-range", Words: "in the first sample, a predicate that accepts more values never lowers the estimate", Property: wider},
	}, nil
}

func schedulerClaims(m *uint.Model, s system.System) ([]Claim, error) {
	x := s.Describe().Samples[0]
	scores, err := m.Eval(x)
	if err != nil {
		return nil, err
	}
	notPicked := func(stages []int, times float64) uint.Property {
		statement := fmt.Sprintf("no stage of %v is picked in the first sample when their work and tasks grow up to %v times", stages, times)
		return uint.PropertyOfQuery(statement, scheduler.Picks(x, stages, times), false)
	}
	return []Claim{
		{Name: "reach-order", Words: "in the first sample, a stage is not picked before its parent, though it claims 20 times its work", Property: notPicked([]int{scheduler.Blocked(x)}, 20)},
		{Name: "reach-greed", Words: "there, a job that is passed over is not picked by claiming up to 10 times its work", Property: notPicked(scheduler.Rival(x, system.Argmax(scores)), 10)},
	}, nil
}
