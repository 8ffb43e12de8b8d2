package uint

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats"
)

// Model is a network with the meaning of its inputs and outputs.
// No call changes it, so goroutines may share it.
type Model struct {
	Info
	Samples [][]float64 // typical inputs
	LeftOut LeftOut     // of its data

	file   formats.File
	stated Rule // as it was described
}

// LeftOut is what was passed over when a model's data was read.
type LeftOut struct {
	Notes []string // which columns and lines, and why
	Rows  []int    // the positions, among all rows of data, of those that had an empty cell
}

// String joins the notes.
func (l LeftOut) String() string { return strings.Join(l.Notes, "; ") }

// Info is what every result keeps of its model.
type Info struct {
	Name     string
	Origin   Origin
	SHA256   string // of the network's file, in hexadecimal
	Features []Feature
	Outputs  []Output
	// InputTensors and OutputTensors are those of the network's file.
	InputTensors, OutputTensors []Tensor
	Decider                     string   // the output tensor that decides, if one was chosen
	Rule                        Rule     // Automatic only while a Decider must still be chosen
	Tolerance                   float64  // for the rule WithinTolerance
	Threshold                   float64  // for the rule AboveThreshold
	Classes                     []string // as decisions print: the file's labels, or else the names of the outputs
}

// Feature describes one input of a network.
type Feature struct {
	Name  string
	Group string // shared by features of one kind; may be empty
	Step  int    // place in the group's history, greater for newer; ties go by position
	Unit  string
	// Min and Max give the range of the feature. In a Description they are limits, which every
	// question respects. Leave both zero, or one infinite, to take it from Values or else from the data.
	// In a Model they are infinite if the range is not known.
	Min, Max float64
	Values   []float64 // the legal values of a discrete feature
	Whole    bool      // it takes only whole numbers
	OneHot   string    // names a set of features of which exactly one is 1, and the others are 0
	// Categories names the values 0, 1, 2, …, which then have no order: any change counts as the whole range.
	// An input that is a string has those of its file, and Values says which of them are legal.
	Categories []string

	// Observed is the range in the data; leave it zero to take it from the samples. It gives
	// epsilon its scale, and stands in for bounds that a question leaves open, but limits nothing.
	Observed Interval
	// MinObserved and MaxObserved say, in a Model, that an end of the range is only observed.
	MinObserved, MaxObserved bool
}

// Output describes one output of a network. A classifier's outputs are named after its classes.
type Output struct {
	Name string
	Unit string
}

// Rule says when two outputs are the same decision.
type Rule uint8

// The rules. Of tied outputs the first is chosen, as in a runtime.
const (
	Automatic       Rule = iota // by the tolerance or threshold that is given, else by the file's label, else Argmax of its one tensor
	Argmax                      // the same output is the greatest
	Argmin                      // the same output is the least
	WithinTolerance             // no output differs by more than the tolerance
	AboveThreshold              // the one score is on the same side of the threshold
)

// String returns the rule's name in a description file.
func (r Rule) String() string {
	return nameOf(r, "automatic", "argmax", "argmin", "tolerance", "threshold")
}

// Origin says who made a model.
type Origin uint8

// The origins.
const (
	UserFile  Origin = iota // the user's own
	Published               // a paper's authors published it
	Shipped                 // UINT Lab trained it
	Built                   // UINT Lab set its weights without training, as an example or a stand-in
)

// String says the origin in words.
func (o Origin) String() string {
	return nameOf(o, "your own file", "published by its authors", "trained by UINT Lab", "built by UINT Lab, not trained")
}

func nameOf[T ~uint8](v T, names ...string) string {
	if int(v) >= len(names) {
		return fmt.Sprintf("invalid (%d)", uint8(v))
	}
	return names[v]
}

// checkFields is check, and also refuses values that a user has set since the model was made, if no description could.
func (m *Model) checkFields() error {
	if err := m.check(); err != nil {
		return err
	}
	var flaw string
	badRange := slices.IndexFunc(m.Features, func(f Feature) bool {
		return !(f.Min <= f.Max) || math.IsInf(f.Min, 1) || math.IsInf(f.Max, -1) || slices.ContainsFunc(f.Values, notFinite) ||
			notFinite(f.Observed.Max-f.Observed.Min)
	})
	switch {
	case badRange >= 0:
		flaw = "the range or a legal value of " + m.Features[badRange].Name
	case !m.ruleFits():
		flaw = "its rule"
	case notFinite(m.Tolerance) || m.Tolerance < 0:
		flaw = "its tolerance"
	case slices.ContainsFunc(m.Samples, func(x []float64) bool { return len(x) != len(m.Features) }):
		flaw = "the length of a sample"
	default:
		return nil
	}
	return fmt.Errorf("%s: %s is no longer valid: change a model with Describe", m.Name, flaw)
}

func (m *Model) ruleFits() bool {
	d, err := m.decider()
	switch {
	case err != nil || m.Rule > AboveThreshold || notFinite(m.Threshold):
		return false
	case d.outputs == nil || m.Rule == WithinTolerance:
		return true
	}
	return m.Rule != Automatic && (m.Rule == AboveThreshold) == (len(d.outputs) == 1)
}

// Sample returns a copy of sample i. If there is none it returns nil, which
// every call that takes an input refuses.
func (m *Model) Sample(i int) []float64 {
	if m == nil || i < 0 || i >= len(m.Samples) {
		return nil
	}
	return slices.Clone(m.Samples[i])
}

// Select is [Info.Select] for the model's features.
func (m *Model) Select(features ...string) ([]int, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	return m.Info.Select(features...)
}

// String sums the model up in a few lines.
func (m *Model) String() string {
	if m == nil {
		return "<nil>"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s): %s, %s, %s\n", m.Name, m.Origin,
		count(len(m.Features), "feature"), count(len(m.Outputs), "output"), count(len(m.Samples), "sample"))
	var sets []string
	for _, set := range m.groups() {
		if len(set.Indices) > 1 {
			set.Name += fmt.Sprintf(" (%d)", len(set.Indices))
		}
		sets = append(sets, set.Name)
	}
	fmt.Fprintf(&text, "features: %s\noutputs: %s\ndecision: %s", list(sets), list(m.outputNames()), m.RuleText())
	if m.LeftOut.Notes != nil {
		fmt.Fprintf(&text, "\nleft out of the data: %s", m.LeftOut)
	}
	return text.String()
}

// RuleText says in words what the decision is.
func (info Info) RuleText() string {
	text := info.Rule.String()
	switch {
	case info.Rule == Automatic:
		return "not chosen among the output tensors " + list(tensorNames(info.OutputTensors))
	case info.Rule == WithinTolerance:
		text += " " + stated(info.Tolerance)
	case info.Rule == AboveThreshold:
		text += " " + stated(info.Threshold)
	case len(info.Classes) > 0 && !slices.Contains(info.outputNames(), info.Classes[0]):
		return "the label, one of " + list(info.Classes)
	}
	if info.Decider != "" {
		text += " of " + info.Decider
	}
	return text
}
