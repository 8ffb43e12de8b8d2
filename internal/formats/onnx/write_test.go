package onnx

import (
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
)

func finished(t *testing.T, b *graph.Builder, output graph.ID) *graph.Graph {
	t.Helper()
	g, err := b.Finish(output)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// everything has each operation and function, on six inputs that must be positive.
func everything(t *testing.T) *graph.Graph {
	b := graph.NewBuilder(6)
	x := b.Input()
	other := b.Gather([]int32{5, 3, 1, 0, 0, 2}, x)
	signed, weights := b.Binary(graph.Sub, x, other), b.Const(1, -2, 3, 0.5, 0, 4)
	parts := []graph.ID{
		b.Slice(x, 1, 4), b.Sum(x, 3), b.Softmax(x, 2), b.Softmax(x, 6), b.Select(signed, x, weights), b.ArgMax(x, 3),
		b.MatMul(x, other, graph.Dims{Batch: 2, M: 1, K: 3, N: 1}), b.MatMul(x, weights, graph.Dims{Batch: 1, M: 2, K: 3, N: 2}),
		b.MatMul(x, weights, graph.Dims{Batch: 1, M: 1, K: 6, N: 1}), b.Apply(graph.Func{Kind: graph.Pow, Param: 1.5}, x),
		b.Apply(graph.Func{Param: -1}, signed), b.Apply(graph.Func{Param: 0.25}, signed), b.Concat(x, b.Slice(x, 0, 0)),
	}
	for op := graph.Add; op <= graph.Min; op++ {
		parts = append(parts, b.Binary(op, x, other))
	}
	for kind := graph.Relu; kind.Known(); kind++ {
		parts = append(parts, b.Apply(graph.Func{Kind: kind}, x))
	}
	return finished(t, b, b.Concat(parts...))
}

type job struct {
	Model []byte
	X, y  []float64
}

func jobs(t *testing.T) (all []job) {
	add := func(g *graph.Graph, x ...float64) {
		model, err := Encode(g, Meta{"test", "a test"})
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, job{model, x, replay.Eval32(g, x)})
	}
	add(everything(t), 0.5, 1.25, 3, 2, 0.75, 1)
	b := graph.NewBuilder(1)
	add(finished(t, b, b.Input()), 3)
	add(finished(t, b, b.Const(1, 2)), 3)
	for _, c := range handMade {
		add(decoded(t, c.model), c.x...)
	}
	return all
}

func TestWrittenModelsAreReadBack(t *testing.T) {
	for _, j := range jobs(t) {
		if got := replay.Eval32(decoded(t, j.Model), j.X); !slices.Equal(got, j.y) {
			t.Errorf("at %v: got %v, want %v", j.X, got, j.y)
		}
	}
}

func TestWrittenModelsRunInOnnxruntime(t *testing.T) {
	all := jobs(t)
	var results [][]float64
	python(t, all, &results, "testdata/runtime.py")
	for i, j := range all {
		if !near(results[i], j.y, 1e-6) {
			t.Errorf("at %v: got %v, want %v", j.X, results[i], j.y)
		}
	}
}

func TestADenseStackIsWrittenPlainly(t *testing.T) {
	b := graph.NewBuilder(2)
	hidden := b.Apply(graph.Func{}, b.Dense(b.Input(), []float64{1, 2, 3, 4}, []float64{0, 1}))
	model, err := Encode(finished(t, b, b.Dense(hidden, []float64{1, -1}, []float64{2})), Meta{})
	if err != nil {
		t.Fatal(err)
	}
	var ops []string
	for _, n := range parseModel(model).nodes {
		ops = append(ops, n.op)
	}
	if !slices.Equal(ops, of("Gemm", "Relu", "Gemm")) {
		t.Errorf("got %v", ops)
	}
	if _, err := Encode(finished(t, b, b.Const(1e39)), Meta{}); err == nil || !strings.Contains(err.Error(), "float32 cannot hold") {
		t.Errorf("a huge weight: got %v", err)
	}
}
