package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// several returns count results, each made by part, and their maximum as y.
func several(count int, part func(name string) []byte) (fields []byte) {
	var names []string
	for i := range count {
		names = append(names, fmt.Sprint("part", i))
		fields = append(fields, part(names[i])...)
	}
	return append(fields, step("y", "Max", names)...)
}

var one = []int{1}

// oversized are small files past a limit, with the refusal and the MiB that may be allocated before it.
var oversized = map[string]struct {
	model []byte
	want  string
	most  int
}{
	"inputs":    {on([]int{1 << 26}, step("y", "Relu", of("x"))), "67108864 inputs; the limit is", 1},
	"axes":      {on(slices.Repeat(one, 33), step("y", "Relu", of("x"))), "33 axes", 1},
	"broadcast": {on([]int{1 << 14}, step("z", "Unsqueeze", of("x"), listAttribute("axes", 1)), step("y", "Add", of("x", "z"))), "too large", 1},
	"tile":      {on(one, integers("n", 1<<28), step("y", "Tile", of("x", "n"))), "too large", 1},
	"filled":    {on(one, integers("n", 1<<26), step("y", "ConstantOfShape", of("n"))), "too large", 1},
	"range":     {on(one, integers("n", 1<<26), integers("1", 1), step("y", "Range", of("1", "n", "1"))), "too large", 1},
	"padding":   {on(one, integers("n", 1<<40, 0), step("y", "Pad", of("x", "n"))), "exceeds the limit", 1},
	"window":    {on([]int{1, 1, 1 << 15}, step("y", "MaxPool", of("x"), listAttribute("kernel_shape", 1<<14))), "too large", 1},
	"contest":   {on(one, integers("n", 1<<23), step("z", "Expand", of("x", "n")), step("y", "ArgMax", of("z"))), "too large", 40},
	"many constants": {on(one, integers("n", 1<<20), several(1000, func(name string) []byte { return step(name, "ConstantOfShape", of("n")) })),
		"too large", 300},
	"many weights": {on(one, several(100, func(name string) []byte {
		return protowalk.Message{}.Bytes(graphWeight, tensorHeader(name, typeFloat, []int{1 << 24}).Int(tensorLocation, 1))
	})), "stores 1677721600 weights; the limit is", 1},
	"many nodes": {on(one, slices.Repeat(protowalk.Message{}.Bytes(graphNode, nil), 1<<21)), "more than 524288 nodes", 200},
}

func TestOversizedModelsAreRefusedBeforeTheyTakeMemory(t *testing.T) {
	for name, c := range oversized {
		var err error
		if used := testenv.Allocated(func() { _, err = Decode(name, c.model) }); err == nil || !strings.Contains(err.Error(), c.want) || used > c.most<<20 {
			t.Errorf("%s: %d MiB were allocated, with the error %v", name, used>>20, err)
		}
	}
}

func TestAModelThatDoesNotFitIsOutOfMemory(t *testing.T) {
	testenv.LimitMemory(t, 64<<20)
	if _, err := Decode("net", on(one, integers("n", 1<<24), step("y", "ConstantOfShape", of("n")))); !errors.Is(err, resource.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRefusal(b *testing.B) {
	for name, c := range oversized {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Decode(name, c.model); err == nil {
					b.Fatal("it was read")
				}
			}
		})
	}
}
