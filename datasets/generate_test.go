package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/uint"
)

// withMirror makes sure that published files come from the mirror, into a cache of the test's own.
func withMirror(t testing.TB) {
	testenv.Published(t)
	emptyCache(t)
}

func generated(t testing.TB, r Recipe) *Generated {
	t.Helper()
	g, err := Generate(r)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// flat lists a query's numbers, with each atom as a dense row.
func flat(q *query.Query) (numbers []float64) {
	for _, r := range q.Regions {
		numbers = slices.Concat(numbers, r.Lo, r.Hi)
		for _, a := range slices.Concat(r.Cases...) {
			row := make([]float64, q.Outputs)
			for _, term := range a.Terms {
				row[term.Var-q.Inputs] = term.Coef
			}
			numbers = append(append(numbers, row...), a.Const)
		}
	}
	return numbers
}

func near(a, b []float64, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= tolerance })
}

func wantFile(t *testing.T, q *query.Query, path string) {
	t.Helper()
	want, err := vnnlib.Read(t.Context(), path, q.Inputs, q.Outputs)
	if err != nil {
		t.Fatal(err)
	}
	if !near(flat(q), flat(want), 1e-14) {
		t.Errorf("the query differs from %s", path)
	}
}

func TestDefaultsGiveThePapersCases(t *testing.T) {
	withMirror(t)
	for name, stem := range map[string]string{
		"aurora-101": "aurora_101_3_1", "aurora-102": "aurora_102_3_1", "aurora-2": "aurora_2_3_1", "aurora-3": "aurora_3_3_1", "aurora-4": "aurora_4_3_1",
		"pensieve-1": "pensieve_1_2_0", "pensieve-2": "pensieve_2_2_0", "pensieve-3": "pensieve_3_2_0",
		"decima-1": "decima_1", "decima-2": "decima_2", "index": "lindex_0",
	} {
		g := generated(t, Recipe{Template: name})
		if len(g.queries) != 10 || g.Model.Origin != uint.Published {
			t.Errorf("%v", g)
		}
		for i, q := range g.queries {
			wantFile(t, q, testenv.Published(t, fmt.Sprintf("%s%s_%d.vnnlib", specFiles, stem, i)))
		}
	}
	wantFile(t, generated(t, Recipe{Template: "cardinality"}).queries[0], testenv.Published(t, specFiles+"mscn_128d_0.vnnlib"))
}

func TestDualTemplateRemakesAPublishedCase(t *testing.T) {
	published, err := vnnlib.Read(t.Context(), testenv.Published(t, specFiles+"mscn_128d_dual_1.vnnlib"), 2*queryInputs, 1)
	if err != nil {
		t.Fatal(err)
	}
	remade := &query.Query{Inputs: 2 * queryInputs, Outputs: 1}
	for _, r := range published.Regions {
		one := faded(r.Lo[:queryInputs]).region()
		one.Cases = slices.Repeat(one.Cases, len(r.Cases)) // the reader joins equal boxes
		remade.Regions = append(remade.Regions, one)
	}
	if !near(flat(remade), flat(published), 1e-14) {
		t.Error("the boxes differ")
	}
}

func TestBuiltNetworksComputeWhatPublishedOnesDo(t *testing.T) {
	withMirror(t)
	for _, c := range []struct {
		published, built Recipe
		tolerance        float64
	}{
		{Recipe{Template: "aurora-3"}, Recipe{Template: "aurora-3", Model: uint.Must(Model("aurora_small_simple"))}, 1e-12},
		{Recipe{Template: "aurora-4"}, Recipe{Template: "aurora-4", Model: uint.Must(Model("aurora_small_simple"))}, 1e-12},
		{Recipe{Template: "cardinality"}, Recipe{Template: "cardinality", Size: "stand-in"}, 1e-5},
	} {
		published, built := generated(t, c.published), generated(t, c.built)
		for _, q := range built.queries[:4] {
			x := q.Regions[0].Hi
			if want, got := replay.Eval(uint.GraphOf(published.Model), x), replay.Eval(uint.GraphOf(built.Model), x); !near(got, want, c.tolerance) {
				t.Errorf("%s gives %v, and %s %v", built.Model.Name, got, published.Model.Name, want)
			}
		}
		if c.built.Size == "stand-in" {
			parameters := 0
			for _, l := range train.StackOf(uint.GraphOf(built.Model)) {
				parameters += len(l.Weights) + len(l.Bias)
			}
			if m := built.Model; parameters != 25233409 || !strings.Contains(m.Name, "stand-in") || m.Origin == uint.Published {
				t.Errorf("%v has %d parameters", built, parameters)
			}
		}
	}
}

func TestAuroraFollowsAModelsOwnOrder(t *testing.T) {
	withMirror(t)
	m := uint.Must(Model("aurora_small_simple"))
	d := m.Description()
	rand.New(rand.NewPCG(1, 2)).Shuffle(auroraInputs, reflect.Swapper(d.Features))
	plain := generated(t, Recipe{Template: "aurora-4", Model: m})
	shuffled := generated(t, Recipe{Template: "aurora-4", Model: uint.Must(m.Describe(d))})
	for i, f := range shuffled.Model.Features {
		at := slices.IndexFunc(plain.Model.Features, func(other uint.Feature) bool { return other.Name == f.Name })
		if got, want := shuffled.queries[0].Regions[0], plain.queries[0].Regions[0]; got.Lo[i] != want.Lo[at] || got.Hi[i] != want.Hi[at] {
			t.Errorf("%s has other bounds", f.Name)
		}
	}
}

func TestSeedCountAndDifficulty(t *testing.T) {
	withMirror(t)
	for _, template := range Templates() {
		r := Recipe{Template: template.Name, Seed: 7, Count: 3}
		plain := generated(t, r)
		r.Width, r.Free = 0.5, 2
		easy := generated(t, r)
		r.Seed = 8
		if len(easy.Properties) != 3 || slices.Equal(flat(easy.queries[0]), flat(generated(t, r).queries[0])) {
			t.Errorf("%s: %d cases, or the seed changes nothing", template.Name, len(easy.Properties))
		}
		wide, narrow := plain.queries[0].Regions[0], easy.queries[0].Regions[0]
		var wereFree, free int
		for i := range wide.Lo {
			was, is := wide.Hi[i]-wide.Lo[i], narrow.Hi[i]-narrow.Lo[i]
			if was > 0 {
				wereFree++
			}
			if is > 0 {
				free++
			}
			if narrow.Lo[i] < wide.Lo[i] || narrow.Hi[i] > wide.Hi[i] || is != 0 && math.Abs(is-was/2) > 1e-12 {
				t.Errorf("%s: input %d had width %v, and has %v", template.Name, i, was, is)
			}
		}
		if free != min(wereFree, 2) {
			t.Errorf("%s: %d of %d inputs are free", template.Name, free, wereFree)
		}
	}
}

func TestSavedBenchmarkReadsBack(t *testing.T) {
	withMirror(t)
	g, dir := generated(t, Recipe{Template: "aurora-3", Model: uint.Must(Model("aurora_mid_simple")), Count: 2}), t.TempDir()
	if err := g.Save(dir); err != nil {
		t.Fatal(err)
	}
	wantFile(t, g.queries[1], filepath.Join(dir, "vnnlib/aurora-3_1.vnnlib"))
	x := g.queries[1].Regions[0].Lo
	if m := uint.Must(uint.Load(filepath.Join(dir, "onnx/model.onnx"))); !near(replay.Eval(uint.GraphOf(m), x), replay.Eval(uint.GraphOf(g.Model), x), 1e-12) {
		t.Error("the saved network computes something else")
	}
	if err := g.Save(dir); err == nil || !strings.Contains(err.Error(), "already holds") {
		t.Errorf("saving over a benchmark: error %v", err)
	}
}

func TestBadRecipes(t *testing.T) {
	withMirror(t)
	index, timed := uint.Must(Model("lindex")), uint.Must(Model("lindex"))
	timed.Features[0].Group = "download_time"
	for cause, r := range map[string]Recipe{
		"there are aurora-101":          {Template: "aurora"},
		"must be positive":              {Template: "index", Width: math.NaN()},
		"one box each":                  {Template: "bloom", Entries: 5},
		"there are large, small":        {Template: "index", Size: "mid"},
		"its data give 100":             {Template: "decima-1", Count: 101},
		"do not fit in memory":          {Template: "index", Count: 1 << 30},
		"is one from 1 to 1":            {Template: "aurora-2", Model: index},
		"a target for each":             {Template: "index", Model: index, Inputs: [][]float64{{1}}},
		"must be sorted":                {Template: "index", Model: index, Inputs: [][]float64{{1}, {0}}, Targets: [][]float64{{0}, {1}}},
		"input 0 is not 1 finite":       {Template: "index", Model: index, Inputs: [][]float64{{1, 2}}},
		"groups of features throughput": {Template: "pensieve-1", Model: timed},
		"the model is empty":            {Template: "index", Model: &uint.Model{}},
		"did not publish it. If yo":     {Template: "cardinality", Size: "large"},
	} {
		if _, err := Generate(r); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("error %v, want %q", err, cause)
		}
	}
}
