package rounding

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/effort"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/net"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/relax"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/simd"
	"github.com/uintlab/uintlab/internal/specialise"
)

// Errors says, for each output, how far any run of a graph is from real arithmetic on some inputs.
type Errors struct {
	Most   []float64
	Lo, Hi []float64 // enclose the outputs there, for scale
}

// Of bounds how far f is from its value in real arithmetic.
func (e Errors) Of(f query.Linear, inputs int) float64 { return errorOf(f, inputs, e.Most) }

func errorOf(f query.Linear, inputs int, errors []float64) float64 {
	sum := f.Slack
	for _, t := range f.Terms {
		if t.Var >= inputs && errors != nil {
			sum += math.Abs(t.Coef) * errors[t.Var-inputs]
		}
	}
	return sum * (1 + net.Gamma(len(f.Terms)))
}

// Bound bounds the errors of g on the boxes of the regions. It fails as specialise.Compiler.Compile does.
func Bound(ctx context.Context, g *graph.Graph, regions ...query.Region) (Errors, error) {
	n := g.Outputs()
	e := Errors{make([]float64, n), slices.Repeat([]float64{math.Inf(1)}, n), slices.Repeat([]float64{math.Inf(-1)}, n)}
	for _, r := range regions {
		if r.Empty() {
			continue
		}
		pieces, err := inPieces(ctx, g, r.Lo, r.Hi, mostPieces/len(regions))
		if err != nil {
			return e, err
		}
		for _, p := range pieces {
			for j, most := range p.Most {
				e.Most[j], e.Lo[j], e.Hi[j] = max(e.Most[j], most), min(e.Lo[j], p.Lo[j]), max(e.Hi[j], p.Hi[j])
			}
		}
	}
	return e, nil
}

// A piece is a box with its errors.
type piece struct {
	Errors
	lo, hi []float64
	worst  float64
}

const (
	// Halving pays only while few inputs are free.
	fewFree    = 3
	mostPieces = 512
	pieceWork  = 100 * effort.Moment
)

// inPieces halves the box with the greatest errors, until they are near those at a single input. A wide
// box is charged for every ReLU that may be on, as if all were on at once.
func inPieces(ctx context.Context, g *graph.Graph, lo, hi []float64, most int) ([]piece, error) {
	whole, err := boundOn(ctx, g, lo, hi)
	pieces, free, atOneInput := []piece{whole}, specialise.Free(lo, hi), 0.0
	most = min(most, int(pieceWork/(8*replay.EvalWork(g))))
	for err == nil && len(pieces) < most && len(free) > 0 && len(free) <= fewFree {
		p := slices.MaxFunc(pieces, func(a, b piece) int { return cmp.Compare(a.worst, b.worst) })
		if corner, err := boundOn(ctx, g, p.hi, p.hi); err == nil {
			atOneInput = max(atOneInput, corner.worst)
		}
		i := slices.MaxFunc(free, func(a, b int) int {
			return cmp.Compare((p.hi[a]-p.lo[a])/(hi[a]-lo[a]), (p.hi[b]-p.lo[b])/(hi[b]-lo[b]))
		})
		below, above := slices.Clone(p.hi), slices.Clone(p.lo)
		if below[i], above[i] = p.lo[i]/2+p.hi[i]/2, p.lo[i]/2+p.hi[i]/2; p.worst <= 4*atOneInput || p.hi[i]-p.lo[i] < 0x1p-30*(hi[i]-lo[i]) {
			break
		}
		first, err1 := boundOn(ctx, g, p.lo, below)
		second, err2 := boundOn(ctx, g, above, p.hi)
		if err1 != nil || err2 != nil {
			break // what is known stands
		}
		pieces[slices.IndexFunc(pieces, func(other piece) bool { return other.worst == p.worst })] = first
		pieces = append(pieces, second)
	}
	return pieces, err
}

func boundOn(ctx context.Context, g *graph.Graph, lo, hi []float64) (piece, error) {
	nodes, err := survey(ctx, g, lo, hi)
	if err != nil {
		return piece{}, err
	}
	c := carrier{g, nodes, make([][]float64, len(nodes))}
	for id := range nodes {
		c.carry(graph.ID(id))
	}
	return piece{Errors{c.of(g.Output), nodes[g.Output].Lo, nodes[g.Output].Hi}, lo, hi, slices.Max(c.of(g.Output))}, nil
}

// A carrier passes errors through the nodes, each by its steepest slope.
type carrier struct {
	*graph.Graph
	nodes  []specialise.NodeSurvey
	errors [][]float64 // nil until needed for an input or a constant
}

func (c carrier) of(id graph.ID) []float64 {
	if c.errors[id] == nil {
		c.errors[id] = make([]float64, c.Nodes[id].Size)
	}
	return c.errors[id]
}

func (c carrier) size(id graph.ID, i int) float64 { return max(-c.nodes[id].Lo[i], c.nodes[id].Hi[i]) }

func (c carrier) carry(id graph.ID) {
	node, known := &c.Nodes[id], c.nodes[id]
	if node.Op == graph.Input || node.Op == graph.Const {
		return
	}
	errors := c.of(id)
	switch node.Op {
	case graph.Gather:
		var all []float64
		for _, a := range node.Args {
			all = append(all, c.of(a)...)
		}
		for i, from := range node.Index {
			errors[i] = all[from]
		}
	case graph.MatMul:
		c.product(node, errors)
	default:
		for i := range errors {
			errors[i] = c.element(node, i)
		}
	}
	for i, e := range errors {
		if e *= 1 + 0x1p-20; known.Noise != nil {
			e += known.Noise[i]
		}
		// Both runs lie in the node's enclosure, which also stands in where no slope is known.
		if errors[i] = (known.Hi[i] - known.Lo[i]) * (1 + net.Unit); e < errors[i] {
			errors[i] = e
		}
	}
}

func (c carrier) product(node *graph.Node, errors []float64) {
	d, a, b := node.Dims, node.Args[0], node.Args[1]
	if c.Nodes[b].Op == graph.Const && d.Batch == 1 {
		simd.MulAddAbs(simd.Dense(errors, d.M, d.N), simd.Dense(c.of(a), d.M, d.K), simd.Dense(c.Nodes[b].Data, d.K, d.N), nil)
		return
	}
	for i := range errors {
		for k := range d.K {
			errors[i] += c.times(a, i/d.N*d.K+k, b, (i/(d.M*d.N)*d.K+k)*d.N+i%d.N)
		}
	}
}

func (c carrier) times(a graph.ID, i int, b graph.ID, j int) float64 {
	return c.of(a)[i]*c.size(b, j) + c.size(a, i)*c.of(b)[j]
}

func (c carrier) element(node *graph.Node, i int) (sum float64) {
	a := node.Args[0]
	arg := func(k int) float64 { return c.of(node.Args[k])[i] }
	switch node.Op {
	case graph.Sum:
		for _, e := range c.of(a)[i*node.Width:][:node.Width] {
			sum += e
		}
		return sum
	case graph.Softmax:
		return slices.Max(c.of(a)[i/node.Width*node.Width:][:node.Width]) / 2
	case graph.Add, graph.Sub:
		return arg(0) + arg(1)
	case graph.Mul:
		return c.times(a, i, node.Args[1], i)
	case graph.Div:
		least := max(c.nodes[node.Args[1]].Lo[i], -c.nodes[node.Args[1]].Hi[i], 0)
		return (arg(0) + c.size(a, i)*arg(1)/least) / least
	case graph.Max, graph.Min:
		return max(arg(0), arg(1))
	case graph.Select:
		if arg(0) == 0 || c.nodes[a].Lo[i] >= 0 || c.nodes[a].Hi[i] < 0 {
			return max(arg(1), arg(2))
		}
		return math.Inf(1)
	case graph.Apply:
		return through(node.Func, c.nodes[a].Lo[i], c.nodes[a].Hi[i], arg(0))
	}
	return arg(0)
}

// through bounds how far f moves between two arguments in [lo, hi] that are at most e apart.
func through(f graph.Func, lo, hi, e float64) float64 {
	switch {
	case e == 0:
		return 0
	case f.Kind == graph.Floor:
		return e + 1
	case f.Kind == graph.Sin || f.Kind == graph.Cos:
		return e
	case f.Kind == graph.Log && lo <= 0, f.Kind == graph.Pow && f.Param < 1 && lo <= 0 && hi >= 0:
		return math.Inf(1)
	}
	// The others are steepest at an end, or nearest to zero. The floor covers a slope that underflows.
	slope := func(z float64) float64 { return math.Abs(relax.Fn(f).Slope(z)) }
	return e * (max(slope(lo), slope(hi), slope(min(max(0, lo), hi))) + 0x1p-40)
}
