package uint_test

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func failing(r *uint.Result) (entries []int) {
	for _, f := range r.Table.Failures {
		entries = append(entries, f.Entry)
	}
	return entries
}

// TestRecursiveIndexFromONNX has the root pick a leaf by Gather, Scatter, ArgMax and Where.
func TestRecursiveIndexFromONNX(t *testing.T) {
	needZ3(t)
	python, folder := os.Getenv("UINTLAB_TEST_PYTHON"), t.TempDir()
	if python == "" {
		testenv.Skip(t, "needs a Python with onnx and onnxruntime: set UINTLAB_TEST_PYTHON")
	}
	var fitted struct {
		Keys, Positions []float64
		Answers         map[string][]float64
	}
	script := exec.Command(python, filepath.Join("testdata", "recursive_index.py"), folder)
	script.Stderr = t.Output()
	must(0, json.Unmarshal(must(script.Output())(t), &fitted))(t)
	keys, positions := fitted.Keys, fitted.Positions
	if len(fitted.Answers) < 4 {
		t.Fatalf("only %d indexes were written", len(fitted.Answers))
	}
	for name, answers := range fitted.Answers {
		t.Run(name, func(t *testing.T) {
			m := must(uint.Load(filepath.Join(folder, name+".onnx")))(t)
			const bound = 0.02
			worst, tooFar := 0.0, []int(nil)
			for i, answer := range answers {
				if worst = max(worst, math.Abs(answer-positions[i])); math.Abs(answer-positions[i]) > bound {
					tooFar = append(tooFar, i)
				}
			}
			found := must(uint.WorstError(m, keys, positions))(t)
			if got := found.OnKeys.Error; got.Lower > worst || got.Upper < worst || got.Upper-got.Lower > 1e-5 || found.Reason != uint.Settled {
				t.Errorf("%v\nonnxruntime's worst error is %v", found, worst)
			}
			if got := must(uint.WorstError(m, keys, positions, ideal()))(t).OnKeys.Error; math.Abs(got.Lower-worst) > 1e-6 || got.Upper-got.Lower > 1e-7 {
				t.Errorf("in real arithmetic the worst error is %v, and in onnxruntime %v", got, worst)
			}
			if got := failing(must(uint.Verify(m, uint.ErrorBound(keys, positions, bound)))(t)); len(got) == 0 || !slices.Equal(got, tooFar) {
				t.Errorf("keys %v fail, and in onnxruntime %v", got, tooFar)
			}
			if r := must(uint.Verify(m, uint.ErrorBound(keys, positions, 1.01*worst)))(t); r.Verdict != uint.Holds {
				t.Error(r)
			}
			// Wide entries, of which several have a change of leaf inside.
			var entries []uint.Entry
			for i := 0; i+20 < len(keys); i += 20 {
				entries = append(entries, uint.Entry{Lo: keys[i : i+1], Hi: keys[i+20 : i+21], Range: uint.Interval{Min: positions[i] - 0.01, Max: positions[i+20] + 0.01}})
			}
			sameAsZ3(t, m, entries)
		})
	}
}

// sameAsZ3 needs a table in which some entries fail, and some hold.
func sameAsZ3(t *testing.T, m *uint.Model, entries []uint.Entry) {
	t.Helper()
	native := must(uint.Verify(m, uint.Entries(entries), ideal(uint.ExactMargin())))(t)
	z3 := must(uint.Verify(m, uint.Entries(entries), ideal(uint.Using(uint.Z3), uint.NoMargin())))(t)
	if got := failing(native); !slices.Equal(got, failing(z3)) || len(got) == 0 || len(got) == len(entries) || native.Table.Undecided != nil {
		t.Fatalf("native: %v\nz3: %v", native, z3)
	}
	if native.Margin.Upper-native.Margin.Lower > 1e-6 {
		t.Errorf("the margin is %v", native.Margin)
	}
	for _, f := range slices.Concat(native.Table.Failures, z3.Table.Failures) {
		e := entries[f.Entry]
		y := exactly(t, m, f.Input)[e.Output]
		if excess := max(y-e.Range.Max, e.Range.Min-y); excess < -1e-12 || excess > -native.Margin.Lower+1e-12 {
			t.Errorf("entry %d gives %v at %v, and the margin is %v", f.Entry, y, f.Input, native.Margin)
		}
		for i, x := range f.Input {
			if x < e.Lo[i] || x > e.Hi[i] {
				t.Errorf("%v is outside entry %d", f.Input, f.Entry)
			}
		}
	}
}

func TestEntriesAgreeWithZ3(t *testing.T) {
	needZ3(t)
	for seed := range uint64(3) {
		m := randomClassifier(t, seed)
		var entries []uint.Entry
		for i := range 24 {
			lo := []float64{math.Sin(float64(i)), math.Cos(float64(2 * i)), float64(i%3) / 4}
			hi := []float64{lo[0] + 0.4, lo[1] + float64(i%2)/2, lo[2] + 0.1}
			y, room := must(m.Eval(lo))(t)[i%3], float64(i)/30
			entries = append(entries, uint.Entry{Lo: lo, Hi: hi, Output: i % 3, Range: uint.Interval{Min: y - room, Max: []float64{y + room, math.Inf(1)}[i/2%2]}})
		}
		sameAsZ3(t, m, entries)
	}
}

// tent is x + peak*max(0, 1 - 4|x - 1.5|): exact on whole keys, and off between 1 and 2.
func tent(t testing.TB, peak float64) *uint.Model {
	return build(t, 1, uint.Description{Features: []uint.Feature{{Name: "key", Max: 3}}}, func(b *graph.Builder) graph.ID {
		hinges := b.Apply(graph.Func{}, b.Dense(b.Input(), []float64{1, 4, 4, 4}, []float64{0, -5, -6, -7}))
		return b.Dense(hinges, []float64{1, peak, -2 * peak, peak}, []float64{0})
	})
}

func TestWorstErrorLooksBetweenTheKeys(t *testing.T) {
	r := must(uint.WorstError(tent(t, 2), []float64{0, 1, 2, 3}, []float64{0, 1, 2, 3.25}, ideal()))(t)
	encloses(t, "the error on the keys", r.OnKeys.Error, 0.25)
	encloses(t, "the error anywhere", r.Anywhere.Error, 1.5)
	if r.OnKeys.Key != 3 || r.Anywhere.Key != 1 || math.Abs(r.Anywhere.Witness.Input[0]-1.5) > 1e-6 {
		t.Error(r, r.Anywhere.Witness)
	}
}

func TestCompoundSpecOfAnIndex(t *testing.T) {
	keys := []float64{0, 1, 2, 3}
	spec := uint.All(uint.Monotone{Raise: "key"}, uint.ErrorBound(keys, keys, 0.125))
	if r := must(uint.Verify(tent(t, 0.125), spec))(t); r.Verdict != uint.Holds || len(r.Parts) != 2 {
		t.Error(r)
	}
	r := must(uint.Verify(tent(t, 2), spec))(t)
	if r.Verdict != uint.Violated || r.Witness == nil || r.Parts[0].Verdict != uint.Violated || r.Parts[1].Verdict != uint.Holds {
		t.Error(r)
	}
	for _, empty := range []uint.Property{uint.All(), uint.Entries(nil), uint.All(spec, uint.Formula("key > 4", "y0 < 0"))} {
		if r := must(uint.Verify(tent(t, 0.125), empty))(t); r.Verdict != uint.Vacuous {
			t.Error(r)
		}
	}
}

func TestAnEntryMayTouchItsRange(t *testing.T) {
	needZ3(t)
	touching := uint.Entry{Lo: []float64{1}, Hi: []float64{2}, Range: uint.Interval{Min: 1, Max: 3.5}}
	past := touching
	past.Range.Max = math.Nextafter(3.5, 0)
	if r := must(uint.Verify(tent(t, 2), uint.Entries([]uint.Entry{touching, past}), ideal()))(t); !slices.Equal(failing(r), []int{1}) || r.Table.Undecided != nil {
		t.Error(r)
	}
}

func TestAnInterruptedTableIsUnknown(t *testing.T) {
	keys := []float64{0, 1, 2, 3}
	r := must(uint.Verify(tent(t, 2), uint.ErrorBound(keys, keys, 1), interrupted()))(t)
	if r.Verdict != uint.Unknown || r.Reason != uint.Interrupted || len(r.Table.Undecided) != 4 {
		t.Error(r)
	}
	if r := must(uint.WorstError(tent(t, 2), keys, keys, interrupted()))(t); r.Reason != uint.Interrupted || r.Anywhere.Error.Upper < 1.5 {
		t.Error(r)
	}
}

func TestAKeyThatIsNoInputIsRefused(t *testing.T) {
	m := build(t, 1, uint.Description{Features: []uint.Feature{{Max: 9}}}, func(b *graph.Builder) graph.ID {
		b.MarkInteger(b.Input(), 0)
		return b.Binary(graph.Mul, b.Input(), b.Const(2))
	})
	keys, positions := []float64{1, 2.5}, []float64{2, 99}
	refuses(t, "entry 1: the input has 2.5")(uint.Verify(m, uint.ErrorBound(keys, positions, 1)))
	refuses(t, "key 1: the input has 2.5")(uint.WorstError(m, keys, positions))
}

func TestBadTablesAreRefused(t *testing.T) {
	m, one, two := tent(t, 1), []float64{1}, []float64{2, 1}
	for cause, p := range map[string]uint.Property{
		"entry 0: the input has 2 values": uint.Entries([]uint.Entry{{Lo: two, Hi: two}}),
		"entry 0: the input has 0 values": uint.Entries([]uint.Entry{{Lo: one}}),
		"key runs backwards":              uint.Entries([]uint.Entry{{Lo: two[:1], Hi: one}}),
		"no output 1":                     uint.Entries([]uint.Entry{{Lo: one, Hi: one, Output: 1}}),
		"no range for an output":          uint.Entries([]uint.Entry{{Lo: one, Hi: one, Range: uint.Interval{Min: math.NaN()}}}),
		"1 key and 2 positions":           uint.ErrorBound(one, two, 1),
		"not negative":                    uint.ErrorBound(one, one, -1),
		"the property is nil":             uint.All(nil),
	} {
		refuses(t, cause)(uint.Verify(m, p))
	}
	refuses(t, "must be sorted")(uint.IndexEntries(two, two, 1))
	refuses(t, "no keys")(uint.WorstError(m, one[:0], nil))
	refuses(t, "one feature and one output")(uint.WorstError(ramp(t), one, one))
	refuses(t, "several questions")(uint.SMTLIB(m, uint.All()))
}

// publishedIndex returns one of NN4SysBench's two indexes, with the paper's 144,997 entries.
func publishedIndex(t testing.TB, name string) (*uint.Model, []uint.Entry) {
	var keys, positions []float64
	for j, row := range testenv.Rows(t, testenv.Published(t, "Khoury-srg/Ouroboros/data/learned_index/lognormal.csv")) {
		keys = append(keys, float64(float32((must(strconv.ParseFloat(row["x_train"], 64))(t)-12)/38078947)))
		positions = append(positions, float64(float32(float64(j)/144999)))
	}
	m := must(uint.Load(testenv.Published(t, "Khoury-srg/NN4SysBench/Benchmarks/onnx", name+".onnx")))(t)
	return m, must(uint.IndexEntries(keys, positions, 200.0/144999))(t)[2 : len(keys)-1]
}

// The reference's margins are over samples of the entries, so the least of them is the whole table's.
func TestPublishedIndexesMeetAllTheirEntries(t *testing.T) {
	for _, name := range []string{"lindex", "lindex_deep"} {
		least := math.Inf(1)
		for _, row := range testenv.Rows(t, testenv.Reference("nn4sysbench/instances.csv")) {
			if strings.HasSuffix(row["onnx"], "/"+name+".onnx") {
				least = min(least, must(strconv.ParseFloat(row["margin"], 64))(t))
			}
		}
		m, entries := publishedIndex(t, name)
		r := must(uint.Verify(m, uint.Entries(entries), ideal(uint.ExactMargin(), uint.Precision(1e-10))))(t)
		if len(entries) != 144997 || r.Verdict != uint.Holds || math.Abs(r.Margin.Lower-least) > 1e-9 {
			t.Errorf("%v\nwant the margin %v", r, least)
		}
	}
}

func BenchmarkEntries(b *testing.B) {
	for _, name := range []string{"lindex", "lindex_deep"} {
		b.Run(name, func(b *testing.B) {
			m, entries := publishedIndex(b, name)
			for b.Loop() {
				if r := must(uint.Verify(m, uint.Entries(entries)))(b); r.Verdict != uint.Holds {
					b.Fatal(r)
				}
			}
		})
	}
}

func BenchmarkRecursiveIndex(b *testing.B) {
	m, keys := must(models.RecursiveIndex())(b), must(models.Examples("rmi"))(b)
	entries := must(uint.IndexEntries(keys.X, keys.Y, 0.01))(b)
	b.Run("entries", func(b *testing.B) {
		for b.Loop() {
			if r := must(uint.Verify(m, uint.Entries(entries)))(b); r.Verdict != uint.Holds {
				b.Fatal(r)
			}
		}
	})
	b.Run("worst error", func(b *testing.B) {
		for b.Loop() {
			if r := must(uint.WorstError(m, keys.X, keys.Y))(b); r.Reason != uint.Settled {
				b.Fatal(r)
			}
		}
	})
}
