package uint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/internal/atomicfile"
	"github.com/uintlab/uintlab/internal/infile"
)

// descriptionVersion is the newest format of a description file.
const descriptionVersion = 1

// A storedDescription is a description file.
type storedDescription struct {
	Version    float64         `json:"uintlab"`
	Name       string          `json:"name,omitempty"`
	InputNode  string          `json:"input_node,omitempty"`
	OutputNode string          `json:"output_node,omitempty"`
	Features   []storedFeature `json:"features,omitempty"`
	Outputs    []storedOutput  `json:"outputs,omitempty"`
	Rule       string          `json:"rule,omitempty"`
	Tolerance  float64         `json:"tolerance,omitempty"`
	Samples    [][]*float64    `json:"samples,omitempty"` // pointers, or null would be read as zero
	Data       string          `json:"data,omitempty"`
}

type storedFeature struct {
	Name   string     `json:"name,omitempty"`
	Group  string     `json:"group,omitempty"`
	Step   int        `json:"step,omitempty"`
	Unit   string     `json:"unit,omitempty"`
	Min    *float64   `json:"min,omitempty"`
	Max    *float64   `json:"max,omitempty"`
	Values []*float64 `json:"values,omitempty"`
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
	s := storedDescription{Version: descriptionVersion, Name: m.Name, Rule: m.Rule.String(), Tolerance: m.Tolerance}
	if old, _ := readDescription(path); old != nil { // one that cannot be read is simply replaced
		s.InputNode, s.OutputNode = old.InputNode, old.OutputNode
	}
	for _, f := range m.Features {
		s.Features = append(s.Features, storedFeature{f.Name, f.Group, f.Step, f.Unit, ifFinite(f.Min), ifFinite(f.Max), pointersTo(f.Values)})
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
	return atomicfile.WriteBytes(path, append(text, '\n'))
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
	text, err := infile.ReadText(path, "description in JSON")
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
	case strings.TrimSuffix(string(keys.Uintlab), ".0") != fmt.Sprint(descriptionVersion):
		return nil, fmt.Errorf("its format is %.20s, and this release reads \"uintlab\": %d", keys.Uintlab, descriptionVersion)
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
	d := Description{Name: s.Name, Tolerance: s.Tolerance}
	for s.Rule != "" && !strings.EqualFold(s.Rule, d.Rule.String()) {
		if d.Rule++; d.Rule > WithinTolerance {
			return nil, fmt.Errorf("the rule is %q, and must be argmax, argmin or tolerance", s.Rule)
		}
	}
	for _, f := range s.Features {
		d.Features = append(d.Features, f.feature())
	}
	d.keepRanges(m.Features)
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
	f := Feature{s.Name, s.Group, s.Step, s.Unit, valueOr(s.Min, math.Inf(-1)), valueOr(s.Max, math.Inf(1)), numbersAt(s.Values)}
	if f.Min == 0 && f.Max == 0 && f.Values == nil {
		f.Values = []float64{0} // or the range would count as left out
	}
	return f
}

func valueOr(v *float64, missing float64) float64 {
	if v == nil {
		return missing
	}
	return *v
}

// keepRanges fills in the ranges that d leaves out from those that the network's own file gave.
func (d *Description) keepRanges(known []Feature) {
	if d.Features == nil {
		d.Features = known
	}
	for i := range min(len(d.Features), len(known)) {
		if f := &d.Features[i]; math.IsInf(f.Min, -1) && math.IsInf(f.Max, 1) {
			f.Min, f.Max = known[i].Min, known[i].Max
		}
	}
}
