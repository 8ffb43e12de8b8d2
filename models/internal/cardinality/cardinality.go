// Package cardinality is a set-based estimator of a query's row count in the
// manner of MSCN (Kipf et al., 2019), with a generated database to count in.
package cardinality

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

// System returns the estimator.
func System() system.System {
	return system.System{
		Task:     "cardinality estimation: predicts how many rows a query with joins returns",
		Method:   "least squares on the logarithm of true counts",
		Baseline: "independent histograms", Trivial: "constant count",
		Hidden:   []int{32},
		Describe: describe, Train: learn, Measure: measure,
		Examples: func() train.Examples { return pairs(2000) },
	}
}

func describe() uint.Description {
	return uint.Description{
		Features:  features(),
		Outputs:   []uint.Output{{Name: "log_rows", Unit: "ln(rows) / 19.9477"}},
		Tolerance: encodeRows(2),
		Samples:   pairs(system.Samples / 2).X,
	}
}

// pairs returns queries two by two. The second of a pair differs only in the
// constant of its first predicate, an inequality, and accepts more values.
func pairs(n int) (examples train.Examples) {
	for rng := system.Shown.Rand(0); len(examples.X) < 2*n; {
		q, rows := data().draw(rng)
		if len(q.predicates) == 0 || q.predicates[0].operator == equal {
			continue
		}
		narrow, p := q.encode(), &q.predicates[0]
		size := columns[p.column].size
		p.constant += (equal - p.operator) * (1 + rng.IntN(size/8+1))
		if p.constant >= 0 && p.constant < size {
			examples.Add(narrow, encodeRows(rows))
			examples.Add(q.encode(), encodeRows(data().count(q)))
		}
	}
	return examples
}

// network passes each set's rows through layers of that set's own, and their
// three means through a last stack.
func network(r *system.Run) (*graph.Graph, error) {
	b, width := graph.NewBuilder(inputs), r.Hidden[len(r.Hidden)-1]
	var means []graph.ID
	for _, s := range []set{tableSet, predicateSet, joinSet} {
		var cells, flags []int32
		for row := range s.rows {
			for cell := range s.cells {
				cells = append(cells, int32(s.at(row, cell)))
			}
			flags = append(flags, int32(s.at(row, s.cells)))
		}
		used := b.Gather(flags, b.Input())
		rows := b.Apply(graph.Func{}, r.Stack(s.cells, width).Build(b, b.Gather(cells, b.Input()), graph.Func{}))
		total := b.MatMul(used, rows, graph.Dims{Batch: 1, M: 1, K: s.rows, N: width})
		means = append(means, b.Binary(graph.Div, total, b.Sum(used, s.rows)))
	}
	logit := r.Stack(3*width, 1).Build(b, b.Concat(means...), graph.Func{})
	return b.Finish(b.Apply(graph.Func{Kind: graph.Sigmoid}, logit))
}

func learn(r *system.Run) (*graph.Graph, error) {
	g, err := network(r)
	if err != nil {
		return nil, err
	}
	var examples train.Examples
	for n := r.Scaled(50_000); n > 0 && r.Context.Err() == nil; n-- {
		q, rows := data().draw(r.Rand)
		examples.Add(q.encode(), encodeRows(rows))
	}
	return r.Fit(g, examples, train.Plan{Loss: train.Squared, Steps: 40_000, Batch: 32, Rate: 0.003, Decay: 0.02})
}

// measure gives quantiles of the q-error: the factor between an estimate and the truth.
func measure(g *graph.Graph) []system.Score {
	const queries = 2000
	net, rng := train.Predictor(g), system.Testing.Rand(0)
	var truths, learned, baseline []float64
	for range queries {
		q, rows := data().draw(rng)
		truths = append(truths, rows)
		learned, baseline = append(learned, math.Exp(net(q.encode())[0]*logRowsAtMost)), append(baseline, data().independent(q))
	}
	trivial := slices.Repeat([]float64{slices.Sorted(slices.Values(truths))[queries/2]}, queries)
	for _, estimates := range [][]float64{learned, baseline, trivial} {
		for i, rows := range estimates {
			estimates[i] = max(rows/truths[i], truths[i]/rows)
		}
		slices.Sort(estimates)
	}
	score := func(measure string, rank int) system.Score {
		return system.Score{Measure: measure, Learned: learned[rank], Baseline: baseline[rank], Trivial: trivial[rank]}
	}
	return []system.Score{score("q-error, 95th percentile", queries*95/100), score("q-error, median", queries/2), score("q-error, worst", queries-1)}
}
