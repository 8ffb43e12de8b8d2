package uint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/formats"
	"github.com/uintlab/uintlab/internal/formats/formula"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/plan/tworun"
	"github.com/uintlab/uintlab/internal/query/domain"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// The names of two runs start with these.
const (
	firstRun  = "first_"
	secondRun = "second_"
)

// TwoRuns is a property of any two inputs that differ only in some features:
//
//	uint.TwoRuns{Vary: "buffer", Given: "abs(second_buffer - first_buffer) <= 0.1", Then: "abs(second_rate - first_rate) <= 0.5"}
//
// Given and Then are written as for [Where], with first_ or second_ before each
// name. A classifier also has first_class and second_class, the chosen positions.
// In a violation the outcome's Reference is the first input, and its Witness the second.
//
// A claim that only just holds for two equal inputs tends to stay Unknown.
// [Monotone] has its own way to prove that.
type TwoRuns struct {
	Vary        string    // a feature, a group, or several joined by "+"; empty for all
	Within      Condition // met by both inputs, and read as in [Implies]
	Given, Then string    // Given may be empty
}

// String states the property in words.
func (p TwoRuns) String() string {
	text := p.Then + " for any two inputs"
	if p.Vary != "" {
		text += " that differ only in " + p.Vary
	}
	if p.Given != "" {
		text += ", given " + p.Given
	}
	return text + where(p.Within)
}

// pair returns two copies of the call's graph. If the formulas speak of the class, each has it as its last output.
func (p TwoRuns) pair(c *call) (*tworun.Pair, error) {
	varied, err := slice.Span(0, len(c.model.Features)), error(nil)
	if p.Vary != "" {
		varied, err = c.model.Select(p.Vary)
	}
	if err != nil {
		return nil, err
	}
	g, text := c.graph, p.Given+p.Then
	if c.rule.scores != nil && (strings.Contains(text, firstRun+"class") || strings.Contains(text, secondRun+"class")) {
		if g, err = tworun.WithClass(g, c.rule.scores); err != nil {
			return nil, err
		}
	}
	return tworun.NewPair(g, varied)
}

// checkMovesIn refuses a region in which one of the named sets of features cannot move at all.
func checkMovesIn(c *call, r domain.Region, names ...string) error {
	box := r.Hull()
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	for _, name := range names {
		features, err := c.model.Select(name)
		if err != nil {
			return err
		} else if !slices.ContainsFunc(features, func(i int) bool { return box.Lo[i] != box.Hi[i] }) {
			return c.model.noWidth(features[0])
		}
	}
	return c.checkOneHot(names)
}

// parsePair reads a formula about both runs.
func parsePair(c *call, pair *tworun.Pair, text string) (*logic.Formula, error) {
	m := c.model
	resolve := func(name string) ([]int, error) {
		place := pair.First
		bare, ok := strings.CutPrefix(name, firstRun)
		if !ok {
			if bare, ok = strings.CutPrefix(name, secondRun); !ok {
				return nil, fmt.Errorf("say which run %q is of: %s%[1]s or %[3]s%[1]s", name, firstRun, secondRun)
			}
			place = pair.Second
		}
		variables, err := m.variables(bare)
		if class := len(m.Features) + c.graph.Outputs(); err != nil && bare == "class" && class < len(place) {
			variables, err = []int{class}, nil
		} else if err != nil && bare == "class" && c.rule.outputs == nil {
			err = m.whichTensor()
		}
		return slice.Pick(place, variables), err
	}
	// With no inputs or outputs of its own, the scope has no x, y or argmax that would mix the runs.
	f, err := formula.Parse(text, formula.Scope{Resolve: resolve})
	if err != nil {
		return nil, fmt.Errorf("the formula %.200q: %w", text, err)
	}
	return f, nil
}

func (p TwoRuns) plan(c *call) (*problem, error) {
	if p.Then == "" {
		return nil, errors.New("a TwoRuns needs a formula as its Then")
	}
	within, err := c.within(p.Within)
	if err != nil {
		return nil, err
	}
	pair, err := p.pair(c)
	if err = cmp.Or(err, checkMovesIn(c, within, p.Vary)); err != nil {
		return nil, err
	}
	given, err := parsePair(c, pair, cmp.Or(p.Given, "true"))
	if err != nil {
		return nil, err
	}
	then, err := parsePair(c, pair, p.Then)
	if err != nil {
		return nil, err
	}
	asked := &problem{graph: pair.Graph, statement: p.String() + within.String(), show: func(w *engine.Witness, o *Outcome) { showPair(c, pair, w, o) }}
	if asked.premise, err = pair.Query(c.ctx, within.Query, given); err == nil {
		asked.query, err = pair.Query(c.ctx, within.Query, logic.And(given, logic.Not(then)))
	}
	return asked, err
}

func showPair(c *call, pair *tworun.Pair, w *engine.Witness, o *Outcome) {
	first, second := pair.Split(w.X)
	o.Reference, o.Witness = c.point(first), c.point(second)
}

// Dual returns two copies of m side by side, as one model, for verifiers that see
// only one run. Its features are m's twice over, as first_name and second_name.
// Its outputs, difference_name, are the first copy's less the second's.
func Dual(m *Model) (*Model, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	g, err := tworun.Difference(m.file.Network.Given())
	if err != nil {
		return nil, err
	}
	d := Description{Name: "dual of " + m.Name, Rule: WithinTolerance, Tolerance: m.Tolerance}
	features := m.Description().Features
	d.Features = slices.Concat(prefixed(firstRun, features), prefixed(secondRun, features))
	d.Outputs = slice.Map(m.Outputs, func(o Output) Output { return Output{"difference_" + o.Name, o.Unit} })
	return m.derived(g, d)
}

// derived makes a model of a graph that was built from copies of m.
func (m *Model) derived(g *graph.Graph, d Description) (*Model, error) {
	format := graph.Real
	if g.Rounded() {
		format = graph.Float32 // which only names the tensors' type
	}
	return newModel(formats.File{Network: graph.Plain(g, format)}, d, m.Origin, m.SHA256)
}

func prefixed(prefix string, features []Feature) []Feature {
	features = slices.Clone(features)
	for i := range features {
		if features[i] = features[i].declared(); features[i].OneHot != "" {
			features[i].OneHot = prefix + features[i].OneHot
		}
		if features[i].Name = prefix + features[i].Name; features[i].Group != "" {
			features[i].Group = prefix + features[i].Group
		}
	}
	return features
}
