package onnx

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// encoders are the operators that turn strings into numbers.
var encoders = []string{classical + "OneHotEncoder", classical + "LabelEncoder"}

// A listing is an attribute's numbers or its strings.
type listing struct {
	numbers []float64
	strings []string
	code    int
}

func (l listing) count() int { return len(l.numbers) + len(l.strings) }

// listing returns the first of some attributes that the node has, whether that is a list, a tensor or one value.
func (c *call) listing(names ...string) (found listing) {
	for _, name := range slices.Backward(names) {
		switch a := c.attribute(name); {
		case a == nil:
		case a.tensor != nil && parseTensor(a.tensor).code == typeString:
			found = listing{strings: parseTensor(a.tensor).strings, code: typeString}
		case name == "default_string":
			found = listing{strings: []string{a.text}, code: typeString}
		case a.texts != nil:
			found = listing{strings: a.texts, code: typeString}
		default:
			if numbers, code := c.numbers(name); len(numbers) > 0 {
				found = listing{numbers: numbers, code: code}
			}
		}
	}
	if found.code != 0 && found.code != typeString && elementOf(found.code).Integer {
		refuse.Unless(max(-slices.Min(found.numbers), slices.Max(found.numbers)) < 1<<52, "it lists an integer outside the exact range of 2^52")
	}
	return found
}

// An index finds a key's position. A string that is no key has the position after the last.
type index struct {
	listing
	places map[string]int
}

func indexOf(keys listing) index {
	ix := index{keys, map[string]int{}}
	for place, name := range keys.strings {
		ix.places[name] = place
	}
	distinct := len(ix.places) + len(slices.Compact(slices.Sorted(slices.Values(keys.numbers))))
	refuse.Unless(keys.count() > 0, "it lists no categories")
	refuse.Unless(distinct == keys.count(), "it lists a category twice, and runtimes differ on which counts")
	return ix
}

func (ix index) placeOf(name string) int {
	if place, ok := ix.places[name]; ok {
		return place
	}
	return ix.count()
}

func (ix index) placeOfNumber(v float64) int {
	if place := slices.Index(ix.numbers, v); place >= 0 {
		return place
	}
	return ix.count()
}

// encodeStrings replaces each string of the first operand by the entry of a table for its key, or by the last for no key.
// The inputs are kept from the categories whose entry is not finite.
func (c *call) encodeStrings(keys index, table []float64, integer bool) tensor.Tensor {
	refuse.Unless(keys.strings != nil, "its input holds strings, but its categories are numbers")
	x, defined := c.in(0), func(v float64) bool { return v-v == 0 }
	parts := slice.Map(c.textsOf(x), func(t text) tensor.Tensor {
		t.tellApart(keys.strings)
		t.require(func(name string) bool { return defined(table[keys.placeOf(name)]) })
		cases, same := t.cases(), integer // as the code, wherever that is legal
		entries := c.Generate([]int{len(cases)}, integer, func(code int) float64 {
			if v := table[keys.placeOf(cases[code])]; defined(v) {
				same = same && v == float64(code) && code < len(cases)-1
				return v
			}
			return 0
		})
		switch {
		case t.column == nil:
			return entries
		case same:
			return t.column.code
		}
		return c.Entry(entries, t.column.code)
	})
	return c.Concat(0, parts...).Reshape(x.Shape...)
}

func oneHotEncoder(c *call) tensor.Tensor {
	keys, strict := indexOf(c.listing("cats_int64s", "cats_strings")), c.int("zeros", 1) == 0
	var hot tensor.Tensor
	if c.typeOf(c.operand(0)) == typeString {
		places := slice.Map(slice.Span(0, keys.count()+1), func(place int) float64 { return float64(place) })
		if strict {
			places[keys.count()] = math.NaN()
		}
		hot = c.Matches(c.encodeStrings(keys, places, true), places[:keys.count()])
	} else {
		refuse.Unless(keys.numbers != nil, "its input holds numbers, but its categories are strings")
		x := c.converted(typeInt64)
		if hot = c.Matches(x, keys.numbers); strict && !c.keepInputsTo(x, keys.numbers) {
			// A runtime fails on any other category, so the result is left undefined there.
			c.ComputeIn(tensor.Int64)
			known := c.AtLeast(c.Reduce(graph.Add, hot, []int{-1}), c.Vector(1))
			c.ComputeIn(tensor.Element{})
			hot.Integer, known.Integer = false, false
			hot = c.Binary(graph.Div, hot, known)
		}
	}
	hot.Integer = false
	return hot
}

// keepInputsTo limits the inputs that x is a copy of to some values, and reports whether all its elements are such copies.
func (l *lowering) keepInputsTo(x tensor.Tensor, values []float64) (all bool) {
	all, values = true, slices.Sorted(slices.Values(values))
	for k := range x.Size() {
		input, copied := l.InputOf(x, k)
		if all = all && copied; !copied {
			continue
		}
		l.Reserve(8 * len(values))
		before, limited := l.legal[input]
		l.legal[input] = slices.DeleteFunc(slices.Clone(values), func(v float64) bool {
			_, found := slices.BinarySearch(before, v)
			return limited && !found
		})
	}
	return all
}

// A labelTable is what a LabelEncoder maps each key to. Its values end with the default.
type labelTable struct {
	index
	values listing
}

func (c *call) labelTable() labelTable {
	keys := c.listing("keys_tensor", "keys_strings", "keys_int64s", "keys_floats")
	values := c.listing("values_tensor", "values_strings", "values_int64s", "values_floats")
	if classes := c.listing("classes_strings"); classes.count() > 0 { // the first version goes either way between strings and their positions
		keys, values = classes, listing{numbers: slice.Map(slice.Span(0, classes.count()), func(k int) float64 { return float64(k) }), code: typeInt64}
		if c.typeOf(c.operand(0)) != typeString {
			keys, values = values, keys
		}
	}
	refuse.Unless(keys.count() == values.count(), "it has %d keys for %d values", keys.count(), values.count())
	t := labelTable{indexOf(keys), values}
	c.listing("default_string", "default_int64", "default_float") // those of other types do nothing
	switch {
	case values.code == typeString:
		t.values.strings = append(slices.Clip(values.strings), append(c.listing("default_tensor", "default_string").strings, "_Unused")[0])
	case elementOf(values.code).Integer:
		t.values.numbers = append(slices.Clip(values.numbers), append(c.listing("default_tensor", "default_int64").numbers, -1)[0])
	default:
		t.values.numbers = append(slices.Clip(values.numbers), append(c.listing("default_tensor", "default_float").numbers, 0)[0])
	}
	return t
}

// labelEncoder lowers a LabelEncoder that gives numbers.
func labelEncoder(c *call) tensor.Tensor {
	t := c.labelTable()
	c.computeIn(t.values.code)
	integer := elementOf(c.code).Integer
	if c.typeOf(c.operand(0)) == typeString {
		return c.encodeStrings(t.index, t.values.numbers, integer)
	}
	refuse.Unless(t.numbers != nil, "its input holds numbers, but its keys are strings")
	// No input is NaN or infinite, so such a key never counts. The default comes first.
	keys, values := []float64{}, []float64{t.values.numbers[t.count()]}
	for k, key := range t.numbers {
		if key-key == 0 {
			keys, values = append(keys, key), append(values, t.values.numbers[k])
		}
	}
	table := c.finite("its values", c.Store(values, []int{len(values)}, integer))
	c.ComputeIn(tensor.Int64)
	places := c.Binary(graph.Mul, c.Matches(c.in(0), keys), c.Vector(slice.Span(1, len(keys))...))
	return c.Entry(table, c.Reduce(graph.Add, places, []int{-1}).Squeeze(-1))
}

// relabelled lowers a LabelEncoder that gives strings, of strings or of constants.
func (c *call) relabelled() tensor.Tensor {
	t, x := c.labelTable(), c.in(0)
	if c.typeOf(c.operand(0)) != typeString {
		numbers, known := c.Constant(x)
		refuse.Unless(known, "computed numbers can become strings only as the label of a class")
		return c.tensorOf(slice.Map(numbers, func(v float64) text { return constantText(t.values.strings[t.placeOfNumber(v)]) }), x.Shape)
	}
	return c.tensorOf(slice.Map(c.textsOf(x), func(from text) text {
		from.tellApart(t.strings)
		return text{from.column, func(category string) string { return t.values.strings[t.placeOf(from.of(category))] }}
	}), x.Shape)
}

// encoded returns the pick whose classes a LabelEncoder has renamed.
func (t labelTable) encoded(p *pick) *pick {
	places := append(slice.Map(p.strings, t.placeOf), slice.Map(p.numbers, t.placeOfNumber)...)
	if t.values.code == typeString {
		return &pick{scores: p.scores, least: p.least, strings: slice.Pick(t.values.strings, places)}
	}
	return &pick{scores: p.scores, least: p.least, numbers: slice.Pick(t.values.numbers, places)}
}
