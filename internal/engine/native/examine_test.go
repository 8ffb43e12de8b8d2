package native

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/sweep"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/engine/z3"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// trialEffort is more subproblems than a graph of a dozen neurons should need.
const trialEffort = 400

// An exam puts one trial to every method, and looks for a contradiction. It has no tolerances:
// each claim is either an engine's proof, or an input that is replayed in real arithmetic.
type exam struct {
	random.Trial
	ctx context.Context
	// claims names a method that gave each answer.
	claims [3]string
	// fault is the first contradiction, and open says why the engine gave no verdict.
	fault, open string
	notes       []string
}

func examine(ctx context.Context, trial random.Trial, z3 bool) *exam {
	e := &exam{Trial: trial, ctx: ctx}
	answer := e.compareVariants()
	if z3 {
		answer = e.compareZ3(answer)
	}
	if answer.Status == engine.Unknown {
		e.open = fmt.Sprintf("reason %d after %d subproblems", answer.Reason, answer.Nodes)
	} else {
		e.notes = append(e.notes, "decided", map[engine.Status]string{engine.Sat: "sat", engine.Unsat: "unsat"}[answer.Status])
	}
	e.compareBracket(e.compareSamples())
	if e.claims[engine.Sat] != "" && e.claims[engine.Unsat] != "" {
		e.fail("%s says unsat, but %s says sat", e.claims[engine.Unsat], e.claims[engine.Sat])
	}
	return e
}

func (e *exam) fail(format string, args ...any) {
	e.fault = cmp.Or(e.fault, fmt.Sprintf(format, args...))
}

func (e *exam) note(what string, happened bool) {
	if happened && !slices.Contains(e.notes, what) {
		e.notes = append(e.notes, what)
	}
}

func (e *exam) claim(method string, status engine.Status) {
	e.claims[status] = cmp.Or(e.claims[status], method)
}

func (e *exam) native(method string, engine Engine) engine.Answer {
	engine.Threads, engine.effort = max(engine.Threads, 1), trialEffort
	answer, err := engine.Decide(e.ctx, e.Graph, e.Query)
	if err != nil {
		e.fail("%s: %v", method, err)
	}
	return e.record(method, answer)
}

func (e *exam) record(method string, answer engine.Answer) engine.Answer {
	if w := answer.Witness; answer.Status == engine.Sat && replay.Check(e.Graph, e.Query, w.Region, w.Case, w.X) == nil {
		e.fail("%s: the witness %+v does not replay", method, w)
	}
	e.claim(method, answer.Status)
	return answer
}

// compareVariants returns the answer of one thread.
func (e *exam) compareVariants() engine.Answer {
	one := e.native("one thread", Engine{})
	if again := e.native("one thread, again", Engine{}); !reflect.DeepEqual(one, again) {
		e.fail("one thread gives %+v, and then %+v", one, again)
	}
	e.native("three threads", Engine{Threads: 3})
	simd.WithoutAssembly(func() { e.native("pure Go", Engine{}) })
	cold := e.native("no warm starts", Engine{without: warmStarts})
	e.note("warm", !reflect.DeepEqual(cold, e.native("warm starts", Engine{alwaysWarm: true})))
	e.note("batched", !reflect.DeepEqual(one, e.native("batches", Engine{alwaysBatched: true})))
	if e.half(0) {
		e.native("batches on three threads", Engine{Threads: 3, alwaysBatched: true})
	} else {
		e.note("crowded", !reflect.DeepEqual(one, e.native("halving unseen", Engine{crowd: 2})))
	}
	head := e.Graph.Nodes[e.Graph.Output]
	for _, p := range []struct {
		pass
		name    string
		applies bool
	}{
		{dropSoftmax, "softmax dropped", head.Op == graph.Softmax},
		{shareDivisors, "divisors shared", rewrite.ShareDivisors(e.Graph) != e.Graph},
		{stripHeads, "heads stripped", true},
		{pairTwins, "twins paired", true},
		{sweepLines, "line swept", len(query.Box{Lo: e.Query.Regions[0].Lo, Hi: e.Query.Regions[0].Hi}.Free()) == 1},
		{sweepFamilies, "family swept", len(e.Query.Regions) >= smallestFamily},
	} {
		if p.applies {
			e.note(p.name, !reflect.DeepEqual(one, e.native("no "+p.name, Engine{without: p.pass})))
		}
	}
	return one
}

// linearButForHeads reports whether z3 is likely to answer soon.
func linearButForHeads(g *graph.Graph) bool {
	return !slices.ContainsFunc(g.Nodes[:g.Output], func(n graph.Node) bool {
		product := (n.Op == graph.Mul || n.Op == graph.Div || n.Op == graph.MatMul) && g.Nodes[n.Args[1]].Op != graph.Const
		curve := n.Op == graph.Apply && n.Func.Kind != graph.Relu && n.Func.Kind != graph.Floor
		return product || curve || n.Op == graph.Softmax || n.Size > 32
	})
}

// compareZ3 returns the native answer, with a tie judged.
func (e *exam) compareZ3(native engine.Answer) engine.Answer {
	// z3 does not count all its work on products.
	ctx, cancel := context.WithTimeout(e.ctx, 10*time.Second)
	defer cancel()
	ctx, cancel = resource.LimitWork(ctx, resource.Second)
	defer cancel()
	if native.Reason == engine.Tie {
		native, _ = Engine{Threads: 1, Judge: z3.Engine{}}.Decide(ctx, e.Graph, e.Query)
		e.record("the judge", native)
	}
	if !linearButForHeads(e.Graph) {
		return native
	}
	// An error is its refusal of a head that is more than compared.
	if exact, err := (z3.Engine{Plain: len(e.Graph.Nodes)%2 == 0}).Decide(ctx, e.Graph, e.Query); err == nil {
		e.note("z3", e.record("z3", exact).Status != engine.Unknown)
	}
	return native
}

// A sample is a legal input of a region, with one of its cases.
type sample struct {
	region, bad int
	x           []float64
}

// compareSamples tries random inputs and the corners of the linear pieces, and returns the one of least margin.
func (e *exam) compareSamples() (best *sample) {
	s, least := random.New(0), math.Inf(1)
	for r, region := range e.Query.Regions {
		points := e.corners(r)
		for range 300 / len(e.Query.Regions) {
			points = append(points, s.Point(region.Lo, region.Hi))
		}
		for _, x := range points {
			if legal := e.Query.Legal; legal != nil {
				if x[0] = legal[0][s.IntN(len(legal[0]))]; x[0] < region.Lo[0] || x[0] > region.Hi[0] {
					continue
				}
			}
			values := slices.Concat(x, replay.Eval(e.Graph, x))
			for c := range region.Cases {
				at := &sample{r, c, x}
				if margin := e.try(at, values); margin < least {
					best, least = at, margin
				}
			}
		}
	}
	return best
}

// try returns a sample's margin, roughly.
func (e *exam) try(at *sample, values []float64) float64 {
	objectives, constraints := e.parts(at)
	if !constraints.SeemsMet(values) {
		return math.Inf(1)
	}
	margin := math.Inf(-1)
	for _, f := range objectives {
		margin = max(margin, f.At(values))
	}
	if math.IsNaN(margin) && e.claims[engine.Unsat] != "" && slices.ContainsFunc(replay.Until(e.ctx).Outputs(e.Graph, at.x), math.IsNaN) {
		e.fail("%s says unsat, but the network is undefined at %v", e.claims[engine.Unsat], at.x)
	}
	if margin <= 0 && e.claims[engine.Sat] == "" && replay.Check(e.Graph, e.Query, at.region, at.bad, at.x) != nil {
		e.claim(fmt.Sprint("the sample ", at.x), engine.Sat)
	}
	return margin
}

func (e *exam) parts(at *sample) (query.Objective, query.Case) {
	return e.Query.Regions[at.region].Cases[at.bad].Margin(e.Query.Inputs)
}

// corners sweeps a region of one or two free inputs. A linear function is least at one of the points that it returns.
func (e *exam) corners(r int) (points [][]float64) {
	box := e.Query.Regions[r]
	within := &region{point: box.Lo, free: query.Box{Lo: box.Lo, Hi: box.Hi}.Free()}
	if curve, err := sweep.Line(e.ctx, e.Graph, box.Lo, box.Hi); err == nil {
		for _, knot := range curve.Knots {
			points = append(points, within.full([]float64{knot}))
		}
		i := curve.Input
		if len(e.Query.Regions) == 1 && !slices.ContainsFunc(box.Cases, func(c query.Case) bool { return !curve.Clears(box.Lo[i], box.Hi[i], c) }) {
			e.claim("the sweep", engine.Unsat)
		}
		e.note("line", true)
	}
	// A floor with huge weights has too many pieces.
	ctx, cancel := context.WithTimeout(e.ctx, 100*time.Millisecond)
	defer cancel()
	pieces, _ := sweep.Plane(ctx, e.Graph, box.Lo, box.Hi)
	for _, piece := range pieces[:min(len(pieces), 300)] {
		for _, corner := range piece.Polygon {
			x := within.full(corner[:])
			snapPoint(nil, x, box.Lo, box.Hi)
			points = append(points, x)
		}
	}
	e.note("plane", pieces != nil)
	return points
}

// half is true for about half of the trials, and for another half at each bit.
func (e *exam) half(bit int) bool { return math.Float64bits(e.Query.Regions[0].Lo[0])>>(32+bit)&1 == 1 }

// compareBracket checks the least margin against the verdicts and the best sample.
func (e *exam) compareBracket(best *sample) {
	optimum, err := Engine{Threads: 1, alwaysWarm: e.half(0)}.Minimize(e.ctx, e.Graph, e.Query, engine.Goal{Effort: trialEffort / 2})
	if err != nil || !(optimum.Lower <= optimum.Upper) {
		e.fail("the margin is %+v, %v", optimum, err)
	}
	if optimum.Lower > 0 {
		e.claim("the margin", engine.Unsat)
	} else if optimum.Upper < 0 {
		e.claim("the margin", engine.Sat)
	}
	e.note("bracket settled", optimum.Reason == engine.Settled)
	if best != nil {
		e.plant(best, optimum.Lower)
	}
	if w := optimum.Witness; w != nil {
		e.plant(&sample{w.Region, w.Case, w.X}, optimum.Lower)
	}
}

// plant moves a case's thresholds until a sample only just meets it. Nothing but rounding
// then lies between the engine and a false proof.
func (e *exam) plant(at *sample, lower float64) {
	objectives, constraints := e.parts(at)
	box := e.Query.Regions[at.region]
	q := *e.Query
	q.Regions = []query.Region{{Lo: box.Lo, Hi: box.Hi, Cases: []query.Case{constraints}}}
	if replay.Check(e.Graph, &q, 0, 0, at.x) == nil {
		return
	}
	if upper := replay.Upper(e.Graph, at.x, objectives); lower > upper {
		e.fail("the margin is said to be at least %v, but is at most %v at %v", lower, upper, at.x)
	}
	for _, f := range objectives {
		f.Const = -replay.Upper(e.Graph, at.x, query.Objective{{Terms: f.Terms}})
		q.Regions[0].Cases[0] = append(q.Regions[0].Cases[0], query.Atom{Linear: f})
		if math.IsInf(f.Const, 0) {
			return
		}
	}
	answer, _ := Engine{Threads: 1, effort: trialEffort / 4, alwaysWarm: e.half(0), alwaysBatched: e.half(1)}.Decide(e.ctx, e.Graph, &q)
	if answer.Status == engine.Unsat && replay.Check(e.Graph, &q, 0, 0, at.x) != nil {
		e.fail("%v meets %+v, which is said to be unsat", at.x, q.Regions[0].Cases[0])
	}
	e.note("planted", true)
}
