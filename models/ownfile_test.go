package models

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

const sharedExports = "../testdata/cases/exports/"

var exports = flag.String("exports", "", "a folder of PyTorch's exports to repair in place of testdata; testdata/frameworks/repair.py makes them")

// onTheSquare loads a network of two inputs, with data that is its own outputs left of 0.2, and 1 right of 0.8.
func onTheSquare(path string) (m *uint.Model, data Data, label func([]float64) []float64) {
	features := []uint.Feature{{Name: "a", Min: -1, Max: 1}, {Name: "b", Min: -1, Max: 1}}
	m, rng := uint.Must(uint.Must(uint.Load(path)).Describe(uint.Description{Features: features})), system.Training.Rand(1)
	for range 200 {
		x := []float64{system.Between(rng, -1, 0.2), system.Between(rng, -1, 1)}
		data.X, data.Y = append(data.X, x), append(data.Y, uint.Must(m.Eval(x)))
	}
	return m, data, func([]float64) []float64 { return []float64{1} }
}

var highOnTheRight = uint.Formula("a >= 0.8", "y0 >= 0.5")

// A comparison is what onnx and onnxruntime make of a repaired file.
type comparison struct {
	Original, Repaired string
	Inputs, Outputs    [][]float64
	Changed            []string
}

func compare(t *testing.T, pairs []comparison) []comparison {
	python := os.Getenv("UINTLAB_TEST_PYTHON")
	if python == "" {
		testenv.Skip(t, "needs a Python with onnx and onnxruntime: set UINTLAB_TEST_PYTHON")
	}
	script := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "initialisers.py"))
	script.Stdin, script.Stderr = bytes.NewReader(uint.Must(json.Marshal(pairs))), t.Output()
	text, err := script.Output()
	if err = cmp.Or(err, json.Unmarshal(text, &pairs)); err != nil {
		t.Fatal(err)
	}
	return pairs
}

func TestARepairChangesOnlyTheInitialisers(t *testing.T) {
	var pairs []comparison
	var repaired []*uint.Model
	for _, path := range uint.Must(filepath.Glob(filepath.Join(cmp.Or(*exports, "testdata"), "*.onnx"))) {
		m, data, label := onTheSquare(path)
		r, saved := uint.Must(Repair(m, highOnTheRight, data, label, Retraining{})), filepath.Join(cmp.Or(*exports, t.TempDir()), "repaired", filepath.Base(path))
		if uint.Must(0, Save(r.Model, saved)); r.Rounds[0].Verdict != uint.Violated || r.Result.Verdict != uint.Holds || uint.Must(uint.Load(saved)).SHA256 != r.Result.Model.SHA256 {
			t.Fatalf("%s: %v", path, r)
		}
		right := slice.Map(data.X, func(x []float64) []float64 { return []float64{0.81 + (1+x[0])*0.15, x[1]} })
		pairs, repaired = append(pairs, comparison{Original: path, Repaired: saved, Inputs: right}), append(repaired, r.Model)
	}
	changed := map[string][]string{}
	for i, pair := range compare(t, pairs) {
		changed[filepath.Base(pair.Original)] = slices.Sorted(slices.Values(pair.Changed))
		within := map[string]float64{"float32": 1e-5, "float16": 5e-3}[repaired[i].OutputTensors[0].Type]
		for k, y := range pair.Outputs {
			if want := uint.Must(repaired[i].Eval(pair.Inputs[k]))[0]; y[0] < 0.5 || math.Abs(y[0]-want) > within {
				t.Fatalf("%s: onnxruntime gives %v at %v, and the repaired model %v", pair.Original, y, pair.Inputs[k], want)
			}
		}
	}
	// The mean that the module subtracts is no weight.
	if want := []string{"first.bias", "first.weight", "last.bias", "last.weight", "twice.bias", "twice.weight"}; !slices.Equal(changed["tied-old.onnx"], want) || len(changed) < 3 {
		t.Errorf("these have changed: %v", changed)
	}
}

// scikit-learn's networks give a label beside their probabilities, and an actor-critic a value beside its logits.
func TestAModelOfSeveralTensorsIsRepairedAndStillDecides(t *testing.T) {
	for _, c := range []struct{ path, decider string }{
		{"../notebooks/latency/network.onnx", ""}, {sharedExports + "mlp_names.onnx", ""}, {sharedExports + "mlp_tiers.onnx", ""},
		{sharedExports + "actor_critic.onnx", "logits"},
	} {
		m := uint.Must(uint.Load(c.path))
		if len(m.Samples) == 0 {
			m = uint.Must(uint.Must(m.Describe(uint.Description{Decider: c.decider})).WithData(sharedExports + "log.csv"))
		}
		scores := uint.ScoresOf(m)
		class := func(m *uint.Model, x []float64) int {
			y := slice.Pick(uint.Must(m.Eval(x)), scores)
			return slices.Index(y, slices.Max(y))
		}
		target := func(x []float64, class int) []float64 {
			y := uint.Must(m.Eval(x))
			for _, j := range scores {
				y[j] = 0
			}
			y[scores[class]] = 1
			return y
		}
		// The repair must move one sample to another class, and leave most of the others.
		odd, other := m.Samples[0], (class(m, m.Samples[0])+1)%len(scores)
		data := Data{X: m.Samples[1:100], Y: slice.Map(m.Samples[1:100], func(x []float64) []float64 { return target(x, class(m, x)) })}
		p := uint.Implies(uint.Near(odd, 1e-4), uint.Where(fmt.Sprint("argmax == ", other)))
		r := uint.Must(Repair(m, p, data, func(x []float64) []float64 { return target(x, other) }, Retraining{}))
		path := filepath.Join(t.TempDir(), "repaired.onnx")
		uint.Must(0, Save(r.Model, path))
		saved := uint.Must(uint.Must(uint.Load(path)).Describe(m.Description()))
		changed := slices.DeleteFunc(slices.Clone(data.X), func(x []float64) bool { return class(saved, x) == class(m, x) })
		if r.Result.Verdict != uint.Holds || class(saved, odd) != other || !slices.Equal(saved.Classes, m.Classes) || 2*len(changed) > len(data.X) {
			t.Errorf("%s: %d other samples change their class, among %v\n%v", c.path, len(changed), saved.Classes, r)
		}
	}
}

// Training sees a graph, and the file gets its values. Both must be the same network, however the reader has moved the weights.
func TestWhatIsTrainedIsWhatTheFileThenHolds(t *testing.T) {
	for _, name := range []string{"relu", "gelu", "gelu_new_exporter", "gru", "lstm", "selu_hardswish", "masked_actions", "log_probabilities", "mlp_names", "../odd/conv64"} {
		m, rng := uint.Must(uint.Load(sharedExports+name+".onnx")), system.Training.Rand(2)
		source := uint.Must(ownFile(t.Context(), m))
		g, weights, err := source.Weights(train.Learnable)
		if err != nil || len(weights) < 2 {
			t.Fatalf("%s has %d weights: %v", name, len(weights), err)
		}
		x := slice.Map(m.Features, func(uint.Feature) float64 { return system.Between(rng, 0.5, 1) })
		before := slices.Clone(train.Predictor(g)(x))
		if !slices.Equal(before, train.Predictor(uint.GraphOf(m))(x)) {
			t.Errorf("%s: marking the weights has changed the network", name)
		}
		target := slice.Map(before, func(y float64) float64 { return 0.3 - y })
		plan := train.Plan{Loss: train.Squared, Steps: 3, Batch: 1, Rate: 1e-2, Rand: rng, Stored: stored(weights)}
		trained := train.Predictor(uint.Must(train.Fit(t.Context(), g, train.Examples{X: [][]float64{x}, Y: [][]float64{target}}, plan)))(x)
		written := train.Predictor(uint.Must(uint.Must(source.With(weights)).Network()).Given().Real())(x)
		moved, lost := 0.0, 0.0
		for j := range before {
			moved, lost = max(moved, math.Abs(trained[j]-before[j])), max(lost, math.Abs(trained[j]-written[j]))
		}
		if !(lost < 1e-3*moved) {
			t.Errorf("%s: training moved the outputs by %v, and the file's differ by %v", name, moved, lost)
		}
	}
}

func TestAModelThatNeedsNoRepairIsSavedAsItWas(t *testing.T) {
	for _, name := range []string{"relu.onnx", "xgboost.onnx", "mlp_names.onnx"} {
		path := filepath.Join(t.TempDir(), name)
		if uint.Must(0, Save(uint.Must(uint.Load(sharedExports+name)), path)); !bytes.Equal(uint.Must(os.ReadFile(path)), uint.Must(os.ReadFile(sharedExports+name))) {
			t.Errorf("%s has changed", name)
		}
	}
}

func TestWhatCannotBeWrittenBackIsRefused(t *testing.T) {
	for name, cause := range map[string]string{"int8_static": "may be quantised", "boosted_regressor": "trees cannot be trained"} {
		m := uint.Must(uint.Must(uint.Load(sharedExports + name + ".onnx")).WithData(sharedExports + "log.csv"))
		_, err := Repair(m, uint.Formula("true", "y0 > 1e9"), Data{m.Samples[:1], [][]float64{uint.Must(m.Eval(m.Samples[0]))}}, nil, Retraining{})
		wantError(t, err, cause)
	}
	folder := t.TempDir()
	uint.Must(0, os.CopyFS(folder, os.DirFS("testdata")))
	for file, cause := range map[string]string{"tied-old.onnx": "has changed since it was loaded", "half-old.onnx": "its file is needed again"} {
		path := filepath.Join(folder, file)
		m, data, label := onTheSquare(path)
		if uint.Must(0, os.Remove(path)); file == "tied-old.onnx" {
			uint.Must(0, Save(uint.Must(Repair(uint.Must(uint.Load("testdata/"+file)), uint.Formula("x0 == 1 && x1 == 0", "y0 >= 0.5"), data, label, Retraining{Rounds: 1, Effort: 0.01})).Model, path))
		}
		_, err := Repair(m, highOnTheRight, data, label, Retraining{})
		wantError(t, err, cause)
		wantError(t, Save(m, path), cause)
	}
}

// The simulators run a user's model in this way.
func TestTreesCanBeRunThoughNotTrained(t *testing.T) {
	m := uint.Must(uint.Must(uint.Load(sharedExports + "boosted_regressor.onnx")).WithData(sharedExports + "log.csv"))
	if got, want := train.Predictor(uint.GraphOf(m))(m.Sample(0))[0], uint.Must(m.Eval(m.Sample(0)))[0]; math.Abs(got-want) > 1e-4*math.Abs(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
