package onnx

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
)

func TestBadModelsAreRefused(t *testing.T) {
	two, add := []int{2}, step("y", "Add", of("x", "w"))
	for want, model := range map[string][]byte{
		"not a readable ONNX model: it holds no graph":                nil,
		"not a readable ONNX model: the data is cut short":            []byte("some text"),
		`node 0 (Relu): attribute "leak" is not supported`:            on(two, step("y", "Relu", of("x"), intAttribute("leak", 1))),
		`node 0 (Add): "w" is not an input`:                           on(two, add),
		`node 0 (Add): "w" holds NaN or an infinity`:                  on(two, reals("w", two, 1, math.NaN()), add),
		`node 0 (Gemm): "w" holds NaN or an infinity`:                 on([]int{1, 1}, reals("w", []int{1, 1}, math.Inf(1)), step("y", "Gemm", of("x", "w"), intAttribute("transB", 1))),
		`node 0 (Clip): "min" holds NaN or an infinity`:               on(two, reals("w", nil, math.Inf(1)), step("y", "Clip", of("x", "w"))),
		`node 0 (Add): weight "w": 8 bytes are stored where`:          on(two, reals("w", two, 1), add),
		`weight "w": shape [65536 65536] exceed`:                      on(two, reals("w", []int{1 << 16, 1 << 16}, 1), add),
		"node 0 (Add): shapes [[2] [3]] do not broadcast":             on(two, reals("w", []int{3}, 1, 2, 3), add),
		"node 0 (Add): input 1 is missing":                            on(two, step("y", "Add", of("x"))),
		"node 0 (Relu): it has 2 inputs":                              on(two, step("y", "Relu", of("x", "x"))),
		"node 0 (Expand): the network is too large":                   on(two, integers("s", 1<<26, 2), step("y", "Expand", of("x", "s"))),
		"node 0 (Reshape): the shape must be constant":                on(two, step("y", "Reshape", of("x", "x"))),
		"node 0 (Gather): index 2 is out of range":                    on(two, integers("i", 2), step("y", "Gather", of("x", "i"))),
		"node 0 (MaxPool): a window of 3":                             on([]int{1, 1, 2}, step("y", "MaxPool", of("x"), listAttribute("kernel_shape", 3))),
		`node 1 (Neg): "y" is defined twice`:                          on(two, step("y", "Relu", of("x")), step("y", "Neg", of("x"))),
		"node 0 (MaxPool): runtimes differ":                           on([]int{1, 1, 5}, step("y", "MaxPool", of("x"), listAttribute("kernel_shape", 2), listAttribute("dilations", 2), protowalk.Message{}.Text(attrName, "auto_pad").Text(attrText, "SAME_UPPER"))),
		"node 0 (Slice): runtimes differ":                             on(two, integers("a", 1), integers("b", 1<<62), integers("s", -1), step("y", "Slice", of("x", "a", "b", "", "s"))),
		"node 0 (PRelu): before opset 7":                              modelOf(6, input("x", 1, 2, 2), reals("w", two, 1, 2), step("y", "PRelu", of("x", "w")), output("y")),
		"node 0 (ai.onnx.ml.LinearRegressor): it has 2 intercepts":    on([]int{1, 1}, classicalStep("y", "LinearRegressor", of("x"), floatList("coefficients", 1), floatList("intercepts", 1, 2))),
		`the file leaves a size open: the input "x" has shape [1, ?]`: on([]int{1, 0}, step("y", "Relu", of("x"))),
		`the graph's outputs: "y" is not an input`:                    on(two),
	} {
		if _, err := Decode("net.onnx", model); err == nil || !strings.HasPrefix(err.Error(), "net.onnx: "+want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	model := handMade["grouped convolution"].model
	for size := range model {
		if _, err := Decode("net.onnx", model[:size]); err == nil || errors.Is(err, refuse.ErrUnforeseen) {
			t.Errorf("%d of %d bytes: got %v", size, len(model), err)
		}
	}
}

func TestExternalData(t *testing.T) {
	outer := t.TempDir()
	folder := filepath.Join(outer, "model")
	path, data := filepath.Join(folder, "net.onnx"), arrayOf(nil, false, 9, 10, 20).Raw
	if err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(filepath.Join(folder, "net.data"), data, 0o600),
		os.WriteFile(filepath.Join(outer, "other.data"), data, 0o600), os.Symlink("../other.data", filepath.Join(folder, "link")),
		os.Symlink(outer, filepath.Join(folder, "up")), os.Symlink("link", filepath.Join(folder, "chain"))); err != nil {
		t.Fatal(err)
	}
	modelWith := func(location, offset string) []byte {
		weight := tensorHeader("w", 11, []int{2}).Int(tensorLocation, 1)
		for key, value := range map[string]string{"location": location, "offset": offset} {
			weight = weight.Bytes(tensorExternal, protowalk.Message{}.Text(entryKey, key).Text(entryValue, value))
		}
		model := on([]int{2}, protowalk.Message{}.Bytes(graphWeight, weight), step("y", "Add", of("x", "w")))
		if err := os.WriteFile(path, model, 0o600); err != nil {
			t.Fatal(err)
		}
		return model
	}
	if _, err := Decode("net", modelWith("net.data", "8")); err == nil || !strings.Contains(err.Error(), "not read from a folder") {
		t.Errorf("without a folder: got %v", err)
	}
	if g, err := Read(path); err != nil || !slices.Equal(replay.Eval(g.Graph, []float64{1, 2}), []float64{11, 22}) {
		t.Errorf("wrong weights, or error %v", err)
	}
	for _, c := range []struct{ location, offset, want string }{
		{"../other.data", "8", "cannot be read from the model's folder"},
		{filepath.Join(outer, "other.data"), "8", "cannot be read from the model's folder"},
		{"link", "8", "cannot be read from the model's folder"},
		{"chain", "8", "cannot be read from the model's folder"},
		{"up/other.data", "8", "cannot be read from the model's folder"},
		{"../model/net.data", "8", "cannot be read from the model's folder"},
		{"missing", "8", "cannot be read from the model's folder"},
		{".", "8", "not a regular file"},
		{"net.data", "9", "has 24 bytes, too few"},
		{"net.data", "-1", "its external offset"},
	} {
		modelWith(c.location, c.offset)
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

// BenchmarkRead loads 100 MB of weights, stored transposed as PyTorch does.
func BenchmarkRead(b *testing.B) {
	const side = 5000
	weight := tensorHeader("w", typeFloat, []int{side, side}).Bytes(tensorRaw, make([]byte, 4*side*side))
	path := filepath.Join(b.TempDir(), "net.onnx")
	model := on([]int{1, side}, protowalk.Message{}.Bytes(graphWeight, weight), step("y", "Gemm", of("x", "w"), intAttribute("transB", 1)))
	if err := os.WriteFile(path, model, 0o600); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(model)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Read(path); err != nil {
			b.Fatal(err)
		}
	}
}
