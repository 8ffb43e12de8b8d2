package uint

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Condition is a statement about a model's features and outputs, for [Implies],
// [OutputRange] and [Counterfactual]. Its zero value is always true.
type Condition struct {
	kind    conditionKind
	names   []string
	numbers []float64
	x       []float64
	parts   []Condition
}

type conditionKind uint8

const (
	condAnd conditionKind = iota
	condOr
	condNot
	condWhere
	condBetween
	condNear
	condVarying
	condAtMost
	condAtLeast
	condDecides
	condSameDecision
)

// Where is a condition in Go's expression syntax, over the names of features,
// groups and outputs:
//
//	send_ratio > 2 && latency_ratio_10 < 1.01
//	!(abs(rate - 3) <= 0.5) || 2*buffer - x[0] >= 1
//	argmax == 3
//	decision == "slow"
//
// Terms are linear. A comparison with a group holds if it does for every member.
// A name that is no Go identifier goes in double quotes, as in "send_ratio[-5:]".
func Where(formula string) Condition { return Condition{kind: condWhere, names: []string{formula}} }

// Between is the condition that the named features, or the named output, are from lo to hi.
func Between(name string, lo, hi float64) Condition {
	return Condition{kind: condBetween, names: []string{name}, numbers: []float64{lo, hi}}
}

// Near is the condition that the input is in the region of [Perturbation] with the same arguments.
func Near(x []float64, epsilon float64, features ...string) Condition {
	return Condition{kind: condNear, names: slices.Clone(features), numbers: []float64{epsilon}, x: slices.Clone(x)}
}

// Varying is the condition that the named features are from lo to hi, and that all others are as in x.
// An infinite end is left to the feature's range.
func Varying(x []float64, features string, lo, hi float64) Condition {
	return Condition{kind: condVarying, names: []string{features}, numbers: []float64{lo, hi}, x: slices.Clone(x)}
}

// AtMost is the condition that a weighted sum of features and outputs is at most
// the bound. A group stands for the sum of its members.
func AtMost(weights map[string]float64, bound float64) Condition {
	return weighted(condAtMost, weights, bound)
}

// AtLeast is like [AtMost], with a lower bound.
func AtLeast(weights map[string]float64, bound float64) Condition {
	return weighted(condAtLeast, weights, bound)
}

func weighted(kind conditionKind, weights map[string]float64, bound float64) Condition {
	c := Condition{kind: kind, names: slices.Sorted(maps.Keys(weights)), numbers: []float64{bound}}
	for _, name := range c.names {
		c.numbers = append(c.numbers, weights[name])
	}
	return c
}

// Decides is the condition that the model picks a class, or that its output is within its tolerance
// of a value. The class is the one with this label if the labels are numbers, and otherwise the one at this position.
func Decides(classOrValue float64) Condition {
	return Condition{kind: condDecides, numbers: []float64{classOrValue}}
}

// SameDecision is the condition that the model decides as it does at x.
func SameDecision(x []float64) Condition {
	return Condition{kind: condSameDecision, x: slices.Clone(x)}
}

// And is the condition that all parts hold.
func And(parts ...Condition) Condition { return Condition{kind: condAnd, parts: slices.Clone(parts)} }

// Or is the condition that some part holds.
func Or(parts ...Condition) Condition { return Condition{kind: condOr, parts: slices.Clone(parts)} }

// Not is the condition that c does not hold.
func Not(c Condition) Condition { return Condition{kind: condNot, parts: []Condition{c}} }

// String states the condition.
func (c Condition) String() string {
	switch c.kind {
	case condWhere:
		return c.names[0]
	case condBetween:
		return fmt.Sprintf("%s is in %s", c.names[0], Interval{c.numbers[0], c.numbers[1]})
	case condNear:
		return perturbation{epsilon: c.numbers[0], features: c.names}.change()
	case condVarying:
		return Between(c.names[0], c.numbers[0], c.numbers[1]).String() + " and the other features are as given"
	case condAtMost:
		return c.sum() + " <= " + stated(c.numbers[0])
	case condAtLeast:
		return c.sum() + " >= " + stated(c.numbers[0])
	case condDecides:
		return "the decision is " + stated(c.numbers[0])
	case condSameDecision:
		return "the decision stays the same"
	case condNot:
		return fmt.Sprintf("not (%s)", c.parts[0])
	case condOr:
		return c.junction(" or ", "false")
	case condAnd:
	}
	return c.junction(" and ", "true")
}

func (c Condition) sum() string {
	terms := make([]string, len(c.names))
	for i, name := range c.names {
		if terms[i] = name; c.numbers[1+i] != 1 {
			terms[i] = stated(c.numbers[1+i]) + "*" + name
		}
	}
	if len(terms) == 0 {
		return "0"
	}
	return strings.ReplaceAll(strings.Join(terms, " + "), " + -", " - ")
}

func (c Condition) junction(word, empty string) string {
	if len(c.parts) == 0 {
		return empty
	}
	parts := make([]string, len(c.parts))
	for i, part := range c.parts {
		parts[i] = part.String()
		if len(parts) > 1 && (len(part.parts) > 1 || part.kind == condWhere || part.kind == condVarying) {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	return strings.Join(parts, word)
}

// reference returns the input whose decision c is about, or nil.
func (c Condition) reference() []float64 {
	if c.kind == condSameDecision {
		return c.x
	}
	return nil
}

// centred returns the Near or the Varying that all of c is within, or else the zero condition.
func (c Condition) centred() Condition {
	if c.kind == condNear || c.kind == condVarying {
		return c
	}
	for _, part := range c.parts {
		if found := part.centred(); found.x != nil && c.kind == condAnd {
			return found
		}
	}
	return Condition{}
}

// centre returns the input that c is about, or nil.
func (c Condition) centre() []float64 { return c.centred().x }

// around says that the features which c does not move stay as they are, if that is so and c does not say it.
func (c Condition) around() string {
	if c.centred().kind != condNear {
		return ""
	}
	return ", around the given input"
}

// isTrue says whether c is written as "true", which a statement can leave out.
func (c Condition) isTrue() bool { return c.String() == "true" }
