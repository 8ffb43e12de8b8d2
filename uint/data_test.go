package uint_test

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

// judge calls a request "slow" where u + v > 0.
func judge(t testing.TB) *uint.Model {
	return squareOf(t, uint.Description{Outputs: []uint.Output{{Name: "fast"}, {Name: "slow"}}}, func(b *graph.Builder) graph.ID {
		return b.Dense(b.Input(), []float64{0, 1, 0, 1}, []float64{0, 0})
	})
}

func dataOf(t testing.TB, content string, options ...uint.Option) (*uint.Data, error) {
	return uint.ReadData(write(t, filepath.Join(t.TempDir(), "log.csv"), content), options...)
}

const fourRows = "u,v,op,kind,n\n0.5,0.25,read,slow,1\n-0.5,0.25,write,fast,2\n0.25,0.5,None,fast,5\n0.1,0.2,read,slow,0\n"

func TestDataAsPeopleSaveItGivesTheSameShares(t *testing.T) {
	for name, content := range map[string]string{
		"plain":      fourRows,
		"Excel":      "\ufeffRequests;;\r\n\r\nKind;N;V;U\r\nSlow;1;0,25;0,5\r\nFAST;2;0,25;-0,5\r\n;;;\r\nfast;5;0,5;0,25\r\nslow;0;0,2;0,1\r\n",
		"pandas":     ",u,v,kind,n\n0,0.5,0.25,True,1.0\n1,-0.5,0.25,False,2.0\n2,0.25,0.5,False,5.0\n3,0.1,0.2,True,0.0\n",
		"positions":  "u\tv\tkind\tn\n50%\t.25\t1.0\t1\n-50%\t.25\t0\t2\n25%\t.5\t0\t5\n10%\t.2\t1\t0\n",
		"with a sum": "id," + strings.ReplaceAll(strings.TrimSpace(fourRows), "\n", "\nr,") + "\nTotal,0.35,1.2,,,8\n",
	} {
		r := must(uint.CertifiedAccuracy(judge(t), must(dataOf(t, content, uint.Label("kind"), uint.Weight("n")))(t), []float64{0.1, 0}))(t)
		want := []uint.RowsShare{{0, uint.Bracket{Lower: 0.375, Upper: 0.375}, 3, 1, 0}, {0.1, uint.Bracket{Lower: 0.125, Upper: 0.125}, 1, 3, 0}}
		if !slices.Equal(r.Curve, want) || r.Failing[0].Row != 2 || r.Failing[0].Decision != "slow" || len(r.Fragile) != 2 {
			t.Errorf("%s: got %v", name, r)
		}
	}
}

func numPy(t *testing.T) (python string) {
	if python = os.Getenv("UINTLAB_TEST_PYTHON"); python == "" {
		testenv.Skip(t, "needs a Python with NumPy and skl2onnx: set UINTLAB_TEST_PYTHON")
	}
	return python
}

func TestNumPysFilesHaveLabelsAndWeights(t *testing.T) {
	python := numPy(t)
	t.Chdir(t.TempDir())
	must(exec.Command(python, "-c", `import numpy as np
X, y, n = np.array([[.5, .25], [-.5, .25], [.25, .5], [.125, .25]]), np.array([1, 0, 0, 1]), np.array([1, 2, 5, 0], np.uint8)
names = np.array(["fast", "slow"])[y]
np.save("all.npy", np.asfortranarray(np.column_stack([y, X, n]))); np.save("X.npy", X.astype(">f2")); np.save("y.npy", names); np.save("n.npy", n[:, None])
np.savez_compressed("split.npz", x_train=X[:3], y_train=y[:3], x_test=X.astype("f4"), y_test=y > 0, n=n, seed=3)
np.savez("columns.npz", n=n, v=X[:, 1], kind=names, u=X[:, 0])
np.savez("two.npz", raw=9 * X, X=X, y=y, n=n, hot=np.eye(2)[y], objects=names.astype(object))
np.save("short.npy", y[:3]); X[2, 1] = np.nan; np.save("nan.npy", X)`).Output())(t)
	certify := func(path, label, weight string, columns ...string) (*uint.ShareResult, error) {
		d, err := uint.ReadData(path, uint.Label(label), uint.Weight(weight), uint.Columns(columns...))
		if err != nil {
			return nil, err
		}
		return uint.CertifiedAccuracy(judge(t), d, []float64{0})
	}
	for _, f := range [][]string{{"all.npy", "0", "-1"}, {"X.npy", "y.npy", "n.npy"}, {"split.npz", "y_test", "n"}, {"columns.npz", "kind", "n"}, {"two.npz", "y", "n", "X"}} {
		if r, err := certify(f[0], f[1], f[2], f[3:]...); err != nil || r.Curve[0].Share != (uint.Bracket{Lower: 0.375, Upper: 0.375}) || r.Failing[0].Row != 2 {
			t.Errorf("%v: got %v, %v", f, r, err)
		}
	}
	if m := must(judge(t).WithData("columns.npz"))(t); !slices.Equal(m.Samples[1], []float64{-0.5, 0.25}) {
		t.Errorf("the samples are %v", m.Samples)
	}
	refuses(t, `any of the arrays "raw", "X", "hot" could be the inputs`)(certify("two.npz", "y", ""))
	refuses(t, "save their argmax")(certify("two.npz", "hot", "", "X"))
	refuses(t, "astype")(certify("two.npz", "objects", "", "X"))
	refuses(t, `there is no array "y_tset"; the nearest names are y_test`)(certify("split.npz", "y_tset", ""))
	refuses(t, "has 3 rows, but the array has 4")(certify("X.npy", "short.npy", ""))
	refuses(t, "nan.npy: row 2, column 1: the cell is empty")(certify("nan.npy", "y.npy", ""))
	refuses(t, "of which 3 columns are inputs, but each sample needs 2")(certify("all.npy", "0", ""))
	refuses(t, "cut short")(certify(write(t, "cut.npz", string(must(os.ReadFile("two.npz"))(t)[:300])), "y", ""))
}

func TestBadRowsGetOneMessageWithTheirPlace(t *testing.T) {
	for change, cause := range map[[2]string]string{
		{"-0.5,", "half,"}:    `log.csv: line 3, column "u": "half" is not a finite number`,
		{"-0.5,", ","}:        `line 3, column "u": the cell is empty: fill it, or drop such rows`,
		{"fast,5", "quick,5"}: `line 4, column "kind": "quick" is no class of toy, whose classes are fast, slow, or 0 to 1 by position`,
		{"fast,5", "2,5"}:     `"2" is no class of toy`,
		{"fast,5", "0.5,5"}:   `"0.5" is no class of toy`,
		{"fast,5", ",5"}:      `line 4, column "kind": the cell is empty`,
		{"fast,5", "fast,-5"}: `line 4, column "n": a weight cannot be -5`,
		{"fast,5", "fast,"}:   `line 4, column "n": the cell is empty`,
		{"kind", "class"}:     `there is no column "kind"`,
		{"u,v", "u,w"}:        `line 1: the header needs one column "v"`,
	} {
		d, err := dataOf(t, strings.Replace(fourRows, change[0], change[1], 1), uint.Label("kind"), uint.Weight("n"))
		if err == nil {
			_, err = uint.CertifiedAccuracy(judge(t), d, []float64{0})
		}
		refuses(t, cause)(nil, err)
	}
	d := must(dataOf(t, strings.Replace(fourRows, "-0.5", "-1.5", 1)))(t)
	refuses(t, "has no labels")(uint.CertifiedAccuracy(judge(t), d, []float64{0}))
	refuses(t, "line 3: u is -1.5, outside its limits")(uint.Share(judge(t), d, uint.Formula("true", "slow < 1"), []float64{0}))
	refuses(t, "epsilon is -1")(uint.CertifiedRobustness(judge(t), d, []float64{-1}))
	refuses(t, "there are no rows in log.csv where u > 7")(uint.CertifiedRobustness(judge(t), must(d.Where("u > 7"))(t), []float64{0}))
	// Only the user knows which of a file's own labels a number stands for.
	named := must(uint.Load("../testdata/cases/exports/mlp_names.onnx"))(t)
	refuses(t, `line 2, column "slow": "1" is no class of mlp_names`)(uint.CertifiedAccuracy(named, labelledLog(t), []float64{0}))
}

func TestRowsAreFilteredAndSampled(t *testing.T) {
	d := must(dataOf(t, fourRows))(t)
	for formula, want := range map[string][]float64{
		`op == "read"`: {1, 0}, `op != "None" && U < 0.5`: {2, 0}, "u >= 0.1 && !(abs(v) > 0.25)": {1, 0},
		// In floating point this sum is 0 on the last row.
		"u + v - 0.30000000000000004 >= 0": {1, 5},
	} {
		if got := must(must(d.Where(formula))(t).Column("n"))(t); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", formula, got)
		}
	}
	refuses(t, `"raed" is none of the categories`)(d.Where(`op == "raed"`))
	refuses(t, `there is no column "load"`)(d.Where("load > 1"))
	gappy := must(dataOf(t, strings.Replace(fourRows, "-0.5", "NaN", 1)))(t)
	refuses(t, `line 3, column "u": the cell is empty`)(gappy.Where("u > 0"))
	if all, some := must(gappy.Complete())(t), must(gappy.Complete("v"))(t); all.Len() != 3 || some.Len() != 4 {
		t.Errorf("%d rows are complete, and %d have v", all.Len(), some.Len())
	}
	chosen := map[float64]int{}
	for seed := range 400 {
		sample := must(must(d.Sample(2, seed))(t).Column("n"))(t)
		if again := must(must(d.Sample(2, seed))(t).Column("n"))(t); len(sample) != 2 || sample[0] == sample[1] || !slices.Equal(sample, again) {
			t.Fatalf("seed %d gives %v, and then %v", seed, sample, again)
		}
		chosen[sample[0]], chosen[sample[1]] = chosen[sample[0]]+1, chosen[sample[1]]+1
	}
	if len(chosen) != 4 || slices.ContainsFunc([]float64{0, 1, 2, 5}, func(n float64) bool { return chosen[n] < 160 }) {
		t.Errorf("of 400 samples, the rows are in %v", chosen)
	}
}

func labelledLog(t testing.TB) *uint.Data {
	return must(uint.ReadData("../testdata/cases/exports/labelled.csv", uint.Label("slow")))(t)
}

func TestAModelWithNoRangesTakesThoseOfTheWholeFile(t *testing.T) {
	bare, some := must(uint.Load("../testdata/cases/exports/relu.onnx"))(t), must(labelledLog(t).Where("queue_depth < 5"))(t)
	described := exportWithLog(t, "relu")
	got, want := must(uint.CertifiedAccuracy(bare, some, []float64{0.03}))(t), must(uint.CertifiedAccuracy(described, some, []float64{0.03}))(t)
	if !slices.Equal(got.Curve, want.Curve) || !reflect.DeepEqual(got.Model.Features, want.Model.Features) || !strings.Contains(got.String(), "ranges from all rows") {
		t.Errorf("got %v\nwant %v", got, want)
	}
	if m := must(bare.WithRows(labelledLog(t)))(t); !reflect.DeepEqual(m.Description(), described.Description()) {
		t.Errorf("with the rows it is %v", m)
	}
}

// BenchmarkMillionRows reads a million rows of 30 columns, whose numbers take 240 MB, and reports all the memory that this asks for.
func BenchmarkMillionRows(b *testing.B) {
	const rows, columns = 1_000_000, 30
	path, rng := filepath.Join(b.TempDir(), "log.csv"), rand.New(rand.NewPCG(1, 2))
	file := must(os.Create(path))(b)
	w, separators := bufio.NewWriter(file), strings.Repeat(",", columns-1)+"\n"
	for k := range (rows + 1) * columns {
		cell := strconv.AppendFloat(w.AvailableBuffer(), rng.NormFloat64(), 'g', -1, 32)
		if k < columns {
			cell = fmt.Append(nil, "c", k)
		}
		_, _ = w.Write(append(cell, separators[k%columns])) // Flush reports a failure
	}
	must(0, errors.Join(w.Flush(), file.Close()))(b)
	m := build(b, columns, uint.Description{}, func(g *graph.Builder) graph.ID { return g.Input() })
	for name, read := range map[string]func(){"ReadData": func() { must(uint.ReadData(path))(b) }, "WithData": func() { must(m.WithData(path))(b) }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				runtime.GC()
				b.ReportMetric(float64(testenv.Allocated(read))/1e6, "MB")
			}
		})
	}
}

func TestTheNotebooksScriptMakesItsLog(t *testing.T) {
	const committed = "../notebooks/latency/"
	folder := t.TempDir()
	must(exec.Command(numPy(t), "-B", committed+"predictor.py", folder).Output())(t)
	if string(must(os.ReadFile(folder+"/log.csv"))(t)) != string(must(os.ReadFile(committed+"log.csv"))(t)) {
		t.Error("the log differs from the committed one")
	}
	// The weights may differ in their last digits from one processor to the next.
	log := must(uint.ReadData(folder+"/log.csv", uint.Label("outcome")))(t)
	if r := must(uint.CertifiedAccuracy(must(uint.Load(folder+"/network.onnx"))(t), log, []float64{0}))(t); r.Curve[0].Share.Lower < 0.94 {
		t.Errorf("got %v", r)
	}
}
