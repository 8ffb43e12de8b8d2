package train

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Loss says how far an output is from its target, and sets grad to the gradient in the output.
type Loss func(y, target, grad []float64) float64

// Squared is the sum of squared errors.
func Squared(y, target, grad []float64) (loss float64) {
	for k := range y {
		miss := y[k] - target[k]
		loss += miss * miss
		grad[k] = 2 * miss
	}
	return loss
}

// Logistic is the cross-entropy of each output, read as the logit of a yes, against a target from 0 to 1.
func Logistic(y, target, grad []float64) (loss float64) {
	for k, logit := range y {
		loss += max(logit, 0) + math.Log1p(math.Exp(-math.Abs(logit))) - target[k]*logit
		grad[k] = 1/(1+math.Exp(-logit)) - target[k]
	}
	return loss
}

// OfShares is Logistic for outputs that are shares already. A squared error would have no gradient where one is sure and wrong.
func OfShares(y, target, grad []float64) (loss float64) {
	const least = 1e-15
	for k, share := range y {
		yes, no := max(share, least), max(1-share, least)
		loss -= target[k]*math.Log(yes) + (1-target[k])*math.Log(no)
		grad[k] = (1-target[k])/no - target[k]/yes
	}
	return loss
}

// CrossEntropy reads the outputs as logits, and the target as a distribution over them.
func CrossEntropy(y, target, grad []float64) (loss float64) {
	softmax(grad, y)
	for k, share := range target {
		loss -= share * safeLog(grad[k])
		grad[k] -= share
	}
	return loss
}

// Regret reads the outputs as logits and the target as what each choice costs.
// It is the expected cost of sampling a choice, less temperature times the
// entropy. Where examples that look alike disagree, its minimum favours the
// choice of least mean cost, not the one that is most often best.
func Regret(temperature float64) Loss {
	return func(y, costs, grad []float64) float64 {
		softmax(grad, y)
		loss := simd.Dot(grad, costs)
		for _, p := range grad {
			loss += temperature * p * safeLog(p)
		}
		for k, p := range grad {
			grad[k] = p * (costs[k] + temperature*safeLog(p) - loss)
		}
		return loss
	}
}

// Negated is the loss of the outputs with their signs changed.
func Negated(loss Loss) Loss {
	return func(y, target, grad []float64) float64 {
		flipped := make([]float64, len(y))
		simd.Axpy(flipped, -1, y)
		value := loss(flipped, target, grad)
		for k := range grad {
			grad[k] = -grad[k]
		}
		return value
	}
}

// Among applies a loss to some outputs, and the squared error to the others.
func Among(outputs []int, loss Loss) Loss {
	return func(y, target, grad []float64) float64 {
		part, rest := make([]float64, len(outputs)), slices.Clone(target)
		value := loss(slice.Pick(y, outputs), slice.Pick(target, outputs), part)
		for _, j := range outputs {
			rest[j] = y[j]
		}
		value += Squared(y, rest, grad)
		for k, j := range outputs {
			grad[j] = part[k]
		}
		return value
	}
}

// Mean returns g's mean loss over data.
func (loss Loss) Mean(g *graph.Graph, data Examples) (mean float64) {
	predict, grad := Predictor(g), make([]float64, g.Outputs())
	for i, x := range data.X {
		mean += loss(predict(x), data.Y[i], grad) / float64(len(data.X))
	}
	return mean
}

func safeLog(p float64) float64 { return math.Log(max(p, 1e-300)) }
