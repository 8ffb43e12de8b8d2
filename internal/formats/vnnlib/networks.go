package vnnlib

// VNN-LIB 2.0 declares networks with named tensors, where 1.0 declares X_i and Y_j.

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/words"
)

// tensor is a declared input or output.
type tensor struct {
	name   string
	kind   string // of its elements, as declared
	shape  []int
	output bool
	size   int
	first  int // the position of its first element among all inputs, or all outputs
}

func (p *parser) version() {
	t := p.expect(word, "a version such as <2.0>")
	if !bytes.HasPrefix(t.text, []byte("<2.")) {
		p.fail(t.at, "version %v of VNN-LIB is not supported", t)
	}
}

// network reads the rest of a declare-network. All networks have the same numbers of inputs and outputs.
func (p *parser) network(start place) {
	if p.lastAssert != (place{}) || len(p.defined) > 0 || slices.Contains(p.declared, true) {
		p.fail(start, "networks are declared first, and not together with declare-const")
	}
	name := string(p.expect(word, "the network's name").text)
	model := p.models
	inputs, outputs, first := 0, 0, len(p.tensors)
	for p.more(start) {
		item := p.expect(opening, "(declare-input ...) or (declare-output ...)").at
		switch head := p.next(); string(head.text) {
		case "declare-input":
			inputs += p.tensor(item, false, len(p.networks)*p.modelInputs+inputs)
		case "declare-output":
			outputs += p.tensor(item, true, len(p.networks)*p.modelOutputs+outputs)
		case "equal-to", "isomorphic-to":
			equal, other := string(head.text) == "equal-to", p.next()
			if at := slices.Index(p.networks, string(other.text)); at < 0 {
				p.fail(other.at, "%v is not a network that was declared before", other)
			} else if equal {
				model = p.runs[at]
			}
			p.end(item)
		case "declare-hidden":
			p.fail(head.at, "%s is not supported", head.text)
		default:
			p.fail(head.at, "expected declare-input or declare-output, found %v", head)
		}
	}
	if slices.Contains(p.networks, name) {
		p.fail(start, "the network %s is declared twice", quote(name))
	}
	p.runs, p.models = append(p.runs, model), max(p.models, model+1)
	if p.fit != nil && p.err == nil {
		if err := p.fit(name, model, declarations(p.tensors[first:], false), declarations(p.tensors[first:], true)); err != nil {
			p.fail(start, "the network %s does not fit the model: %w", quote(name), err)
		} else if len(p.networks) == 0 {
			p.modelInputs, p.modelOutputs = inputs, outputs
		}
	}
	if inputs != p.modelInputs || outputs != p.modelOutputs {
		p.fail(start, "the network %s has %s and %s, but the model has %d and %d",
			quote(name), words.Count(inputs, "input"), words.Count(outputs, "output"), p.modelInputs, p.modelOutputs)
	}
	p.networks = append(p.networks, name)
	if len(p.networks) > 1 && !p.allowCopies {
		p.fail(start, "a specification of several networks cannot be used here")
	}
	p.inputs, p.outputs = len(p.networks)*p.modelInputs, len(p.networks)*p.modelOutputs
	p.packer = logic.NewPacker(p.inputs)
}

func declarations(tensors []tensor, output bool) (found []Declared) {
	for _, t := range tensors {
		if t.output == output {
			found = append(found, Declared{t.name, strings.ToLower(t.kind), t.shape})
		}
	}
	return found
}

// Types lists the types that a tensor may be declared with.
func Types() []string {
	return strings.Fields("real float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64")
}

// tensor reads the rest of a declare-input or declare-output, and returns its number of elements.
func (p *parser) tensor(start place, output bool, first int) int {
	name := p.expect(word, "a name")
	t := tensor{name: string(name.text), output: output, first: first}
	if p.tensorNamed(t.name) != nil {
		p.fail(name.at, "the name %v is taken", name)
	} else if len(p.tensors) == maxTensors {
		p.fail(name.at, "more than %d tensors are declared", maxTensors)
	}
	kind := p.next()
	t.kind = string(kind.text)
	if t.kind != "Real" && !slices.Contains(Types(), t.kind) {
		p.fail(kind.at, "expected real, or a floating-point or integer type, found %v", kind)
	}
	p.floatTypes = p.floatTypes || strings.Contains(t.kind, "float")
	shape := p.next()
	t.size = t.setShape(string(shape.text))
	if t.size == 0 {
		p.fail(shape.at, "expected a shape such as [1,5], found %v", shape)
	}
	if p.more(start) {
		if mark := p.next(); string(mark.text) != "initialized" {
			p.fail(mark.at, "expected ), found %v", mark)
		}
		p.end(start)
	}
	p.tensors = append(p.tensors, t)
	return t.size
}

// setShape returns the number of elements, or 0 if text is not a shape.
func (t *tensor) setShape(text string) int {
	inner, opens := strings.CutPrefix(text, "[")
	inner, closes := strings.CutSuffix(inner, "]")
	if !opens || !closes {
		return 0
	}
	size := 1
	if strings.TrimSpace(inner) == "" {
		return size
	}
	for part := range strings.SplitSeq(inner, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(part))
		if err != nil || n < 1 || n > math.MaxInt32/size {
			return 0
		}
		t.shape, size = append(t.shape, n), size*n
	}
	return size
}

func (t *tensor) shapeText() string { return strings.ReplaceAll(fmt.Sprint(t.shape), " ", ",") }

func (p *parser) tensorNamed(name string) *tensor {
	for i := range p.tensors {
		if p.tensors[i].name == name {
			return &p.tensors[i]
		}
	}
	return nil
}

// leadingElement reads the element such as X[0,3] that text starts with. The length is 0 if there is none.
func (p *parser) leadingElement(text []byte) (variable, length int) {
	for length < len(text) && text[length] != '[' && !endsWord[text[length]] {
		length++
	}
	t := p.tensorNamed(string(text[:length]))
	if t == nil {
		return 0, 0
	}
	separator := byte('[')
	for _, size := range t.shape {
		if length == len(text) || text[length] != separator {
			return 0, 0
		}
		start := pastSpaces(text, length+1)
		index, end := leadingDigits(text, start, 0)
		if end == start || end > start+longestIndex || int(index) >= size {
			return 0, 0
		}
		variable, length, separator = variable*size+int(index), pastSpaces(text, end), ','
	}
	if len(t.shape) > 0 {
		if length == len(text) || text[length] != ']' {
			return 0, 0
		}
		length++
	}
	if t.output {
		variable += p.inputs
	}
	return t.first + variable, length
}

func pastSpaces(text []byte, at int) int {
	for at < len(text) && text[at] == ' ' {
		at++
	}
	return at
}

// element returns the variable that t names, and false if t does not start with a tensor's name.
func (p *parser) element(t token) (int, bool) {
	name, _, _ := strings.Cut(string(t.text), "[")
	whole := p.tensorNamed(name)
	if whole == nil {
		return 0, false
	}
	v, length := p.leadingElement(t.text)
	if length != len(t.text) {
		p.fail(t.at, "%v is not an element of a tensor of shape %s, where each index counts from 0", t, whole.shapeText())
	}
	return v, true
}

// Match checks declared tensors against a model's, one by one, and appends the formats of their elements.
// Axes of size 1 do not count.
func Match(role string, declared []Declared, tensors []graph.Tensor, formats []graph.Format) ([]graph.Format, error) {
	tensors = slices.DeleteFunc(slices.Clone(tensors), func(t graph.Tensor) bool { return t.Size == 0 })
	if len(declared) != len(tensors) {
		return nil, fmt.Errorf("it declares %s, and the model has %d", words.Count(len(declared), role+" tensor"), len(tensors))
	}
	axes := func(shape []int) []int {
		return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	}
	for k, d := range declared {
		t := tensors[k]
		if !slices.Equal(axes(d.Shape), axes(t.Shape)) {
			return nil, fmt.Errorf("its %s %s has shape %v, where the model has %q of shape %v; they are matched in order", role, d.Name, d.Shape, t.Name, t.Shape)
		} else if d.Type != "real" && d.Type != t.Type {
			return nil, fmt.Errorf("its %s %s is %s, where the model has %q of type %s; declare that, or real", role, d.Name, d.Type, t.Name, t.Type)
		} else if d.Type == "real" {
			t.Format = graph.Real
		}
		formats = append(formats, slices.Repeat([]graph.Format{t.Format}, t.Size)...)
	}
	return formats, nil
}
