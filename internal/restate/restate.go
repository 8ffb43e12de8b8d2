// Package restate carries a condition on one network over to a graph that holds
// several copies of it.
package restate

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/logic"
	"github.com/uintlab/uintlab/internal/query"
)

// Cases returns conjunctions, one of which is met exactly where q is.
// The faces of its boxes become atoms, and its legal values and its Also are left out.
func Cases(q *query.Query) []query.Case {
	var cases []query.Case
	for _, r := range q.Regions {
		var faces query.Case
		for i := range r.Lo {
			if !math.IsInf(r.Lo[i], -1) {
				faces = append(faces, query.Atom{Linear: query.Linear{Terms: []query.Term{{Var: i, Coef: -1}}, Const: r.Lo[i]}})
			}
			if !math.IsInf(r.Hi[i], 1) {
				faces = append(faces, query.Atom{Linear: query.Linear{Terms: []query.Term{{Var: i, Coef: 1}}, Const: -r.Hi[i]}})
			}
		}
		for _, c := range r.Cases {
			cases = append(cases, slices.Concat(faces, c))
		}
	}
	return cases
}

// Query holds where q does, with each variable v read as place[v]. Its legal values are left out.
func Query(q *query.Query, place []int) *logic.Formula {
	parts := []*logic.Formula{Formula(Cases(q), place)}
	for _, either := range q.Also {
		parts = append(parts, Formula(Cases(&query.Query{Regions: either}), place))
	}
	return logic.And(parts...)
}

// Formula holds when one of the cases does, with each variable v read as place[v].
// The places must differ from one another, so that no coefficients are added and rounded.
func Formula(cases []query.Case, place []int) *logic.Formula {
	parts := make([]*logic.Formula, len(cases))
	for i, c := range cases {
		atoms := slices.Clone(c)
		for a := range atoms {
			terms := slices.Clone(atoms[a].Terms)
			for t := range terms {
				terms[t].Var = place[terms[t].Var]
			}
			atoms[a].Linear = logic.Sum(query.Linear{Terms: terms, Const: atoms[a].Const, Slack: atoms[a].Slack})
		}
		parts[i] = logic.Atoms(atoms...)
	}
	return logic.Or(parts...)
}

// Edit returns a copy of q in which edit has changed each atom.
func Edit(q *query.Query, edit func(*query.Atom)) *query.Query {
	edited := *q
	edited.Regions, edited.Also = editRegions(q.Regions, edit), nil
	for _, either := range q.Also {
		edited.Also = append(edited.Also, editRegions(either, edit))
	}
	return &edited
}

func editRegions(regions []query.Region, edit func(*query.Atom)) []query.Region {
	regions = slices.Clone(regions)
	for r, region := range regions {
		cases := make([]query.Case, len(region.Cases))
		for c, atoms := range region.Cases {
			cases[c] = slices.Clone(atoms)
			for a := range atoms {
				cases[c][a].Terms = slices.Clone(atoms[a].Terms)
				edit(&cases[c][a])
			}
		}
		regions[r].Cases = cases
	}
	return regions
}
