package tworun

import (
	"maps"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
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

// JoinCopies puts a run of each network side by side. The new query is satisfiable exactly if q is.
// Every run must have the same inputs, with the same legal values.
func JoinCopies(q *query.Query, networks ...*graph.Graph) (*Joined, error) {
	n := networks[0].Inputs()
	j := &Joined{Query: withImpliedBounds(q), source: equalInputs(q, n)}
	if merged, ok := substitute(j.Query, j.source); ok {
		j.Query = merged
	} else {
		j.source = slice.Span(int32(0), q.Inputs)
	}
	var err error
	j.Graph, err = SideBySide(q.Inputs, networks, slices.Collect(slices.Chunk(j.source, n)))
	return j, err
}

// Restore turns an input that meets the new query into one that meets the old, with the same outputs.
func (j *Joined) Restore(x []float64) []float64 { return slice.Pick(x, j.source) }

// equalInputs finds, for each input, the earliest one at the same place in a run that every case makes equal to it.
func equalInputs(q *query.Query, perRun int) []int32 {
	links, source := query.CommonLinks(q.Inputs, q.Regions...), slice.Span(int32(0), q.Inputs)
	for i := range source {
		for earlier := i % perRun; earlier < i && int(source[i]) == i; earlier += perRun {
			if links[query.Link{Low: i, High: earlier}] && links[query.Link{Low: earlier, High: i}] {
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

// withImpliedBounds narrows each box by its cases' links, and loses no input that meets a case.
func withImpliedBounds(q *query.Query) *query.Query {
	// A bound travels one link a round. Stopping early only leaves it wider.
	const rounds = 16
	narrowed := *q
	narrowed.Regions = nil
	for _, r := range q.Regions {
		links := slices.Collect(maps.Keys(query.CommonLinks(q.Inputs, r)))
		for range rounds {
			lo, hi := slices.Clone(r.Lo), slices.Clone(r.Hi)
			for _, l := range links {
				hi[l.Low] = min(hi[l.Low], round.AddUp(r.Hi[l.High], -l.Gap))
				lo[l.High] = max(lo[l.High], -round.AddUp(-r.Lo[l.Low], -l.Gap))
			}
			if slices.Equal(lo, r.Lo) && slices.Equal(hi, r.Hi) {
				break
			}
			r.Lo, r.Hi = lo, hi
		}
		narrowed.Regions = append(narrowed.Regions, r)
	}
	return &narrowed
}
