package uint_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

var (
	exports     = flag.Int("exports", 120, "exported models on which each kind of question is compared with onnxruntime")
	networks    = flag.Int("networks", 11, "the same, of recurrent, quantised and other networks")
	firstExport = flag.Int("first-export", 0, "the seed of the first of them")
	exportTime  = flag.Duration("export-time", 100*time.Millisecond, "the time limit of each question")
)

// soon is the only option that these questions get. What is known when it ends must be true too.
var soon uint.Option

// An export is a model that onnxruntime runs, with what its exporter knows of it. The checks allow for no noise.
type export struct {
	*testing.T
	*rand.Rand
	Head     string
	Classes  []string // its labels, if it has any
	Features []struct {
		Lo, Hi          float64
		Declared, Whole bool
		OneHot          bool `json:"one_hot"`
		Values          []float64
	}

	m    *uint.Model
	x    []float64
	at   [2]output // of x, in each of the runtime's two ways
	ask  func(request, answer any)
	seen map[string]int
}

// An output is what the runtime makes of one input.
type output struct {
	Y     []float64
	Class int
}

type box = []uint.Interval

func TestNoAnswerContradictsOnnxruntime(t *testing.T) {
	askEverything(t, "exports.py", *exports, 120, wantedAnswers)
}

func TestNoAnswerOnRarerLayersContradictsOnnxruntime(t *testing.T) {
	askEverything(t, "networks.py", *networks, 11, []string{"perturbation holds", "perturbation violated", "bound holds", "witness"})
}

// askEverything puts every kind of question to so many of a script's models. If they are enough, each wanted answer must occur.
func askEverything(t *testing.T, script string, models, enough int, wanted []string) {
	soon = uint.TimeLimit(*exportTime)
	ask, seen, path := exporter(t, script), map[string]int{}, filepath.Join(t.TempDir(), "export")
	for seed := *firstExport; seed < *firstExport+models; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			e := &export{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 13)), ask: ask, seen: seen}
			ask(map[string]any{"seed": seed, "path": path}, e)
			e.m, e.x = must(uint.Load(path+".onnx"))(t), e.draw(e.ranges())
			e.each([][]float64{e.x}, func(way int, _ []float64, o output) { e.at[way] = o })
			for _, question := range questions {
				question(e)
			}
			if t.Failed() {
				t.Logf("the head is %s, and the input %v", e.Head, e.x)
			}
		})
	}
	t.Log(seen)
	for _, kind := range wanted {
		if seen[kind] == 0 && len(seen) > 0 && models >= enough && flag.Lookup("test.run").Value.String() == "" {
			t.Errorf("no answer was %q", kind)
		}
	}
}

func exporter(t *testing.T, file string) (ask func(request, answer any)) {
	python := os.Getenv("UINTLAB_TEST_PYTHON")
	if python == "" {
		testenv.Skip(t, "needs a Python with onnxruntime and skl2onnx: set UINTLAB_TEST_PYTHON")
	}
	script := exec.Command(python, "-B", filepath.Join("testdata", file))
	script.Stderr = os.Stderr
	in, out := must(script.StdinPipe())(t), must(script.StdoutPipe())(t)
	must(0, script.Start())(t)
	t.Cleanup(func() { _, _ = in.Close(), script.Wait() })
	requests, answers := json.NewEncoder(in), json.NewDecoder(out)
	return func(request, answer any) {
		uint.Must(0, requests.Encode(request))
		uint.Must(0, answers.Decode(answer))
	}
}

// each runs the inputs in both of the runtime's ways.
func (e *export) each(inputs [][]float64, visit func(way int, x []float64, o output)) {
	var ways [2][]output
	if len(inputs) > 0 {
		e.ask(map[string]any{"inputs": inputs}, &ways)
	}
	for way, outputs := range ways {
		for k, o := range outputs {
			visit(way, inputs[k], o)
		}
	}
}

// refute fails the test at the first input that is bad in either way.
func (e *export) refute(answer any, inputs [][]float64, bad func(way int, x []float64, o output) bool) {
	e.Helper()
	var first string
	e.each(inputs, func(way int, x []float64, o output) {
		if first == "" && bad(way, x, o) {
			first = fmt.Sprintf("at %v onnxruntime gives %v", x, o)
		}
	})
	if first != "" {
		e.Errorf("%s, but %v", first, answer)
	}
}

// replays checks that a witness is legal, lies in a box, and does what it is said to in both ways.
func (e *export) replays(answer any, w *uint.Point, within box, does func(way int, o output) bool) {
	e.Helper()
	if e.seen["witness"]++; !e.legal(w.Input, within) {
		e.Errorf("%v is not legal in %v: %v", w.Input, within, answer)
	}
	e.refute(answer, [][]float64{w.Input}, func(way int, _ []float64, o output) bool { return !does(way, o) })
}

func (e *export) banded() bool {
	return slices.Contains([]string{"value", "values", "regressor"}, e.Head)
}

// changed reports whether an output is another decision than that at x.
func (e *export) changed(way int, o output) bool {
	if !e.banded() {
		return o.Class != e.at[way].Class
	}
	return !slices.EqualFunc(o.Y, e.at[way].Y, func(a, b float64) bool { return math.Abs(a-b) <= 0.5 })
}

func (e *export) ranges() (b box) {
	for _, f := range e.Features {
		b = append(b, uint.Interval{Min: f.Lo, Max: f.Hi})
	}
	return b
}

func (e *export) all() (features []int) {
	for i := range e.Features {
		features = append(features, i)
	}
	return features
}

// freeing returns the box in which some features are anywhere in their ranges, and the others as in x.
func (e *export) freeing(features ...int) box {
	b := e.near(0)
	for _, i := range features {
		b[i] = e.ranges()[i]
	}
	return b
}

// near returns the box in which some features move by a share of their ranges, within their limits.
func (e *export) near(epsilon float64, features ...int) (b box) {
	for i, f := range e.Features {
		side := uint.Interval{Min: e.x[i], Max: e.x[i]}
		if reach := epsilon * (f.Hi - f.Lo); slices.Contains(features, i) {
			side = uint.Interval{Min: e.x[i] - reach, Max: e.x[i] + reach}
		}
		if f.Declared {
			side = uint.Interval{Min: max(side.Min, f.Lo), Max: min(side.Max, f.Hi)}
		}
		b = append(b, side)
	}
	return b
}

func (e *export) legal(x []float64, b box) bool {
	on, members := 0.0, false
	for i, f := range e.Features {
		slack := 1e-15 * max(-b[i].Min, b[i].Max) // a box's ends are rounded outwards
		if x[i] < b[i].Min-slack || x[i] > b[i].Max+slack || f.Whole && x[i] != math.Floor(x[i]) || len(f.Values) > 0 && !slices.Contains(f.Values, x[i]) {
			return false
		} else if f.OneHot {
			on, members = on+x[i], true
		}
	}
	return !members || on == 1
}

// snap moves each value to the nearest legal one in the box, if there is one, and turns on one category.
func (e *export) snap(x []float64, b box) []float64 {
	on := -1
	for i, f := range e.Features {
		if x[i] = min(max(x[i], b[i].Min), b[i].Max); f.Whole {
			x[i] = min(max(math.Round(x[i]), math.Ceil(b[i].Min)), math.Floor(b[i].Max))
		}
		if f.OneHot && (on < 0 || x[i] > x[on]) {
			on = i
		} else if len(f.Values) > 0 && !f.OneHot {
			x[i] = slices.MinFunc(f.Values, func(u, v float64) int { return int(math.Copysign(1, math.Abs(u-x[i])-math.Abs(v-x[i]))) })
		}
	}
	for i, f := range e.Features {
		if f.OneHot {
			x[i] = map[bool]float64{true: 1}[i == on]
		}
	}
	return x
}

// draw returns an input of a box, with about half of its values on the faces.
func (e *export) draw(b box) []float64 {
	x := make([]float64, len(b))
	for i, side := range b {
		x[i] = side.Min + (2*e.Float64()-0.5)*(side.Max-side.Min)
	}
	return e.snap(x, b)
}

// samples returns legal inputs of a box: on its corners, inside it, and at every distance from the worst ones.
func (e *export) samples(b box, worst ...*uint.Point) (inputs [][]float64) {
	for range 32 {
		inputs = append(inputs, e.draw(b))
	}
	for _, w := range worst {
		for k := 0; k < 24 && w != nil; k++ {
			x := slices.Clone(w.Input)
			for i, f := range e.Features {
				x[i] += math.Exp2(-float64(k)) * e.NormFloat64() * (f.Hi - f.Lo) * float64(min(k, e.IntN(2)))
			}
			inputs = append(inputs, e.snap(x, b))
		}
	}
	return slices.DeleteFunc(inputs, func(x []float64) bool { return !e.legal(x, b) })
}
