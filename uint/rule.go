package uint

import (
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/formula"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// A decider is the outputs that a model's decision is read from.
type decider struct {
	outputs    []int        // positions among the graph's outputs; nil if the file leaves them open
	label      *graph.Label // set if the file's label is picked by them
	whole      bool         // they are integers
	quantities bool         // they are no scores
}

// decider returns the tensor that was chosen, else the scores of the file's label, else an integer that is called label, else its only tensor.
func (m *Model) decider() (decider, error) {
	tensors, label := m.OutputTensors, m.file.Network.Label
	chosen := slices.IndexFunc(tensors, func(t Tensor) bool { return t.Name == m.Decider })
	if m.Decider == "" && label == nil && m.stated == Automatic && m.Threshold == 0 && m.Tolerance == 0 {
		chosen = slices.IndexFunc(m.file.Network.Outputs, func(t graph.Tensor) bool { return t.Name == "label" && t.Integer && t.Size == 1 })
	}
	switch scalars := !slices.ContainsFunc(tensors, func(t Tensor) bool { return len(t.Indices) != 1 }); {
	case m.Decider != "" && chosen < 0:
		return decider{}, fmt.Errorf("there is no output tensor %q; %s", m.Decider, words.Suggest(m.Decider, tensorNames(tensors)))
	case label != nil && (m.Decider == "" || chosen == label.Tensor || slices.Equal(tensors[chosen].Indices, label.Scores)):
		return decider{outputs: label.Scores, label: label}, nil
	case m.Decider != "" || len(tensors) == 1 || chosen >= 0 && tensors[chosen].Name != "":
		chosen = max(chosen, 0)
		t := m.file.Network.Outputs[chosen]
		return decider{outputs: tensors[chosen].Indices, whole: t.Integer, quantities: t.Quantities}, nil
	case scalars && (m.stated == Argmax || m.stated == Argmin):
		return decider{outputs: slice.Span(0, len(m.Outputs))}, nil
	}
	return decider{}, nil
}

// settleRule fills in the rule, if it was left open and the file settles it, and the classes.
func (m *Model) settleRule() error {
	d, err := m.decider()
	switch {
	case err != nil:
		return err
	case m.Rule > AboveThreshold:
		return fmt.Errorf("the rule is %s", m.Rule)
	case notFinite(m.Tolerance) || m.Tolerance < 0:
		return fmt.Errorf("the tolerance is %v, and must be zero or more", m.Tolerance)
	case notFinite(m.Threshold):
		return fmt.Errorf("the threshold is %v", m.Threshold)
	case m.Rule == Automatic && m.Tolerance > 0:
		m.Rule = WithinTolerance
	case m.Rule == Automatic && m.Threshold != 0:
		m.Rule = AboveThreshold
	case d.label != nil && m.Rule != AboveThreshold && m.Tolerance == 0:
		if m.Rule = Argmax; d.label.Least {
			m.Rule = Argmin
		}
	case m.Rule == Automatic && (len(d.outputs) == 1 || d.quantities):
		m.Rule = WithinTolerance
	case m.Rule == Automatic && d.outputs != nil:
		m.Rule = Argmax
	}
	switch {
	case (m.Rule == Argmax || m.Rule == Argmin) && len(d.outputs) == 1:
		return fmt.Errorf("the rule %s needs several outputs, and the network has one", m.Rule)
	case m.Rule == AboveThreshold && len(d.outputs) > 1:
		return fmt.Errorf("a threshold needs one score, and %s decide", count(len(d.outputs), "output"))
	case m.Rule == AboveThreshold && m.Threshold == 0 && d.outputs != nil:
		if from, _ := m.file.Network.Graph.Source(m.file.Network.Graph.Output, d.outputs[0]); m.file.Network.Graph.Nodes[from].Func.Kind == graph.Sigmoid {
			m.Threshold = 0.5 // a sigmoid is above zero everywhere
		}
	}
	m.Classes = m.classes(d)
	return nil
}

func (m *Model) classes(d decider) (names []string) {
	switch {
	case d.label != nil:
		return slices.Clone(d.label.Classes)
	case m.Rule == AboveThreshold && d.outputs != nil:
		name := m.Outputs[d.outputs[0]].Name
		return []string{name + " <= " + stated(m.Threshold), name + " > " + stated(m.Threshold)}
	case len(d.outputs) > 1:
		names = slice.Pick(m.outputNames(), d.outputs)
	}
	return names
}

// A rule is how one call reads the decision off the outputs.
type rule struct {
	decider
	model *Model
	// graph has the model's outputs, and after them any scores that are not among them.
	graph *graph.Graph
	// Each class has a score among the graph's outputs. The greatest wins, and of equals the first.
	scores  []int
	classes []string
	// values has, for each class, the output that it stands for; the logit of one that is a softmax.
	values []int
	// greatest has the scores by which the greatest output wins, whatever the rule.
	greatest []int
	// If banded is set, the decision is that each of the watched outputs stays within the tolerance.
	banded    bool
	tolerance float64
	watched   []int
	undecided error // why the model has no decision
}

// rule returns the rule of a call that has the given tolerance, or zero for none.
func (m *Model) rule(g *graph.Graph, tolerance float64) (r rule, err error) {
	if r.decider, err = m.decider(); err != nil {
		return r, fmt.Errorf("%s: %w", m.Name, err)
	}
	r.model, r.graph, r.classes, r.watched = m, g, m.classes(r.decider), r.outputs
	if r.classes != nil {
		if err := r.addScores(); err != nil {
			return r, err
		}
	}
	if r.label != nil && m.Decider == "" || r.outputs == nil {
		r.watched = slice.Span(0, len(m.Outputs))
		if r.label != nil && len(m.OutputTensors) > 1 {
			r.watched = slices.DeleteFunc(r.watched, func(j int) bool { return slices.Contains(m.OutputTensors[r.label.Tensor].Indices, j) })
		}
	} else if r.label != nil && r.watched[0] >= len(m.Outputs) {
		r.watched = m.OutputTensors[r.label.Tensor].Indices
	}
	switch r.banded, r.tolerance = true, tolerance; {
	case tolerance > 0:
	case m.Rule != WithinTolerance && m.Tolerance > 0:
		r.banded = false
		r.undecided = fmt.Errorf("%s has both the rule %s and a tolerance: drop one of them from its description", m.Name, m.Rule)
	case m.Rule == WithinTolerance && m.Tolerance > 0:
		r.tolerance = m.Tolerance
	case r.outputs == nil:
		r.undecided = m.whichTensor()
	case m.Rule != WithinTolerance:
		r.banded = false
	case r.whole:
		r.tolerance = 0.5
	default:
		r.undecided = fmt.Errorf("%s does not say how far its output may move and still be the same decision: give it a tolerance, or for a score a threshold", m.Name)
	}
	return r, nil
}

func (m *Model) whichTensor() error {
	tensors := slice.Map(m.OutputTensors, func(t Tensor) string { return fmt.Sprintf("%q (%s)", t.Name, count(len(t.Indices), "value")) })
	return fmt.Errorf("%s has the output tensors %s: choose the one that decides, as the Decider of its description or with --output",
		m.Name, list(tensors))
}

// addScores gives the graph the scores that are not outputs already. A softmax is
// ranked by its logits, whose margins mean more and whose bounds are tighter.
func (r *rule) addScores() (err error) {
	m, g, b := r.model, r.graph, r.graph.Extend()
	parts, next := []graph.ID{g.Output}, g.Outputs()
	add := func(a graph.ID) (positions []int) {
		positions, next = append(positions, slice.Span(next, b.Size(a))...), next+b.Size(a)
		parts = append(parts, a)
		return positions
	}
	r.values = r.outputs
	r.greatest = r.outputs
	ranked, elements := g.Output, r.outputs
	if softmax, places := softmaxOf(g, r.outputs); softmax != 0 {
		r.greatest = add(logitsOf(b, softmax, places))
		r.values = slices.Clone(r.greatest)
		for class, at := range places {
			if at == masked {
				r.values[class] = r.outputs[class]
			}
		}
		if !slices.Contains(places, masked) && g.Nodes[softmax].Format.Unit() <= graph.Float32.Unit() {
			ranked, elements = g.Nodes[softmax].Args[0], places
		}
	}
	if l, ok := rewrite.LevelsOf(g, ranked, elements...); ok && m.Rule != AboveThreshold { // exact, so that a tie is known to be one
		r.greatest = add(b.Binary(graph.Mul, b.Elements(l.Node, l.Places), b.Const(l.Step)))
	}
	switch r.scores = r.greatest; {
	case m.Rule == AboveThreshold:
		r.values = []int{r.outputs[0], r.outputs[0]}
		r.scores = append(add(b.Const(m.Threshold)), r.outputs[0])
	case r.label != nil && r.label.Least, r.label == nil && m.Rule == Argmin:
		r.values, r.greatest = r.outputs, r.outputs // the least results of a softmax may tie at zero
		r.scores = add(b.Binary(graph.Sub, b.Const(0), b.Elements(g.Output, r.outputs)))
	}
	if len(parts) > 1 {
		r.graph, err = b.Finish(b.Concat(parts...))
	}
	return err
}

// variables returns the variables of some of the graph's outputs.
func (r *rule) variables(outputs []int) []int {
	variables := slices.Clone(outputs)
	for k := range variables {
		variables[k] += r.graph.Inputs()
	}
	return variables
}

// wins returns the condition that a class is chosen.
func (r *rule) wins(class int) query.Case { return logic.Wins(r.variables(r.scores), class) }

// class returns the class that a number stands for: its label if the classes are labelled by numbers, and otherwise its position.
func (r *rule) class(v float64) (int, error) {
	m := r.model
	if r.label != nil && r.label.Values != nil {
		if class := slices.Index(r.label.Values, v); class >= 0 {
			return class, nil
		}
		return 0, fmt.Errorf("%s has no class %v: its labels are %s", m.Name, v, list(r.classes))
	}
	if fractional(v) || !(v >= 0 && v < float64(len(r.classes))) {
		return 0, fmt.Errorf("%s has no class %v: they count from 0 to %d", m.Name, v, len(r.classes)-1)
	}
	return int(v), nil
}

// choice returns the classes that a name in a formula chooses among, or nil if it is no such name.
func (r *rule) choice(name string) (*formula.Classes, error) {
	m := r.model
	labelled := r.label != nil && name == m.OutputTensors[r.label.Tensor].Name
	if _, err := m.variables(name); !labelled && name != "argmax" && (err == nil || name != formula.Decision && name != "label") {
		return nil, nil
	}
	switch {
	case r.outputs == nil:
		return nil, m.whichTensor()
	case r.scores == nil:
		return nil, fmt.Errorf("%s needs a model with several outputs, or a threshold", name)
	}
	classes := formula.Positions(r.variables(r.scores))
	classes.Names, classes.Outputs = r.classes, r.variables(r.outputs)
	switch {
	case m.Rule == AboveThreshold:
		classes.Outputs = []int{-1, classes.Outputs[0]}
	case name == "argmax" && r.label == nil:
		classes.Scores = r.variables(r.greatest)
	case name != "argmax" && r.label != nil:
		classes.Values = r.label.Values
	}
	return &classes, nil
}
