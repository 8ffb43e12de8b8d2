package z3

import (
	"context"
	"fmt"
	"strings"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

const preface = `; Is there an input that meets a bad case? sat: there is. unsat: the property holds.
; Numbers are exact: each is the very value of a stored weight or bound, or is computed from those without rounding.
`

// Script returns q on g as an SMT-LIB script for people to read and to run.
// Several regions become one formula here, whereas Engine solves them in turn.
func Script(ctx context.Context, g *graph.Graph, q *query.Query, plain bool) (string, error) {
	if err := validate(g, q, nil); err != nil {
		return "", err
	}
	whole, inhabited := hull(q)
	if !inhabited {
		return preface + "; No input lies within the bounds.\n(assert false)\n(check-sat)\n", nil
	}
	n, err := encode(ctx, g, whole, plain)
	if err != nil {
		return "", err
	}
	var regions []string
	for _, r := range q.Regions {
		if d, ok := domainOf(r, q.Legal); ok {
			condition, err := n.regionCondition(r.Cases, d, whole)
			if err != nil {
				return "", err
			}
			regions = append(regions, condition)
		}
	}
	var text strings.Builder
	text.WriteString(preface + n.summary(plain) + n.logic() + "\n" + n.text.String())
	if n.undefined != "" {
		fmt.Fprintf(&text, "\n; An input at which an output is undefined is no counterexample. A proof must also\n"+
			"; rule out such inputs: assert %[1]s in place of the last two assertions.\n(assert (not %[1]s))\n", n.undefined)
	}
	fmt.Fprintf(&text, "\n; The bad cases\n(assert %s)\n\n(check-sat)\n; After sat, (get-model) shows the input.\n", onLines(regions))
	return text.String(), nil
}

func (n *network) summary(plain bool) string {
	text := "; Fixed inputs are folded in, and so is each ReLU whose sign is the same throughout the bounds.\n" +
		"; For the others, h = max(z, 0) reads: h >= 0, h >= z, h is one of the two, and h lies below a line.\n"
	if plain {
		text = "; Every neuron is written out.\n"
	}
	if n.approximate {
		text += "; An irrational number cannot be exact: it is moved a few roundings in favour of sat.\n"
	}
	return text + fmt.Sprintf("; Case splits: %d.\n", len(n.choices()))
}

// regionCondition states that an input of whole lies in d and meets one of the cases.
func (n *network) regionCondition(cases []query.Case, d, whole domain) (string, error) {
	var parts, alternatives []string
	for i := range d.lo {
		if d.lo[i] != whole.lo[i] || d.hi[i] != whole.hi[i] {
			parts = append(parts, d.admits(i))
		}
	}
	for _, c := range cases {
		comparisons, err := n.compare(c, 0)
		if err != nil {
			return "", err
		}
		alternatives = append(alternatives, allOf(comparisons, ""))
	}
	return join("and", "true", append(parts, onLines(alternatives))), nil
}

// onLines writes a disjunction with a line for each alternative.
func onLines(alternatives []string) string {
	if len(alternatives) < 2 {
		return join("or", "false", alternatives)
	}
	return "(or\n  " + strings.Join(alternatives, "\n  ") + ")"
}

// hull returns the least domain that holds all regions, and false if they are all empty.
func hull(q *query.Query) (domain, bool) {
	var boxes query.Either
	for _, r := range q.Regions {
		if d, ok := domainOf(r, q.Legal); ok {
			boxes = append(boxes, query.Region{Lo: d.lo, Hi: d.hi})
		}
	}
	if boxes == nil {
		return domain{}, false
	}
	return domainOf(boxes.Hull().Region(), q.Legal)
}
