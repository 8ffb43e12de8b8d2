package uint

import (
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/formats/guard"
	"github.com/uintlab/uintlab/internal/plan/dataset"
	"github.com/uintlab/uintlab/internal/plan/envelope"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/slice"
)

const (
	optMostRules optionKind = "MostRules"

	defaultRules = 4
	// guidingRows and guidingValues bound the part of the data by which the rules are chosen.
	guidingRows, guidingValues = 20_000, 1 << 22
)

// MostRules is how many rules an [Envelope] may have. The default is 4.
func MostRules(n int) Option { return numeric(optMostRules, float64(n)) }

// EnvelopeResult is the answer of [Envelope]. An input is inside the envelope if it is within the Bounds, has
// legal values, and meets one of the Rules.
type EnvelopeResult struct {
	Run
	Data      DataInfo
	Statement string     // the property in words
	Bounds    []Interval // for each feature: its range, stretched to hold the rows
	Whole     []int      // the features that take only whole numbers
	Rules     []SafeBox
	Covers    Bracket // the share of the rows that is inside
	Holds     Bracket // the share on which the property holds, which no envelope can exceed
	Reason    Reason  // why the search ended early; what it found is proved all the same
}

// SafeBox is one rule of an envelope: a box in which the property is proved.
type SafeBox struct {
	Formula string     // its conditions, in the syntax of [Where]
	Box     []Interval // for each feature
	// Covers is its share of the rows, and Adds the part of that which no earlier rule has.
	Covers, Adds Bracket
}

// Envelope finds a few readable rules within which a property is proved, and which cover as much of the data as it can manage.
// A system can then trust the model inside them, and fall back to another method elsewhere: see [EnvelopeResult.SaveGuard].
//
// The property is about one input, as [Formula] and [Agrees] are. [Features] names those that a rule may speak of, and [MostRules] says how many there may be.
func Envelope(m *Model, d *Data, p Property, options ...Option) (*EnvelopeResult, error) {
	return perform("Envelope", m, options, []optionKind{optFeatures, optMostRules}, func(c *call) (*EnvelopeResult, error) {
		t, err := trafficOf(c, d)
		if err != nil {
			return nil, err
		}
		sets, err := c.sets()
		if err != nil {
			return nil, err
		}
		search := envelope.Problem{Inputs: union("", sets).Indices, Most: int(min(c.number(optMostRules, defaultRules), mostCells))}
		if search.Most < 1 {
			return nil, errors.New("the option MostRules needs at least one")
		}
		asked, err := t.planOnRows(c, p)
		if err != nil && !stopped(err) {
			return nil, err
		}
		r := &EnvelopeResult{Data: t.info(), Statement: statementOf(p), Holds: Bracket{Upper: 1}}
		if search.Hull = r.bound(c, t.inputs); err != nil {
			r.Run, r.Reason = c.run(), c.reason(engine.Stopped)
			return r, nil
		}
		search.Graph, search.Bad = asked.graph, asked.query
		if r.Holds, err = guide(c, t, &search); err != nil {
			return nil, err
		}
		search.Progress = func(n int) { c.progress.Set(float64(n)/float64(search.Most), "%s", count(n, "rule")) }
		boxes, reason, err := search.Solve(c.ctx, c.engines)
		r.Reason, r.Model = c.reason(reason), c.model.Info
		r.take(t, boxes)
		r.Run = c.run()
		return r, err
	})
}

// bound fills in what every rule keeps to.
func (r *EnvelopeResult) bound(c *call, rows [][]float64) query.Box {
	hull := query.PointBox(rows[0])
	for _, x := range extremeRows(slices.Values(rows)) {
		hull = hull.Including(x)
	}
	for i, f := range c.model.Features {
		if !notFinite(f.Max - f.Min) {
			hull.Lo[i], hull.Hi[i] = min(hull.Lo[i], f.Min), max(hull.Hi[i], f.Max)
		}
		if f.Whole || c.domain.Whole(i) {
			hull.Lo[i], hull.Hi[i], r.Whole = max(hull.Lo[i], -guard.LargestWhole), min(hull.Hi[i], guard.LargestWhole), append(r.Whole, i)
		}
	}
	hull = hull.Meet(c.domain.Limits(nil)).Meet(*c.domain.Drawn)
	r.Bounds = intervalsOf(hull)
	return hull
}

// guide gives the search its rows, and returns the share of all rows on which the property holds.
func guide(c *call, t *traffic, search *envelope.Problem) (Bracket, error) {
	ctx, cancel := engine.Share(c.ctx, 4)
	defer cancel()
	fails, err := dataset.Meets(ctx, c.engines, search.Graph, search.Bad, t.inputs)
	var holds dataset.Tally
	for k, status := range fails {
		holds.Add(t.weights[k], status == engine.Unsat, status == engine.Sat)
	}
	for _, k := range drawn(min(guidingRows, 1+guidingValues/len(c.model.Features)), len(t.inputs), 0) {
		if weight := t.weights[k]; search.Hull.Contains(t.inputs[k]) {
			if fails[k] == engine.Sat {
				weight = 0
			}
			search.Rows, search.Weights = append(search.Rows, t.inputs[k]), append(search.Weights, weight)
		}
	}
	return holds.Share(), err
}

// take makes the boxes rules, and counts the rows that a guard lets in.
func (r *EnvelopeResult) take(t *traffic, boxes []query.Box) {
	for _, b := range boxes {
		r.Rules = append(r.Rules, SafeBox{Formula: r.formulaOf(intervalsOf(b)), Box: intervalsOf(b)})
	}
	g, covers, adds := r.guard(), make([]dataset.Tally, len(boxes)), make([]dataset.Tally, len(boxes))
	var all dataset.Tally
	for k, x := range t.inputs {
		inside, earlier := g.Contains(x), false
		all.Add(t.weights[k], inside, true)
		for j, b := range boxes {
			here := inside && b.Contains(x)
			covers[j].Add(t.weights[k], here, true)
			adds[j].Add(t.weights[k], here && !earlier, true)
			earlier = earlier || here
		}
	}
	r.Covers = all.Share()
	for j := range r.Rules {
		r.Rules[j].Covers, r.Rules[j].Adds = covers[j].Share(), adds[j].Share()
	}
}

func (r *EnvelopeResult) formulaOf(box []Interval) string {
	var conditions []string
	for i, side := range box {
		f, name := r.Model.Features[i], r.Model.Features[i].Name
		if !token.IsIdentifier(name) {
			name = strconv.Quote(name)
		}
		switch {
		case side == r.Bounds[i]:
		case f.Categories != nil:
			inside := slices.DeleteFunc(slices.Clone(f.Values), func(v float64) bool { return v < side.Min || v > side.Max })
			either := strings.Join(slice.Map(inside, func(v float64) string { return fmt.Sprintf("%s == %q", name, f.Categories[int(v)]) }), " || ")
			if len(inside) > 1 {
				either = "(" + either + ")"
			}
			conditions = append(conditions, either)
		case side.Min == side.Max:
			conditions = append(conditions, name+" == "+decimal.Exact(side.Min))
		default:
			if side.Min > r.Bounds[i].Min {
				conditions = append(conditions, name+" >= "+decimal.Exact(side.Min))
			}
			if side.Max < r.Bounds[i].Max {
				conditions = append(conditions, name+" <= "+decimal.Exact(side.Max))
			}
		}
	}
	if conditions == nil {
		return "true"
	}
	return strings.Join(conditions, " && ")
}

func intervalsOf(b query.Box) []Interval {
	return slice.Map(slice.Span(0, len(b.Lo)), func(i int) Interval { return Interval{b.Lo[i], b.Hi[i]} })
}

func boxOf(sides []Interval) query.Box {
	return query.Box{Lo: slice.Map(sides, func(i Interval) float64 { return i.Min }), Hi: slice.Map(sides, func(i Interval) float64 { return i.Max })}
}

// whole reports whether r's lists fit each other, which a user may have changed.
func (r *EnvelopeResult) whole() bool {
	return r != nil && len(r.Bounds) > 0 && len(r.Bounds) == len(r.Model.Features) &&
		!slices.ContainsFunc(r.Rules, func(rule SafeBox) bool { return len(rule.Box) != len(r.Bounds) })
}

func (r *EnvelopeResult) guard() guard.Guard {
	g := guard.Guard{Hull: boxOf(r.Bounds), Boxes: slice.Map(r.Rules, func(rule SafeBox) query.Box { return boxOf(rule.Box) })}
	for i, f := range r.Model.Features {
		g.Inputs = append(g.Inputs, guard.Input{Name: f.Name, Whole: slices.Contains(r.Whole, i), Values: f.Values, Categories: f.Categories})
	}
	for _, set := range r.Model.oneHotSets() {
		g.OneHot = append(g.OneHot, set.Indices)
	}
	return g
}

// Contains reports whether x is inside the envelope, as the saved guard does.
func (r *EnvelopeResult) Contains(x []float64) bool { return r.whole() && r.guard().Contains(x) }

// SaveGuard writes a function that is true only inside the envelope: in Go if the path ends in .go, and in C for .c or .h.
// It is named after the file, so envelope.go has InEnvelope and envelope.h has in_envelope. It needs no library.
func (r *EnvelopeResult) SaveGuard(path string) error {
	if !r.whole() {
		return errors.New("the envelope is incomplete: make one with uint.Envelope")
	}
	g := r.guard()
	g.About = [][2]string{{"Property", r.Statement}, {"Model", r.Model.Name}, {"SHA-256 of its file", r.Model.SHA256}, {"Proved by", r.Method()}}
	source, err := g.Source(path)
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return files.WriteBytes(path, []byte(source))
}
