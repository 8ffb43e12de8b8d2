package uint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/support/files"
)

// descriptionVersion is the newest format of a description file.
const descriptionVersion = 2

// A storedDescription is a description file.
type storedDescription struct {
	Version    float64         `json:"uintlab"`
	Name       string          `json:"name,omitempty"`
	InputNode  string          `json:"input_node,omitempty"`
	OutputNode string          `json:"output_node,omitempty"`
	Units      string          `json:"units,omitempty"`
	Features   []storedFeature `json:"features,omitempty"`
	Outputs    []storedOutput  `json:"outputs,omitempty"`
	Decider    string          `json:"decider,omitempty"`
	Rule       string          `json:"rule,omitempty"`
	Threshold  float64         `json:"threshold,omitempty"`
	Tolerance  float64         `json:"tolerance,omitempty"`
	Samples    [][]*float64    `json:"samples,omitempty"` // pointers, or null would be read as zero
	Data       string          `json:"data,omitempty"`
}

type storedFeature struct {
	Name     string     `json:"name,omitempty"`
	Group    string     `json:"group,omitempty"`
	Step     int        `json:"step,omitempty"`
	Unit     string     `json:"unit,omitempty"`
	Min      *float64   `json:"min,omitempty"`
	Max      *float64   `json:"max,omitempty"`
	Values   []*float64 `json:"values,omitempty"`
	Whole    bool       `json:"whole,omitempty"`
	OneHot   string     `json:"one_hot,omitempty"`
	Observed []*float64 `json:"observed,omitempty"`
}

type storedOutput struct {
	Name string `json:"name,omitempty"`
	Unit string `json:"unit,omitempty"`
}

// SaveDescription writes m's description as JSON. [Load] reads it if it has the
// network's file name, with .json for its ending. The nodes of a frozen graph that
// an older description at path names are kept.
func (m *Model) SaveDescription(path string) error {
	if err := m.check(); err != nil {
		return err
	}
	s := storedDescription{Version: descriptionVersion, Name: m.Name, Decider: m.Decider, Tolerance: m.Tolerance, Threshold: m.Threshold}
	if m.stated != Automatic {
		s.Rule = m.stated.String()
	}
	if m.nnet != nil {
		s.Units = unitsName(m.normalised)
	}
	if old, _ := readDescription(path); old != nil { // one that cannot be read is simply replaced
		s.InputNode, s.OutputNode = old.InputNode, old.OutputNode
	}
	for _, f := range m.Features {
		limits := f.limits()
		stored := storedFeature{f.Name, f.Group, f.Step, f.Unit, ifFinite(limits.Min), ifFinite(limits.Max), pointersTo(f.Values), f.Whole, f.OneHot, nil}
		if f.Observed != (Interval{}) {
			stored.Observed = pointersTo([]float64{f.Observed.Min, f.Observed.Max})
		}
		s.Features = append(s.Features, stored)
	}
	for _, o := range m.Outputs {
		s.Outputs = append(s.Outputs, storedOutput(o))
	}
	for _, x := range m.Samples {
		s.Samples = append(s.Samples, pointersTo(x))
	}
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return files.WriteBytes(path, append(text, '\n'))
}

func pointersTo(values []float64) (pointers []*float64) {
	for i := range values {
		pointers = append(pointers, &values[i])
	}
	return pointers
}

// numbersAt reads a null as NaN, which a model refuses.
func numbersAt(pointers []*float64) (values []float64) {
	for _, p := range pointers {
		values = append(values, valueOr(p, math.NaN()))
	}
	return values
}

func ifFinite(v float64) *float64 {
	if notFinite(v) {
		return nil
	}
	return &v
}

// readDescription returns nil if there is no such file, or if it is plainly another program's.
func readDescription(path string) (*storedDescription, error) {
	text, err := files.ReadText(path, "description in JSON")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s, err := parseDescription([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func parseDescription(text []byte) (*storedDescription, error) {
	var keys struct{ Uintlab, Features, Outputs, Tolerance, Samples json.RawMessage }
	if err := json.Unmarshal(text, &keys); err != nil {
		return nil, placed(text, err)
	}
	switch {
	case keys.Uintlab == nil && keys.Features == nil && keys.Outputs == nil && keys.Tolerance == nil && keys.Samples == nil:
		return nil, nil
	case keys.Uintlab == nil:
		return nil, fmt.Errorf(`a description states its format: add "uintlab": %d`, descriptionVersion)
	case !slices.Contains([]string{"1", "2"}, strings.TrimSuffix(string(keys.Uintlab), ".0")):
		return nil, fmt.Errorf("its format is %.20s, and this release reads \"uintlab\": 1 to %d", keys.Uintlab, descriptionVersion)
	}
	var s storedDescription
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return &s, placed(text, decoder.Decode(&s))
}

// placed says a JSON error in the file's terms, with its line.
func placed(text []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if wrong, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: this is not JSON: %w", line(wrong.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field == "" {
		return errors.New("a description is one JSON object, in braces")
	} else if ok {
		return fmt.Errorf("line %d: %q cannot hold this %s", line(wrong.Offset), wrong.Field, wrong.Value)
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// applyTo returns m described by s. A data file is looked for from the given folder.
func (s *storedDescription) applyTo(m *Model, folder string) (*Model, error) {
	d := Description{Name: s.Name, Decider: s.Decider, Tolerance: s.Tolerance, Threshold: s.Threshold}
	if s.Units != "" && (m.nnet == nil || !strings.EqualFold(s.Units, unitsName(m.normalised))) {
		return nil, fmt.Errorf(`"units" is %q; only a .nnet model has any, and they are raw or normalised`, s.Units)
	}
	for s.Rule != "" && !strings.EqualFold(s.Rule, d.Rule.String()) {
		if d.Rule++; d.Rule > AboveThreshold {
			return nil, fmt.Errorf("the rule is %q, and must be argmax, argmin, tolerance or threshold", s.Rule)
		}
	}
	for _, f := range s.Features {
		if f.Observed != nil && len(f.Observed) != 2 {
			return nil, fmt.Errorf(`"observed" of the feature %q is not two numbers`, f.Name)
		}
		d.Features = append(d.Features, f.feature())
	}
	for _, o := range s.Outputs {
		d.Outputs = append(d.Outputs, Output(o))
	}
	for _, row := range s.Samples {
		d.Samples = append(d.Samples, numbersAt(row))
	}
	if s.Data != "" && s.Samples != nil {
		return nil, errors.New(`give "samples" or "data", not both`)
	}
	m, err := m.Describe(d)
	if err != nil || s.Data == "" {
		return m, err
	}
	if filepath.IsAbs(s.Data) {
		return m.WithData(s.Data)
	}
	return m.WithData(filepath.Join(folder, s.Data))
}

func (s storedFeature) feature() Feature {
	f := Feature{Name: s.Name, Group: s.Group, Step: s.Step, Unit: s.Unit, Values: numbersAt(s.Values), Whole: s.Whole, OneHot: s.OneHot}
	f.Min, f.Max = valueOr(s.Min, anything.Min), valueOr(s.Max, anything.Max)
	if observed := numbersAt(s.Observed); len(observed) == 2 {
		f.Observed = Interval{observed[0], observed[1]}
	}
	return f.declared()
}

func valueOr(v *float64, missing float64) float64 {
	if v == nil {
		return missing
	}
	return *v
}
