package uint

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/plan/dataset"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// ShareResult is the answer of [CertifiedAccuracy], [CertifiedRobustness] and [Share]: on how much of the data something is proved,
// as the features move ever farther from each row.
type ShareResult struct {
	Run
	Data      DataInfo
	Measure   string // what the shares are, in a few words
	Statement string // what must hold for a row to count
	Moved     FeatureSet
	Matching  int         // the rows that the shares are of: all, or those that may meet a premise
	Curve     []RowsShare // by rising epsilon
	Failing   []Row       // that do not count even as they are
	Fragile   []Row       // that count as they are, but not within the greatest epsilon; the most fragile first
	Reason    Reason      // why any row is undecided
}

// RowsShare is the share of the rows on which something holds within Epsilon.
type RowsShare struct {
	Epsilon                    float64
	Share                      Bracket
	Proved, Refuted, Undecided int // rows
}

// Row is a row of data with a counterexample near it.
type Row struct {
	Row     int     // its position in its file, from 0, as pandas and NumPy count
	Line    int     // in that file, or 0 if that is no text
	Label   string  // as the file spells it
	Epsilon Bracket // the least that reaches a counterexample; as narrow as the given epsilons allow
	// Decision is that at the Witness, which is the counterexample. Only the first thousand rows of a list have them.
	Decision string
	Witness  *Point
}

const mostWitnesses = 1000

// CertifiedAccuracy finds, for each epsilon, the share of the rows on which m is proved to decide as the label says, wherever
// the features move as in [Perturbation]. [Features] names those that move. For a model with a tolerance, the output must be that close to the label.
func CertifiedAccuracy(m *Model, d *Data, epsilons []float64, options ...Option) (*ShareResult, error) {
	return climb("CertifiedAccuracy", m, d, epsilons, options, func(c *call, l *ladder) error {
		answers, err := l.rightAnswers(&c.rule)
		l.Measure, l.Statement = "certified accuracy", "the decision is the label"
		if c.rule.banded {
			l.Statement = "the output is within " + stated(c.rule.tolerance) + " of the label"
		}
		l.question = func(k int) (*query.Query, error) { return changeOf(c, l.inputs[k], answers[k].same), nil }
		return err
	})
}

// CertifiedRobustness is [CertifiedAccuracy] for rows that need no labels: the decision must stay what it is at each row.
func CertifiedRobustness(m *Model, d *Data, epsilons []float64, options ...Option) (*ShareResult, error) {
	return climb("CertifiedRobustness", m, d, epsilons, options, func(c *call, l *ladder) error {
		l.Measure, l.Statement = "certified robustness", "the decision stays the same"
		l.question = func(k int) (*query.Query, error) {
			own, err := c.decisionAt(l.inputs[k])
			if errors.Is(err, errTooClose) {
				return nil, nil
			} else if err != nil {
				return nil, l.faultAt(k, err)
			}
			return changeOf(c, l.inputs[k], own.same), nil
		}
		return c.rule.undecided
	})
}

// changeOf asks for an input around x that does not meet a condition.
func changeOf(c *call, x []float64, same query.Case) *query.Query {
	d := explain.Decision{Graph: c.graph, Changed: query.Outside(same), Legal: c.domain.Legal(x), Also: c.domain.OneHotChoices(x)}
	return d.Query(query.Unbounded(len(x)))
}

// A ladder is a question about ever larger boxes around some rows.
type ladder struct {
	*traffic
	*ShareResult
	dataset.Ladder
	// question asks for a counterexample anywhere, for row k. It is nil if the row's own decision hangs on rounding.
	question func(k int) (*query.Query, error)
	asked    []int     // the rows that are climbed, if not all
	unsure   []int     // rows that may or may not belong among those
	radii    []float64 // of the rungs
}

// climb does what the questions over growing boxes share. Pose fills in the question.
func climb(name string, m *Model, d *Data, epsilons []float64, options []Option, pose func(*call, *ladder) error) (*ShareResult, error) {
	return perform(name, m, options, []optionKind{optFeatures}, func(c *call) (_ *ShareResult, err error) {
		l := &ladder{ShareResult: &ShareResult{}}
		if l.traffic, err = trafficOf(c, d); err != nil {
			return nil, err
		}
		epsilons = slices.Compact(slices.Sorted(slices.Values(epsilons)))
		if err := l.start(c, epsilons); err != nil {
			return nil, err
		}
		if err := pose(c, l); err != nil {
			return nil, err
		}
		l.Graph, l.Rows, l.Queries = cmp.Or(l.Graph, c.graph), slice.Pick(l.inputs, l.asked), func(at int) (func(int) (*query.Query, error), error) {
			return l.rungs(c, l.asked[at])
		}
		climbs, err := l.Solve(c.ctx, c.engines)
		if err != nil {
			return nil, err
		}
		l.report(c, epsilons, climbs)
		l.Run, l.ShareResult.Data = c.run(), l.info()
		return l.ShareResult, nil
	})
}

func (l *ladder) start(c *call, epsilons []float64) error {
	const mostEpsilons = 1000
	if len(epsilons) == 0 || len(epsilons) > mostEpsilons {
		return fmt.Errorf("give from 1 to %d values of epsilon; 0 asks about the rows as they are", mostEpsilons)
	}
	sets, err := c.sets()
	if err != nil {
		return err
	}
	l.Moved, l.asked, l.radii = c.together(sets), slice.Span(0, len(l.inputs)), slices.Compact(append([]float64{0}, epsilons...))
	l.Rungs = len(l.radii)
	for _, epsilon := range l.radii[1:] {
		if _, _, err := c.near(l.inputs[0], epsilon, l.Moved.Indices); err != nil {
			return err
		}
	}
	if l.Rungs > 1 {
		c.scope = l.scale(c, l.Moved.Indices)
	}
	return nil
}

// scale says where the ranges that give epsilon its meaning came from, unless they are the model's own, and which have no width.
func (t *traffic) scale(c *call, moved []int) string {
	var notes, still []string
	if t.ranged {
		notes = append(notes, "with ranges from all rows of the data's file")
	}
	for _, f := range slice.Pick(c.model.Features, moved) {
		if f.fromData() && f.Min == f.Max {
			still = append(still, f.Name)
		}
	}
	if still != nil {
		notes = append(notes, "with no room to move for "+list(still))
	}
	return strings.Join(notes, ", ")
}

func (l *ladder) rungs(c *call, k int) (func(rung int) (*query.Query, error), error) {
	x := l.inputs[k]
	q, err := l.question(k)
	if q == nil {
		return nil, err
	}
	return func(rung int) (*query.Query, error) {
		if rung == 0 {
			return q, nil
		}
		box, _, err := c.near(x, l.radii[rung], l.Moved.Indices)
		if err != nil {
			return nil, l.faultAt(k, err)
		}
		return c.domain.WithValues(c.late, q.Within(box), x)
	}, nil
}

func (l *ladder) report(c *call, epsilons []float64, climbs []dataset.Climb) {
	l.Matching = len(climbs) + len(l.unsure)
	for _, epsilon := range epsilons {
		var t dataset.Tally
		rung := slices.Index(l.radii, epsilon)
		for at, known := range climbs {
			t.Add(l.weights[l.asked[at]], rung < known.Proved, rung >= known.Refuted)
			if known.Proved <= rung && rung < known.Refuted {
				l.Reason = graver(l.Reason, c.reason(known.Reason))
			}
		}
		for _, k := range l.unsure {
			t.Add(l.weights[k], false, false)
		}
		l.Curve = append(l.Curve, RowsShare{epsilon, t.Share(), t.For, t.Against, t.Open})
	}
	for at, known := range climbs {
		if known.Refuted == 0 {
			l.Failing = append(l.Failing, l.row(c, l.asked[at], known))
		} else if known.Refuted < l.Rungs {
			l.Fragile = append(l.Fragile, l.row(c, l.asked[at], known))
		}
	}
	slices.SortStableFunc(l.Fragile, func(a, b Row) int { return cmp.Compare(a.Epsilon.Upper, b.Epsilon.Upper) })
	for _, rows := range [][]Row{l.Failing, l.Fragile} {
		for k := range rows {
			if row := &rows[k]; k < mostWitnesses && c.late.Err() == nil {
				row.Witness = c.point(row.Witness.Input)
				row.Decision = row.Witness.Decision
			} else {
				row.Witness = nil
			}
		}
	}
}

// graver returns the reason that more time would help with, if either is.
func graver(a, b Reason) Reason {
	if a == Settled || b == Settled {
		return max(a, b)
	}
	return min(a, b)
}

// row describes row k, with a witness that is still to be evaluated.
func (l *ladder) row(c *call, k int, known dataset.Climb) Row {
	at, x := int(l.rows[k]), l.inputs[k]
	r := Row{Row: at, Line: l.frame.Line(at), Witness: &Point{Input: x}}
	if l.frame.Label >= 0 {
		r.Label = l.frame.Text(at, l.frame.Label)
	}
	if known.Refuted == 0 {
		return r
	}
	r.Witness.Input = known.Witness
	for _, i := range l.Moved.Indices {
		if f, move := &c.model.Features[i], math.Abs(known.Witness[i]-x[i]); move > 0 && f.Categories != nil {
			r.Epsilon.Upper = max(r.Epsilon.Upper, 1)
		} else if move > 0 {
			r.Epsilon.Upper = max(r.Epsilon.Upper, move/(c.domain.Ranges.Hi[i]-c.domain.Ranges.Lo[i])*(1+8*round.Unit))
		}
	}
	r.Epsilon = Bracket{Lower: l.radii[max(known.Proved-1, 0)], Upper: min(r.Epsilon.Upper, l.radii[known.Refuted])}
	return r
}
