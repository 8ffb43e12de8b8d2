package uint

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/formula"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Category returns the name of a value of f, if it has one.
func (f Feature) Category(v float64) (name string, ok bool) {
	if fractional(v) || !(v >= 0 && v < float64(len(f.Categories))) {
		return "", false
	}
	return f.Categories[int(v)], true
}

// Input returns the input that has a value for each feature in turn: a number, or the name of a category.
//
//	x, err := m.Input(0.4, "write", 16)
func (m *Model) Input(values ...any) ([]float64, error) {
	if err := m.check(); err != nil {
		return nil, err
	} else if len(values) != len(m.Features) {
		return nil, fmt.Errorf("the input has %s, but %s has %s", count(len(values), "value"), m.Name, count(len(m.Features), "feature"))
	}
	x := make([]float64, len(values))
	for i, f := range m.Features {
		var err error
		if x[i], err = f.value(values[i], m.file.Network.Choices[i]); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", m.Name, f.Name, err)
		}
	}
	return x, m.checkInput(x)
}

// value reads a number or the name of a category. A string in the file can be given only by name, since its number is arbitrary.
func (f Feature) value(given any, inFile graph.Choices) (float64, error) {
	if inFile.Names != nil {
		f.Categories = inFile.Names
	}
	switch v := reflect.ValueOf(given); {
	case v.Kind() == reflect.String && slices.Contains(f.Categories, v.String()):
		return float64(slices.Index(f.Categories, v.String())), nil
	case v.Kind() == reflect.String && f.Categories != nil:
		return 0, fmt.Errorf("%.40q is none of its categories; %s", given, words.Suggest(v.String(), f.Categories))
	case inFile.Names != nil:
		return 0, fmt.Errorf("it is a string, so give the name of a category in place of %v", given)
	case given == nil:
		return math.NaN(), nil // which is refused with its place
	case v.CanFloat() || v.CanInt() || v.CanUint():
		return v.Convert(reflect.TypeFor[float64]()).Float(), nil
	}
	return 0, fmt.Errorf("%.40q is no number, and it has no categories", fmt.Sprint(given))
}

// settleChoices keeps f to the values that the file allows, and to those that its categories name.
func (f *Feature) settleChoices(inFile graph.Choices) error {
	if inFile.Names != nil && len(f.Categories) > 0 && !slices.Equal(f.Categories, inFile.Names) {
		return fmt.Errorf("its categories are those of the network's file, %s: list the legal ones as its values", list(inFile.Names))
	} else if inFile.Names != nil {
		f.Categories = inFile.Names
	}
	f.Categories = append([]string(nil), f.Categories...)
	if len(f.Values) == 0 {
		f.Values = slices.Clone(inFile.Values)
	}
	if len(f.Values) == 0 && f.Categories != nil {
		f.Values = slice.Map(slice.Span(0, len(f.Categories)), func(k int) float64 { return float64(k) })
	}
	for _, v := range f.Values {
		if _, named := f.Category(v); f.Categories != nil && !named {
			return fmt.Errorf("its categories name the values from 0 to %d, and %v is none of those", len(f.Categories)-1, v)
		} else if !inFile.Allow(v) {
			return fmt.Errorf("the network's file cannot be given %v: it takes %s", f.cell(v), f.listed(inFile.Values))
		}
	}
	switch {
	case len(slices.Compact(slices.Sorted(slices.Values(f.Categories)))) < len(f.Categories):
		return errors.New("two of its categories have the same name")
	case f.Categories != nil && f.OneHot != "":
		return errors.New("it cannot both have categories and be in a one-hot set")
	}
	f.Whole = f.Whole || f.Categories != nil
	return nil
}

// cell returns a value for a table: its name if it has one, and otherwise the number.
func (f Feature) cell(v float64) any {
	switch name, ok := f.Category(v); {
	case !ok:
		return v
	case name == "":
		return `""`
	default:
		return words.OneLine(name)
	}
}

func (f Feature) listed(values []float64) string {
	return list(slice.Map(values, func(v float64) string { return fmt.Sprint(f.cell(v)) }))
}

// span returns an interval of f for a table: the categories in it, if f has any.
func (f Feature) span(i Interval) any {
	if f.Categories == nil {
		return i
	}
	return "{" + f.listed(slices.DeleteFunc(slices.Clone(f.Values), func(v float64) bool { return v < i.Min || v > i.Max })) + "}"
}

// change returns how far f moves between two values, for a table. Categories are no distance apart.
func (f Feature) change(from, to float64) any {
	if f.Categories != nil {
		return nil
	}
	return to - from
}

// checkOrdered refuses a feature whose values cannot go up or down.
func (info Info) checkOrdered(i int) error {
	if f := info.Features[i]; f.Categories != nil {
		return fmt.Errorf("%s has categories, which have no order to go up or down in", f.Name)
	}
	return nil
}

// categoriesAt names the category of each feature of x that has any.
func (info Info) categoriesAt(x []float64) (names map[string]string) {
	for i, f := range info.Features[:min(len(x), len(info.Features))] {
		if name, ok := f.Category(x[i]); ok {
			if names == nil {
				names = map[string]string{}
			}
			names[f.Name] = name
		}
	}
	return names
}

// categories returns what a formula may compare a variable with by name, or nil.
func (m *Model) categories(variable int) *formula.Categories {
	if variable >= len(m.Features) || m.Features[variable].Categories == nil {
		return nil
	}
	return &formula.Categories{Names: m.Features[variable].Categories, OnlyByName: m.file.Network.Choices[variable].Names != nil}
}
