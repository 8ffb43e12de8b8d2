package onnx

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// The helpers return fields of a GraphProto, to be joined by modelOf.

func modelOf(opset int, fields ...[]byte) []byte {
	return protowalk.Message{}.Int(modelVersion, 8).Bytes(modelGraph, slices.Concat(fields...)).
		Bytes(modelOpset, protowalk.Message{}.Int(opsetVersion, opset))
}

func input(name string, shape ...int) []byte {
	return protowalk.Message{}.Bytes(graphInput, declaration(name, shape...))
}

func output(name string) []byte {
	return protowalk.Message{}.Bytes(graphOutput, protowalk.Message{}.Text(valueName, name))
}

func step(result, op string, inputs []string, attributes ...protowalk.Message) []byte {
	return protowalk.Message{}.Bytes(graphNode, written{op, result, inputs, attributes}.encode())
}

func of(names ...string) []string { return names }

func listAttribute(name string, values ...int) protowalk.Message {
	m := protowalk.Message{}.Text(attrName, name)
	for _, v := range values {
		m = m.Int(attrInts, v)
	}
	return m
}

// array is a tensor of doubles or of 64-bit integers, unless it is Stored in another type.
type array struct {
	Shape   []int
	Raw     []byte // doubles
	Integer bool
	Stored  []byte // a TensorProto
}

func arrayOf(shape []int, integer bool, values ...float64) array {
	raw, _ := binary.Append(nil, binary.LittleEndian, values)
	return array{Shape: shape, Raw: raw, Integer: integer}
}

func (a array) values() []float64 { return tensor.Float64.Decode(a.Raw, 1, len(a.Raw)/8) }

func (a array) weight(name string) []byte {
	if a.Stored != nil {
		return protowalk.Message{}.Bytes(graphWeight, protowalk.Message(slices.Clip(a.Stored)).Text(tensorName, name))
	}
	code, raw := 11, a.Raw
	if a.Integer {
		var list []int
		for _, v := range a.values() {
			list = append(list, int(min(v, 1<<62)))
		}
		code, raw = typeInt64, tensor.Int64.Pack(list)
	}
	return protowalk.Message{}.Bytes(graphWeight, tensorHeader(name, code, a.Shape).Bytes(tensorRaw, raw))
}

func reals(name string, shape []int, values ...float64) []byte {
	return arrayOf(shape, false, values...).weight(name)
}

func integers(name string, values ...float64) []byte {
	return arrayOf([]int{len(values)}, true, values...).weight(name)
}

func near(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return a == b || math.Abs(a-b) <= tolerance*max(1, math.Abs(b)) })
}

// python runs a script, with JSON in both directions.
func python(t *testing.T, in, out any, args ...string) {
	t.Helper()
	program := os.Getenv("UINTLAB_TEST_PYTHON")
	if program == "" {
		testenv.Skip(t, "needs a Python with onnx and onnxruntime: set UINTLAB_TEST_PYTHON")
	}
	request, err := json.Marshal(in)
	if err != nil {
		t.Fatal(err)
	}
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin, command.Stderr = bytes.NewReader(request), &complaints
	reply, err := command.Output()
	if err == nil {
		err = json.Unmarshal(reply, out)
	}
	if err != nil {
		t.Fatalf("%s: %v\n%s", args[0], err, &complaints)
	}
}
