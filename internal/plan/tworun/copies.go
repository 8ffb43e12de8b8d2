package tworun

import (
	"maps"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A query about several runs of one network tends to bound one run's inputs, and to relate the others to
// them. The engines need a box for each input, and search badly along an
// equality, so the bounds are passed on and equal inputs become one.

// Joined is the runs as one network, with their inputs end to end and their outputs likewise.
type Joined struct {
	Graph *graph.Graph
	Query *query.Query

	source []int32 // for each input, the one that is read in its place
}

// JoinCopies puts as many runs of g side by side as q speaks of. The new query is
// satisfiable exactly if q is. Every run must have the same legal values.
func JoinCopies(g *graph.Graph, q *query.Query) (*Joined, error) {
	n := g.Inputs()
	j := &Joined{Query: withImpliedBounds(q), source: equalInputs(q, n)}
	if merged, ok := substitute(j.Query, j.source); ok {
		j.Query = merged
	} else {
		j.source = slice.Span(int32(0), q.Inputs)
	}
	b := graph.NewBuilder(q.Inputs)
	var outputs []graph.ID
	for read := range slices.Chunk(j.source, n) {
		outputs = append(outputs, b.Inline(g, b.Gather(slices.Clone(read), b.Input())))
	}
	var err error
	j.Graph, err = b.Finish(b.Concat(outputs...))
	return j, err
}

// Restore turns an input that meets the new query into one that meets the old, with the same outputs.
func (j *Joined) Restore(x []float64) []float64 { return slice.Pick(x, j.source) }

// equalInputs finds, for each input, the earliest one at the same place in a run that every case makes equal to it.
func equalInputs(q *query.Query, perRun int) []int32 {
	var cases []query.Case
	for _, r := range q.Regions {
		cases = append(cases, r.Cases...)
	}
	links, source := commonLinks(cases, q.Inputs), slice.Span(int32(0), q.Inputs)
	for i := range source {
		for earlier := i % perRun; earlier < i && int(source[i]) == i; earlier += perRun {
			if links[link{i, earlier, 0}] && links[link{earlier, i, 0}] {
				source[i] = source[earlier]
			}
		}
	}
	return source
}

// substitute writes each input's source in its place, and fixes the inputs that
// are no longer read. It fails if two coefficients would have to be added, which rounds.
func substitute(q *query.Query, source []int32) (*query.Query, bool) {
	merged := *q
	merged.Regions = nil
	for _, old := range q.Regions {
		r := query.Region{Lo: slices.Clone(old.Lo), Hi: slices.Clone(old.Hi)}
		for i, from := range source {
			if int(from) != i {
				r.Lo[from], r.Hi[from] = max(r.Lo[from], r.Lo[i]), min(r.Hi[from], r.Hi[i])
				r.Lo[i], r.Hi[i] = anyValue(q, i), anyValue(q, i)
			}
		}
		for _, c := range old.Cases {
			c, possible, ok := substituteCase(c, source)
			if !ok {
				return nil, false
			} else if possible {
				r.Cases = append(r.Cases, c)
			}
		}
		merged.Regions = append(merged.Regions, r)
	}
	return &merged, true
}

func anyValue(q *query.Query, input int) float64 {
	if q.Legal != nil && len(q.Legal[input]) > 0 {
		return q.Legal[input][0]
	}
	return 0
}

func substituteCase(old query.Case, source []int32) (c query.Case, possible, ok bool) {
	for _, atom := range old {
		if atom.Terms, ok = substituteTerms(atom.Terms, source); !ok {
			return nil, false, false
		}
		switch {
		case len(atom.Terms) > 0:
			c = append(c, atom)
		case atom.Const > 0 || atom.Const == 0 && atom.Strict:
			return nil, false, true
		}
	}
	return c, true, true
}

func substituteTerms(old []query.Term, source []int32) (terms []query.Term, ok bool) {
	coefs := map[int]float64{}
	for _, t := range old {
		if t.Var < len(source) {
			t.Var = int(source[t.Var])
		}
		if before := coefs[t.Var]; before != 0 && before != -t.Coef {
			return nil, false
		}
		coefs[t.Var] += t.Coef
	}
	for _, v := range slices.Sorted(maps.Keys(coefs)) {
		if coefs[v] != 0 {
			terms = append(terms, query.Term{Var: v, Coef: coefs[v]})
		}
	}
	return terms, true
}
