package formula

import (
	"fmt"
	"go/ast"
	"slices"
	"strconv"

	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Classes is a choice among classes: the one with the greatest score, and of equals the first.
type Classes struct {
	Scores []int // variables
	// Values has the number that stands for each class. It is nil if they have only names.
	Values []float64
	// Names has the name of each class, and Outputs the variable of the output that belongs to it. Either may be nil.
	Names   []string
	Outputs []int
}

// Decision is the name by which a formula speaks of the chosen class.
const Decision = "decision"

// wins holds when the class is the chosen one.
func (c *Classes) wins(class int) *logic.Formula { return logic.Atoms(logic.Wins(c.Scores, class)...) }

// listed spells the classes for an error.
func (c *Classes) listed() string {
	return words.First(len(c.Scores), 12, func(class int) string {
		if c.Values != nil {
			return fmt.Sprint(c.Values[class])
		}
		return strconv.Quote(c.Names[class])
	})
}

// Positions returns the classes of some scores, numbered from 0.
func Positions(scores []int) Classes {
	c := Classes{Scores: scores, Outputs: scores}
	for k := range scores {
		c.Values = append(c.Values, float64(k))
	}
	return c
}

// choice returns the classes that e chooses among, if it is argmax or a name of the decision.
func (r *reader) choice(e ast.Expr) (*Classes, error) {
	name, ok := nameOf(e)
	if !ok {
		return nil, nil
	}
	if r.Choice != nil {
		classes, err := r.Choice(name)
		if err != nil {
			return nil, r.errorf(e.Pos(), "%w", err)
		}
		return classes, nil
	}
	if !isArgmax(e) {
		return nil, nil
	} else if r.Outputs < 2 {
		return nil, r.errorf(e.Pos(), "argmax needs a model with several outputs")
	}
	return new(Positions(slice.Span(r.Inputs, r.Outputs))), nil
}

func isArgmax(e ast.Expr) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return ok && name.Name == "argmax"
}

// compareChoice reads a comparison of which one side chooses a class. It returns nil for any other.
func (r *reader) compareChoice(e *ast.BinaryExpr) (*logic.Formula, error) {
	for side, operands := range [][2]ast.Expr{{e.X, e.Y}, {e.Y, e.X}} {
		classes, err := r.choice(operands[0])
		if err != nil {
			return nil, err
		} else if classes == nil {
			continue
		}
		relation := relations[e.Op]
		if side == 1 && isOrdering(e.Op) {
			relation = logic.Greater - relation
		}
		chosen, err := r.chosen(classes, relation, operands[1])
		if err != nil && classes.Values != nil && !isArgmax(operands[0]) {
			if _, numeric := r.variables(operands[0]); numeric == nil {
				return nil, nil // a label that is a number may be compared with any term
			}
		}
		return chosen, err
	}
	return nil, nil
}

// chosen holds when the chosen class stands in the relation to e.
func (r *reader) chosen(classes *Classes, relation logic.Relation, e ast.Expr) (*logic.Formula, error) {
	if relation == logic.Equal || relation == logic.Unequal {
		class, err := r.class(classes, e)
		if err != nil {
			return nil, err
		} else if relation == logic.Unequal {
			return logic.Not(classes.wins(class)), nil
		}
		return classes.wins(class), nil
	}
	bound, ok := r.constant(e)
	if !ok || classes.Values == nil {
		return nil, r.errorf(e.Pos(), "only classes that are numbers have an order, and only against a number: compare with == or !=")
	}
	var allowed, others []*logic.Formula
	for class, v := range classes.Values {
		if v == bound && (relation == logic.AtMost || relation == logic.AtLeast) || v != bound && (v < bound) == (relation < logic.Equal) {
			allowed = append(allowed, classes.wins(class))
		} else {
			others = append(others, classes.wins(class))
		}
	}
	if len(allowed) == 1 {
		return allowed[0], nil
	}
	return logic.Among(allowed, others), nil
}

func (r *reader) constant(e ast.Expr) (float64, bool) {
	values, err := r.values(e)
	if err != nil || len(values) != 1 {
		return 0, false
	}
	return values[0].constant()
}

// class returns the one class that e stands for: by its number, its name, or its score.
func (r *reader) class(classes *Classes, e ast.Expr) (int, error) {
	name, named := nameOf(e)
	if v, ok := r.constant(e); ok && slices.Contains(classes.Values, v) {
		return slices.Index(classes.Values, v), nil
	} else if named && slices.Contains(classes.Names, name) {
		return slices.Index(classes.Names, name), nil
	}
	if _, indexed := ast.Unparen(e).(*ast.IndexExpr); named || indexed {
		variables, err := r.variables(e)
		if err != nil && classes.Values != nil {
			return 0, err
		}
		if len(variables) == 1 && slices.Contains(classes.Outputs, variables[0]) {
			return slices.Index(classes.Outputs, variables[0]), nil
		}
	}
	return 0, r.errorf(e.Pos(), "this is none of the classes, which are %s", classes.listed())
}

// bareClass reads the name of a class as the condition that it is chosen. It returns nil for anything else.
func (r *reader) bareClass(e ast.Expr) *logic.Formula {
	if _, named := nameOf(e); !named || r.Choice == nil {
		return nil
	}
	classes, _ := r.Choice(Decision)
	if classes == nil {
		return nil
	}
	chosen, _ := r.chosen(classes, logic.Equal, e)
	return chosen
}
