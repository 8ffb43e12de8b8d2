package uint

import (
	"errors"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/engine"
)

// All is the property that each of its parts holds; they may be of any kinds.
// [Verify] settles every part, in order, and reports them in the outcome's Parts.
// It is vacuous if a part is and none fails, as that part then says nothing.
func All(parts ...Property) Property { return compound{slices.Clone(parts)} }

const conjunction = "; and "

type compound struct{ parts []Property }

func (p compound) String() string {
	if len(p.parts) == 0 {
		return "all of no properties hold"
	}
	statements := make([]string, len(p.parts))
	for i, part := range p.parts {
		if statements[i] = "nil"; part != nil {
			statements[i] = part.String()
		}
	}
	return strings.Join(statements, conjunction)
}

func (compound) plan(*call) (*problem, error) {
	return nil, errors.New("a property made by All is several questions, and this call takes one: give it each part alone")
}

func (p compound) settle(c *call, e engine.Engine) (Outcome, error) {
	o := Outcome{Statement: p.String(), Verdict: Holds, Margin: engine.Anything()}
	if len(p.parts) == 0 {
		o.Verdict = Vacuous
		return o, nil
	}
	var statements []string
	gravity := [...]int{Holds: 0, Vacuous: 1, Unknown: 2, Violated: 3}
	for _, property := range p.parts {
		own := *c // a specification may change the arithmetic
		part, err := own.verify(property, e, nil)
		if err != nil {
			return o, err
		}
		o.Parts, statements = append(o.Parts, part), append(statements, part.Statement)
		if gravity[part.Verdict] > gravity[o.Verdict] {
			o.Verdict, o.Reason, o.Witness, o.Float32 = part.Verdict, part.Reason, part.Witness, part.Float32
			o.RoundingBound, o.Other = part.RoundingBound, part.Other
		}
	}
	o.Statement = strings.Join(statements, conjunction)
	return o, nil
}
