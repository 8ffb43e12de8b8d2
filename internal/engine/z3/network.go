package z3

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/graph"
)

// maxTerms limits the coefficients of one encoding, to about a gigabyte.
const maxTerms = 8_000_000

// value is one element of a node.
type value struct {
	form
	// undefined is the condition under which the element has no value, as after
	// a division by zero. It is empty if it always has one.
	undefined string
}

// network is a graph in SMT-LIB, for inputs in one domain. Its definitions can
// be met at every such input, so they never hide one from the solver.
type network struct {
	text      strings.Builder
	inputs    []form // a symbol each, or a constant where it is folded
	outputs   []form
	symbols   []*symbol
	undefined string // where some output is; empty if that is nowhere
	nonlinear bool
	integers  bool
	// approximate is set if it has heads or irrational constants, whose bounds are rounded outward in favour of sat.
	approximate bool
}

// encoder builds a network. It keeps its first error, after which results mean nothing.
type encoder struct {
	*network
	ctx        context.Context
	plain      bool
	nodes      []graph.Node
	values     [][]value
	layer      int                // counts the nodes that needed definitions
	title      string             // of the current node, until it is written
	inLayer    map[string]int     // symbols so far, by prefix
	known      map[string]*symbol // by definition, so that equal neurons are one
	conditions int
	terms      int
	err        error
}

// encode writes g for the inputs of d. Unless plain is set, it folds fixed
// inputs and all that intervals show to be linear in d.
func encode(ctx context.Context, g *graph.Graph, d domain, plain bool) (*network, error) {
	e := &encoder{
		network: &network{}, ctx: ctx, plain: plain, nodes: g.Nodes,
		values: make([][]value, len(g.Nodes)), inLayer: map[string]int{}, known: map[string]*symbol{},
	}
	e.values[0] = e.declareInputs(d)
	for id := range g.Nodes {
		n := &g.Nodes[id]
		if slices.ContainsFunc(n.Data, notFinite) || notFinite(n.Func.Param) {
			e.fail(errors.New("the network holds a weight that is infinite or not a number"))
		}
		if e.stopped() {
			return nil, e.err
		}
		if n.Op != graph.Input && n.Op != graph.Const && n.Size > 0 {
			e.title = describe(n)
			e.values[id] = e.node(n)
		}
	}
	e.nameOutputs(e.of(g.Output))
	if e.stopped() {
		return nil, e.err
	}
	return e.network, nil
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *encoder) stopped() bool {
	if e.terms > maxTerms {
		e.fail(fmt.Errorf("the network is too large for Z3: its formula has more than %d terms; use the native engine", maxTerms))
	}
	e.fail(e.ctx.Err())
	return e.err != nil
}

func (e *encoder) printf(format string, args ...any) {
	fmt.Fprintf(&e.text, format+"\n", args...)
}

func (e *encoder) newSymbol(name string, bounds interval) *symbol {
	s := &symbol{id: len(e.symbols) + 1, name: name, bounds: bounds}
	e.symbols = append(e.symbols, s)
	return s
}

// define declares a symbol and asserts its definition, in which @ stands for it.
func (e *encoder) define(prefix, definition string, bounds interval) *symbol {
	return e.introduce(prefix, "(declare-const @ Real)\n(assert "+definition+")", bounds)
}

// introduce writes the commands that make the symbol @ known, unless it has done so before.
func (e *encoder) introduce(prefix, commands string, bounds interval) *symbol {
	if s := e.known[commands]; s != nil {
		return s
	}
	if e.title != "" {
		e.layer++
		e.printf("\n; Layer %d: %s", e.layer, e.title)
		e.title = ""
		clear(e.inLayer)
	}
	s := e.newSymbol(fmt.Sprintf("%s%d_%d", prefix, e.layer, e.inLayer[prefix]), bounds)
	e.inLayer[prefix]++
	e.known[commands] = s
	e.printf("%s", strings.ReplaceAll(commands, "@", s.name))
	return s
}

// named returns f, or a new symbol that stands for it if it has several terms.
func (e *encoder) named(f form) form {
	if h := f.firstHead(); h != nil {
		e.fail(refusal(h.name, "its result is not just compared, but computed on"))
	}
	if len(f) <= 1 {
		return f
	}
	s := e.introduce("z", "(define-fun @ () Real "+f.String()+")", f.enclosure())
	s.alias = f
	return s.form()
}

// either returns a short condition that holds when any of the given ones does.
// The empty condition is false.
func (e *encoder) either(conditions ...string) string {
	slices.Sort(conditions)
	conditions = slices.DeleteFunc(slices.Compact(conditions), func(c string) bool { return c == "" })
	condition := join("or", "", conditions)
	if !strings.HasPrefix(condition, "(") {
		return condition
	}
	e.conditions++
	e.printf("(define-fun undefined_%d () Bool %s)", e.conditions, condition)
	return fmt.Sprintf("undefined_%d", e.conditions)
}

func (e *encoder) anyUndefined(values ...value) string {
	var conditions []string
	for _, v := range values {
		if v.undefined != "" {
			conditions = append(conditions, v.undefined)
		}
	}
	return e.either(conditions...)
}

func (e *encoder) declareInputs(d domain) []value {
	e.printf("; Inputs")
	values := make([]value, len(d.lo))
	for i := range values {
		name := fmt.Sprintf("X_%d", i)
		if d.lo[i] == d.hi[i] && !e.plain {
			values[i].form = number(d.lo[i])
			e.printf("(define-fun %s () Real %v) ; %v", name, values[i].form, d.lo[i])
		} else {
			values[i].form = e.newSymbol(name, interval{d.lo[i], d.hi[i]}).form()
			e.printf("(declare-const %s Real)\n(assert %s) ; %v to %v", name, d.admits(i), d.lo[i], d.hi[i])
		}
		e.inputs = append(e.inputs, values[i].form)
	}
	return values
}

func (e *encoder) nameOutputs(values []value) {
	e.printf("\n; Outputs")
	for j, v := range values {
		if h := v.firstHead(); h != nil {
			e.printf("; Y_%d comes through %s, so comparisons of it are stated on what goes into that.", j, h.name)
			e.outputs = append(e.outputs, v.form)
			continue
		}
		s := e.newSymbol(fmt.Sprintf("Y_%d", j), everything)
		s.alias = v.form
		e.printf("(define-fun %s () Real %v)", s.name, v.form)
		e.outputs = append(e.outputs, s.form())
	}
	e.undefined = e.anyUndefined(values...)
}

// logic returns the command that tells the solver which theory it is given.
func (n *network) logic() string {
	switch {
	case n.integers:
		return ""
	case n.nonlinear:
		return "(set-logic QF_NRA)\n"
	}
	return "(set-logic QF_LRA)\n"
}

// of converts a constant on first use, which spares the weight matrices.
func (e *encoder) of(id graph.ID) []value {
	if e.values[id] == nil {
		for _, v := range e.nodes[id].Data {
			e.values[id] = append(e.values[id], value{form: number(v)})
		}
	}
	return e.values[id]
}

func (e *encoder) node(n *graph.Node) []value {
	if n.Op == graph.Gather {
		return graph.Gathered(n.Args, n.Index, e.of)
	}
	if n.Op == graph.Forest {
		return e.forest(n)
	}
	out := make([]value, n.Size)
	if n.Op == graph.MatMul {
		e.matMul(out, n)
		return out
	}
	if n.Op == graph.Softmax {
		for i := 0; i < n.Size && !e.stopped(); i += n.Width {
			e.softmax(out[i:][:n.Width], e.of(n.Args[0])[i:][:n.Width])
		}
		return out
	}
	for i := 0; i < n.Size && !e.stopped(); i++ {
		out[i] = e.element(n, i)
		e.terms += len(out[i].form)
	}
	return out
}

func (e *encoder) sum(values []value) value {
	return value{newRow(values).weighed([]float64{1}, 0), e.anyUndefined(values...)}
}

func (e *encoder) matMul(out []value, n *graph.Node) {
	d, right := n.Dims, &e.nodes[n.Args[1]]
	for r := 0; r < d.Batch*d.M && d.K > 0 && !e.stopped(); r++ {
		left, matrix := e.of(n.Args[0])[r*d.K:][:d.K], r/d.M*d.K*d.N
		prepared, undefined := newRow(left), e.anyUndefined(left...)
		for j := 0; j < d.N && !e.stopped(); j++ {
			if right.Op == graph.Const {
				out[r*d.N+j] = value{prepared.weighed(right.Data[matrix+j:], d.N), undefined}
			} else {
				out[r*d.N+j] = e.dot(left, e.of(n.Args[1])[matrix+j:], d.N)
			}
			e.terms += len(out[r*d.N+j].form)
		}
	}
}

func (e *encoder) dot(a, b []value, stride int) value {
	products := make([]value, len(a))
	for k := range a {
		products[k].undefined = e.anyUndefined(a[k], b[k*stride])
		products[k].form = e.product(a[k].form, b[k*stride].form)
	}
	return e.sum(products)
}
