package logic

import (
	"slices"

	"github.com/uintlab/uintlab/internal/query"
)

// This file carries a condition on one network over to a graph that holds
// several copies of it.

// CasesOf returns conjunctions, one of which is met exactly where q is.
// The faces of its boxes become atoms, and its legal values and its Also are left out.
func CasesOf(q *query.Query) []query.Case {
	var cases []query.Case
	for _, r := range q.Regions {
		faces := appendBox(nil, r.Box())
		for _, c := range r.Cases {
			cases = append(cases, slices.Concat(faces, c))
		}
	}
	return cases
}

// RestateQuery holds where q does, with each variable v read as place[v]. Its legal values are left out.
func RestateQuery(q *query.Query, place []int) *Formula {
	parts := []*Formula{RestateCases(CasesOf(q), place)}
	for _, either := range q.Also {
		parts = append(parts, RestateCases(CasesOf(&query.Query{Regions: either}), place))
	}
	return And(parts...)
}

// RestateCases holds when one of the cases does, with each variable v read as place[v].
// The places must differ from one another, so that no coefficients are added and rounded.
func RestateCases(cases []query.Case, place []int) *Formula {
	parts := make([]*Formula, len(cases))
	for i, c := range cases {
		parts[i] = Atoms(editCase(c, func(atom *query.Atom) {
			for t := range atom.Terms {
				atom.Terms[t].Var = place[atom.Terms[t].Var]
			}
			atom.Linear = Sum(atom.Linear) // sorts the terms again
		})...)
	}
	return Or(parts...)
}

// EditAtoms returns a copy of q in which edit has changed each atom.
func EditAtoms(q *query.Query, edit func(*query.Atom)) *query.Query {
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
		regions[r].Cases = make([]query.Case, len(region.Cases))
		for c, atoms := range region.Cases {
			regions[r].Cases[c] = editCase(atoms, edit)
		}
	}
	return regions
}

func editCase(atoms query.Case, edit func(*query.Atom)) query.Case {
	atoms = slices.Clone(atoms)
	for a := range atoms {
		atoms[a].Terms = slices.Clone(atoms[a].Terms)
		edit(&atoms[a])
	}
	return atoms
}
