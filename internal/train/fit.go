package train

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Examples are inputs, each with the target that its loss reads.
type Examples struct{ X, Y [][]float64 }

// Add appends an example and keeps its slices.
func (e *Examples) Add(x []float64, y ...float64) {
	e.X, e.Y = append(e.X, x), append(e.Y, y)
}

// Plan is one run of Adam, whose rate warms up and then falls to zero along a cosine.
type Plan struct {
	Loss         Loss
	Steps, Batch int
	Rate         float64
	Decay        float64 // the share of each weight that is lost in a step, per unit of rate
	// Relative makes each weight's step a share of its size, so that a network
	// can be tuned whatever the units of its inputs and outputs.
	Relative bool
	// Stressed holds examples to oversample, such as counterexamples. If there are any, they fill a quarter of every batch.
	Stressed Examples
	Rand     *rand.Rand
	// Stored, if it has any, is what is trained, and its values change in place.
	Stored []Stored
	// Report, if set, is told the share of the steps that is done and the recent mean loss.
	Report func(done, loss float64)
}

// CheckNoTrees refuses a graph with decision trees, which have no gradient.
func CheckNoTrees(g *graph.Graph) error {
	if g.HasForest() {
		return errors.New("decision trees cannot be trained by gradient descent: fit them again with the library that made them")
	}
	return nil
}

// Fit returns a copy of g with its dense layers fitted to data, which must not be empty.
func Fit(ctx context.Context, g *graph.Graph, data Examples, plan Plan) (*graph.Graph, error) {
	ps := slice.Map(plan.Stored, Stored.parameter)
	if len(ps) == 0 {
		ps = parameters(g)
	}
	if err := CheckNoTrees(g); err != nil {
		return nil, err
	} else if len(ps) == 0 {
		return nil, errors.New("the network has no dense layer to train")
	}
	var chosen []graph.ID
	optimisers := make([]adam, len(ps))
	for i, p := range ps {
		chosen = append(chosen, p.nodes...)
		optimisers[i] = newAdam(p, plan.Relative)
	}
	t := newTape(withParameters(g, ps), plan.Batch, chosen)
	targets := make([][]float64, plan.Batch)
	every, recent := max(plan.Steps/20, 1), 0.0
	for step := 1; step <= plan.Steps; step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		plan.draw(data, t, targets)
		t.forward()
		recent += t.backward(plan.Loss, targets)
		if !decimal.Finite(recent) {
			return nil, errors.New("training diverged: the loss is not a finite number")
		}
		for i := range optimisers {
			optimisers[i].step(t, step, plan.rateAt(step), plan.Decay)
		}
		if plan.Report != nil && step%every == 0 {
			plan.Report(float64(step)/float64(plan.Steps), recent/float64(every*plan.Batch))
			recent = 0
		}
	}
	return t.g, nil
}

func (p *Plan) draw(data Examples, t *tape, targets [][]float64) {
	for i := range targets {
		from := data
		if i%4 == 0 && len(p.Stressed.X) > 0 {
			from = p.Stressed
		}
		pick := p.Rand.IntN(len(from.X))
		copy(t.row(t.values, 0, i), from.X[pick])
		targets[i] = from.Y[pick]
	}
}

func (p *Plan) rateAt(step int) float64 {
	done := float64(step) / float64(p.Steps+1)
	return p.Rate * min(done*25, 1) * (1 + math.Cos(math.Pi*done)) / 2
}

// adam keeps one parameter's running moments (Kingma and Ba, 2015).
type adam struct {
	*parameter
	grad, mean, square, unit []float64
}

func newAdam(p *parameter, relative bool) adam {
	n := len(p.values)
	a := adam{p, make([]float64, n), make([]float64, n), make([]float64, n), slices.Repeat([]float64{1}, n)}
	if relative {
		for k, v := range p.values {
			a.unit[k] = math.Abs(v)
		}
		// The floor lets a weight near zero move as well.
		floor := max(slices.Sorted(slices.Values(a.unit))[n/4], 1e-3)
		for k := range a.unit {
			a.unit[k] += floor
		}
	}
	return a
}

func (a *adam) step(t *tape, step int, rate, decay float64) {
	const keepMean, keepSquare = 0.9, 0.995
	a.collect(t)
	unbiased := math.Sqrt(1-math.Pow(keepSquare, float64(step))) / (1 - math.Pow(keepMean, float64(step)))
	for k, grad := range a.grad {
		grad += 1e-30 // keeps a dead neuron's moments clear of subnormal numbers, which are slow
		a.mean[k] += (1 - keepMean) * (grad - a.mean[k])
		a.square[k] += (1 - keepSquare) * (grad*grad - a.square[k])
		a.values[k] -= rate * (unbiased*a.unit[k]*a.mean[k]/(math.Sqrt(a.square[k])+1e-12) + decay*a.values[k])
	}
	a.spread(t)
}

// collect sums the gradients of all the places that hold each value.
func (a *adam) collect(t *tape) {
	clear(a.grad)
	for use, id := range a.nodes {
		if a.at == nil {
			for row := range slices.Chunk(t.grads[id], len(a.grad)) {
				simd.Axpy(a.grad, 1, row)
			}
			continue
		}
		for k, at := range a.at[use] {
			if at >= 0 {
				a.grad[at] += t.grads[id][k]
			}
		}
	}
}

// spread puts each value in all its places.
func (a *adam) spread(t *tape) {
	for use, id := range a.nodes {
		if a.at == nil {
			for row := range slices.Chunk(t.values[id], len(a.values)) {
				copy(row, a.values)
			}
			continue
		}
		for k, at := range a.at[use] {
			if at >= 0 {
				t.values[id][k] = a.values[at]
			}
		}
	}
}
