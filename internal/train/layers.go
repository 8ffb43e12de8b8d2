package train

import (
	"math"
	"math/rand/v2"

	"github.com/uintlab/uintlab/internal/graph"
)

// Layer is a dense layer, with its weights stored input-major.
type Layer struct{ Weights, Bias []float64 }

// Stack is dense layers with an activation between them, and none after the last.
type Stack []Layer

// NewStack draws random layers of the given sizes, with He initialisation.
func NewStack(rng *rand.Rand, sizes ...int) Stack {
	s := make(Stack, len(sizes)-1)
	for i := range s {
		s[i] = Layer{make([]float64, sizes[i]*sizes[i+1]), make([]float64, sizes[i+1])}
		spread := math.Sqrt(2 / float64(sizes[i]))
		if i == len(s)-1 {
			spread /= 4 // an output that starts near zero has less to unlearn
		}
		for k := range s[i].Weights {
			s[i].Weights[k] = spread * rng.NormFloat64()
		}
	}
	return s
}

// Build applies s to each row of x. All uses of one Stack in a graph are trained as one.
func (s Stack) Build(b *graph.Builder, x graph.ID, activation graph.Func) graph.ID {
	for i, layer := range s {
		if i > 0 {
			x = b.Apply(activation, x)
		}
		x = b.Dense(x, layer.Weights, layer.Bias)
	}
	return x
}

// Graph returns s as a ReLU network. If scales are given, it applies them to its inputs first.
func (s Stack) Graph(scales ...Scale) (*graph.Graph, error) {
	b := graph.NewBuilder(len(s[0].Weights) / len(s[0].Bias))
	x := b.Input()
	if len(scales) > 0 {
		var centres, spreads []float64
		for _, scale := range scales {
			centres, spreads = append(centres, scale.Centre), append(spreads, scale.Spread)
		}
		x = b.Binary(graph.Div, b.Binary(graph.Sub, x, b.Const(centres...)), b.Const(spreads...))
	}
	return b.Finish(s.Build(b, x, graph.Func{}))
}

// StackOf copies the layers out of a graph that Stack.Graph made and Fit may have trained.
func StackOf(g *graph.Graph) (s Stack) {
	ps := parameters(g)
	for i := 0; i < len(ps); i += 2 {
		s = append(s, Layer{ps[i].values, ps[i+1].values})
	}
	return s
}

// Scale maps a value to (value - Centre) / Spread. Networks learn best on inputs of size one.
type Scale struct{ Centre, Spread float64 }

// Absorb changes a layer that learned on scaled inputs into one that reads them unscaled.
func (l Layer) Absorb(scales []Scale) {
	for k, scale := range scales {
		row := l.Weights[k*len(l.Bias):][:len(l.Bias)]
		for j := range row {
			row[j] /= scale.Spread
			l.Bias[j] -= row[j] * scale.Centre
		}
	}
}

// Emit changes a layer that learned scaled outputs into one that gives them unscaled.
func (l Layer) Emit(scale Scale) {
	for k := range l.Weights {
		l.Weights[k] *= scale.Spread
	}
	for j := range l.Bias {
		l.Bias[j] = l.Bias[j]*scale.Spread + scale.Centre
	}
}
