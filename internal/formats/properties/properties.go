// Package properties reads the JSON file of a model's named properties.
package properties

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/strictjson"
)

// Version is the newest format of a file of properties.
const Version = 1

// Beside returns the path of the properties that lie beside a network's file.
func Beside(network string) string {
	stem, _ := formats.Split(network)
	return stem + ".properties.json"
}

type file struct {
	Version    float64    `json:"uintlab"`
	Properties []Property `json:"properties"`
}

// Property has a name, and is of exactly one of the kinds.
type Property struct {
	Line strictjson.Line
	Name string `json:"name"`
	Note string `json:"note,omitzero"`

	Formula      *Formula      `json:"formula,omitzero"`
	Perturbation *Perturbation `json:"perturbation,omitzero"`
	Missing      *Missing      `json:"missing,omitzero"`
	Monotone     *Monotone     `json:"monotone,omitzero"`
	Robust       *Robust       `json:"robust,omitzero"`
	TwoRuns      *TwoRuns      `json:"two_runs,omitzero"`
	Agrees       *Agrees       `json:"agrees,omitzero"`
	Always       *Temporal     `json:"always,omitzero"`
	Eventually   *Temporal     `json:"eventually,omitzero"`
	Spec         *Spec         `json:"spec,omitzero"`
}

// Around is an input, by its values or as one of the model's samples, and the features that may leave it.
type Around struct {
	Sample   *int     `json:"sample,omitzero"`
	Input    []any    `json:"input,omitzero"`
	Features []string `json:"features,omitzero"`
}

// Near is the inputs that are close to one.
type Near struct {
	Around
	Epsilon float64 `json:"epsilon"`
}

// Region is the inputs that meet a formula and are near a point. Either may be left out.
type Region struct {
	When *string `json:"when,omitzero"`
	Near *Near   `json:"near,omitzero"`
}

// The kinds of property. Package uint explains the fields.
type (
	// Formula is for uint.Formula.
	Formula struct {
		Region
		Then string `json:"then"`
	}
	// Perturbation is for uint.Perturbation.
	Perturbation struct {
		Near
		Tolerance *float64 `json:"tolerance,omitzero"`
	}
	// Missing is for uint.Missing.
	Missing struct {
		Around
		Tolerance *float64 `json:"tolerance,omitzero"`
	}
	// Monotone is for uint.Monotone.
	Monotone struct {
		Region
		Raise     string  `json:"raise,omitzero"`
		Lower     string  `json:"lower,omitzero"`
		Output    string  `json:"output,omitzero"`
		Tolerance float64 `json:"tolerance,omitzero"`
	}
	// Robust is for uint.Robust.
	Robust struct {
		Region
		Vary    string  `json:"vary,omitzero"`
		Epsilon float64 `json:"epsilon"`
		Output  string  `json:"output,omitzero"`
		Change  float64 `json:"change,omitzero"`
	}
	// TwoRuns is for uint.TwoRuns.
	TwoRuns struct {
		Region
		Vary  string `json:"vary,omitzero"`
		Given string `json:"given,omitzero"`
		Then  string `json:"then"`
	}
	// Agrees is for uint.Agrees.
	Agrees struct {
		Region
		Model     string   `json:"model"`
		Tolerance *float64 `json:"tolerance,omitzero"`
	}
	// Temporal is for uint.Always and uint.Eventually. Its region is that of the first input.
	Temporal struct {
		Formula
		Step  Step `json:"step"`
		Steps any  `json:"steps"` // a number, or "forever"
	}
	// Spec is for uint.Spec.
	Spec struct {
		File string `json:"file"`
	}
)

// Step is for uint.Step. An interval is a list of its two ends.
type Step struct {
	Shift  []string              `json:"shift,omitzero"`
	Keep   []string              `json:"keep,omitzero"`
	Carry  map[string]string     `json:"carry,omitzero"`
	Choose map[string][2]float64 `json:"choose,omitzero"`
	Set    map[string]string     `json:"set,omitzero"`
	State  map[string][2]float64 `json:"state,omitzero"`
	Whole  []string              `json:"whole,omitzero"`
}

// Read returns the properties of a file, of which there is at least one.
func Read(path string) ([]Property, error) {
	text, err := files.ReadText(path, "file of properties in JSON")
	if err != nil {
		return nil, err
	}
	all, err := parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return all, nil
}

func parse(text []byte) ([]Property, error) {
	keys, err := strictjson.Keys(text)
	if err != nil {
		return nil, err
	}
	switch version, _ := strconv.ParseFloat(string(keys["uintlab"]), 64); {
	case keys["properties"] == nil:
		return nil, fmt.Errorf(`this is no file of properties, which starts with {"uintlab": %d, "properties": [`, Version)
	case keys["uintlab"] == nil:
		return nil, fmt.Errorf(`a file of properties states its format: add "uintlab": %d`, Version)
	case version > Version:
		return nil, fmt.Errorf("its format is %v, and this release reads up to %d: it needs a newer release", version, Version)
	case version != Version:
		return nil, fmt.Errorf(`%.20s is no format: write "uintlab": %d`, keys["uintlab"], Version)
	}
	var f file
	if err := strictjson.Unmarshal(text, &f, nil); err != nil {
		return nil, err
	} else if len(f.Properties) == 0 {
		return nil, errors.New("it lists no property, so it would check nothing")
	}
	lines := map[string]strictjson.Line{}
	for _, p := range f.Properties {
		name := strings.TrimSpace(p.Name)
		if name == "" {
			return nil, fmt.Errorf("line %d: the name is empty", p.Line)
		} else if first, taken := lines[name]; taken {
			return nil, fmt.Errorf("%s: the property on line %d has the same name", p.Place(), first)
		} else if err := p.checkKind(); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Place(), err)
		}
		lines[name] = p.Line
	}
	return f.Properties, nil
}

// Place says where the property is, for an error.
func (p Property) Place() string { return fmt.Sprintf("line %d, %.80q", p.Line, p.Name) }

func (p Property) checkKind() error {
	var all, given []string
	for field, v := range reflect.ValueOf(p).Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); v.Kind() == reflect.Pointer {
			if all = append(all, key); !v.IsNil() {
				given = append(given, key)
			}
		}
	}
	switch {
	case len(given) == 0:
		return errors.New("it claims nothing: give it one of the keys " + strings.Join(all, ", "))
	case len(given) > 1:
		return fmt.Errorf("it has both %q and %q: make each a property of its own", given[0], given[1])
	}
	return nil
}
