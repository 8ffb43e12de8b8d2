package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/samples"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/uint"
)

// A published Pensieve state is six rows of eight steps. Row 3 has the download times.
const (
	pensieveSteps  = 8
	pensieveInputs = 6 * pensieveSteps
	bitrates       = 6
)

func pensieveTemplates() []template {
	var list []template
	for i, statement := range []string{
		"on a good link the player does not pick the worst bitrate",
		"on a bad link the player does not pick the best bitrate",
		"the player picks a better bitrate on a good link than on a bad one",
	} {
		list = append(list, template{
			Template: Template{fmt.Sprint("pensieve-", i+1), statement},
			networks: threeSizes("pensieve", "simple"),
			skip:     3 + i,
			pool:     func(j *job) (pool, error) { return pensievePool(j, i+1) },
		})
	}
	list[2].networks = threeSizes("pensieve", "parallel")
	list[2].wrap = qualityDual
	return list
}

// pensievePool lets each download be up to half a second faster.
func pensievePool(j *job, spec int) (pool, error) {
	states, times, err := pensieveStates(j, spec)
	return pool{len(states), func(i int) entry {
		x := states[i]
		b := entryAt(x, atMost(len(x), 0))
		if spec < 3 {
			b.bad[0] = logic.Leads(len(x), bitrates, (spec-1)*(bitrates-1))
		}
		for _, t := range times {
			b.Lo[t] = min(x[t], max(0, x[t]-0.05))
			if second := t + len(x)/2; spec == 3 {
				b.Lo[second] = min(x[second], max(0, x[second]-0.05))
			}
		}
		return b
	}}, err
}

// pensieveStates returns the states of a spec, and where one state has its download times.
func pensieveStates(j *job, spec int) (states [][]float64, times []int, err error) {
	times = slice.Span(3*pensieveSteps, pensieveSteps)
	if j.Model == nil {
		columns := pensieveInputs * max(1, spec-1)
		states, err = readPool(j, fmt.Sprintf("pensieve_fixedInput_%d.npy", spec), columns)
		return states, times, err
	}
	throughputs, namedTimes := history(j.Model, "throughput"), history(j.Model, "download_time")
	switch {
	case len(throughputs) > 0 && len(namedTimes) > 0:
		times = namedTimes
	case len(j.Model.Features) == pensieveInputs:
		throughputs = slice.Span(2*pensieveSteps, pensieveSteps)
	default:
		return nil, nil, errors.New("it needs a model with the groups of features throughput and download_time, or with the 48 published inputs")
	}
	if err := j.fits(len(j.Model.Features), bitrates); err != nil {
		return nil, nil, err
	}
	good, bad := bestAndWorst(j.Inputs, throughputs)
	if spec < 3 {
		return [][][]float64{good, bad}[spec-1], times, nil
	}
	for i := range good {
		states = append(states, slices.Concat(good[i], bad[i]))
	}
	return states, times, nil
}

// bestAndWorst returns the quarters of the inputs with the most and the least throughput.
func bestAndWorst(inputs [][]float64, places []int) (best, worst [][]float64) {
	throughput := func(x []float64) (sum float64) {
		for _, at := range places {
			sum += x[at]
		}
		return sum
	}
	states := slices.Clone(inputs)
	slices.SortStableFunc(states, func(a, b []float64) int { return cmp.Compare(throughput(a), throughput(b)) })
	quarter := len(states) / 4
	return states[len(states)-quarter:], states[:quarter]
}

// qualityDual compares two states by the published dual's score: qualities
// weighted by the cubes of the positive logits. The logits are centred first, so
// that some are positive whatever offset training left them with.
func qualityDual(m *uint.Model) (*uint.Model, error) {
	b := graph.NewBuilder(len(m.Features))
	logits := b.Inline(uint.GraphOf(m), b.Input())
	centring := slices.Repeat([]float64{-1}, bitrates*bitrates)
	for i := range bitrates {
		centring[i*bitrates+i] = bitrates - 1
	}
	centred := b.MatMul(logits, b.Const(centring...), graph.Dims{Batch: 1, M: 1, K: bitrates, N: bitrates})
	weights := b.Apply(graph.Func{Kind: graph.Pow, Param: 3}, b.Apply(graph.Func{}, centred))
	shares := b.Binary(graph.Div, weights, b.Sum(weights, bitrates))
	quality := b.MatMul(shares, b.Const(10, 20, 40, 80, 160, 320), graph.Dims{Batch: 1, M: 1, K: bitrates, N: 1})
	scored, err := derive(m, "the mean quality", b, quality, uint.Description{Features: m.Features, Outputs: []uint.Output{{Name: "quality"}}})
	if err != nil {
		return nil, err
	}
	return uint.Dual(scored)
}

// readPool reads the rows of one of the authors' .npy pools.
func readPool(j *job, name string, columns int) ([][]float64, error) {
	path, err := fetchNamed(j.Context, name)
	if err != nil {
		return nil, err
	}
	table, err := samples.Read(path, make(samples.Columns, columns))
	return table.Rows, err
}

func pensieveDescription() uint.Description {
	d := uint.Description{Features: slices.Concat(
		series("last_bitrate", "4300 kbit/s", pensieveSteps), series("buffer", "10 s", pensieveSteps),
		series("throughput", "MB/s", pensieveSteps), series("download_time", "10 s", pensieveSteps),
		series("next_size", "MB", pensieveSteps), series("remaining_chunks", "48 chunks", pensieveSteps))}
	for _, rate := range []int{300, 750, 1200, 1850, 2850, 4300} {
		d.Outputs = append(d.Outputs, uint.Output{Name: fmt.Sprint("kbps_", rate)})
	}
	return d
}
