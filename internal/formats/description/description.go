// Package description reads and writes the JSON file that describes a model.
package description

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Version is the newest format of a description file.
const Version = 2

// File is a description file.
type File struct {
	Version     float64   `json:"uintlab"`
	Name        string    `json:"name,omitempty"`
	InputNode   string    `json:"input_node,omitempty"`
	OutputNode  string    `json:"output_node,omitempty"`
	InputShape  []int     `json:"input_shape,omitempty"`
	InputShapes [][]int   `json:"input_shapes,omitempty"`
	Units       string    `json:"units,omitempty"`
	Features    []Feature `json:"features,omitempty"`
	Outputs     []Output  `json:"outputs,omitempty"`
	Decider     string    `json:"decider,omitempty"`
	Rule        string    `json:"rule,omitempty"`
	Threshold   float64   `json:"threshold,omitempty"`
	Tolerance   float64   `json:"tolerance,omitempty"`
	Samples     []Numbers `json:"samples,omitempty"`
	Data        string    `json:"data,omitempty"`
}

// Feature describes one input. An end that is not declared is nil.
type Feature struct {
	Name       string   `json:"name,omitempty"`
	Group      string   `json:"group,omitempty"`
	Step       int      `json:"step,omitempty"`
	Unit       string   `json:"unit,omitempty"`
	Min        *float64 `json:"min,omitempty"`
	Max        *float64 `json:"max,omitempty"`
	Values     Numbers  `json:"values,omitempty"`
	Whole      bool     `json:"whole,omitempty"`
	OneHot     string   `json:"one_hot,omitempty"`
	Categories []string `json:"categories,omitempty"`
	Observed   Numbers  `json:"observed,omitempty"`
}

// Output describes one output.
type Output struct {
	Name string `json:"name,omitempty"`
	Unit string `json:"unit,omitempty"`
}

// Read returns nil if there is no such file, or if it is plainly another program's.
func Read(path string) (*File, error) {
	text, err := files.ReadText(path, "description in JSON")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s, err := parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func parse(text []byte) (*File, error) {
	var keys struct{ Uintlab, Features, Outputs, Tolerance, Samples json.RawMessage }
	if err := json.Unmarshal(text, &keys); err != nil {
		return nil, placed(text, err)
	}
	switch {
	case keys.Uintlab == nil && keys.Features == nil && keys.Outputs == nil && keys.Tolerance == nil && keys.Samples == nil:
		return nil, nil
	case keys.Uintlab == nil:
		return nil, fmt.Errorf(`a description states its format: add "uintlab": %d`, Version)
	case !slices.Contains([]string{"1", "2"}, strings.TrimSuffix(string(keys.Uintlab), ".0")):
		return nil, fmt.Errorf("its format is %.20s, and this release reads \"uintlab\": 1 to %d", keys.Uintlab, Version)
	}
	var s File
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

// ReadNetwork reads the network that s describes, and brings s to the current format. Inputs is their number, or zero if only s may say.
func (s *File) ReadNetwork(path string, inputs int) (formats.File, error) {
	hints := formats.Hints{InputNode: s.InputNode, OutputNode: s.OutputNode, InputShapes: s.InputShapes, Inputs: cmp.Or(len(s.Features), inputs)}
	if s.InputShape != nil && s.InputShapes != nil {
		return formats.File{}, fmt.Errorf(`%s: its description has both "input_shape" and "input_shapes": give one`, path)
	} else if s.InputShape != nil {
		hints.InputShapes = [][]int{s.InputShape}
	}
	f, err := formats.Read(path, hints)
	if err != nil {
		return f, err
	}
	s.migrate(f)
	if f.NNet != nil {
		return f.InUnits(strings.EqualFold(s.Units, formats.Normalised))
	}
	return f, nil
}

// Write writes the description to a file. It keeps the nodes of a frozen graph that an older description there names.
func (s File) Write(path string) error {
	s.Version = Version
	if old, _ := Read(path); old != nil { // one that cannot be read is simply replaced
		s.InputNode, s.OutputNode, s.InputShape = old.InputNode, old.OutputNode, old.InputShape
	}
	if s.InputShapes != nil {
		s.InputShape = nil
	}
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return files.WriteBytes(path, append(text, '\n'))
}

// Numbers is a list in which a null is not read as zero, and in which a string names a category.
type Numbers []any

// NumbersOf returns the list of some values.
func NumbersOf(values ...float64) Numbers { return slice.Map(values, func(v float64) any { return v }) }

// Values reads anything but a number as NaN, which a model refuses.
func (list Numbers) Values() (values []float64) {
	for _, entry := range list {
		v, ok := entry.(float64)
		if !ok {
			v = math.NaN()
		}
		values = append(values, v)
	}
	return values
}
