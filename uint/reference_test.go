package uint_test

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

// agreement is how near a number must be to the reference's.
const agreement = 1e-5

// TestMain keeps the published files out of the user's cache.
func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "uintlab-cache")
	if err == nil {
		err = os.Setenv("UINTLAB_CACHE", cache)
	}
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	m.Run()
}

var loaded sync.Map

func published(t testing.TB, name string) *uint.Model {
	t.Helper()
	testenv.Published(t)
	load, _ := loaded.LoadOrStore(name, sync.OnceValues(func() (*uint.Model, error) { return models.Load("uint/" + name) }))
	return must(load.(func() (*uint.Model, error))())(t)
}

// must ends the test at an error: must(f())(t).
func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// A row is one line of a reference file, with its model and sample.
type row struct {
	cells map[string]string
	m     *uint.Model
	x     []float64
	name  string
}

func referenceRows(t testing.TB, file string) []row {
	t.Helper()
	var rows []row
	for i, cells := range testenv.Rows(t, testenv.Reference("uint", file)) {
		m := published(t, cells["model"])
		sample, _ := strconv.Atoi(cells["sample"]) // sample 0 unless the row says otherwise
		rows = append(rows, row{cells, m, m.Sample(sample), "line " + strconv.Itoa(i+2)})
	}
	return rows
}

// eachRow runs a subtest for each row of the files.
func eachRow(t *testing.T, check func(t *testing.T, r row), files ...string) {
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			for _, r := range referenceRows(t, file) {
				t.Run(r.name, func(t *testing.T) { check(t, r) })
			}
		})
	}
}

func (r row) number(t testing.TB, column string) float64 {
	t.Helper()
	return must(strconv.ParseFloat(r.cells[column], 64))(t)
}

func (r row) features() []string { return strings.Fields(r.cells["indices"]) }

// matches checks that both ends of a bracket agree with a number.
func matches(t testing.TB, what string, got uint.Bracket, want float64) {
	t.Helper()
	if !(math.Abs(got.Lower-want) <= agreement && math.Abs(got.Upper-want) <= agreement) {
		t.Errorf("%s is in [%v, %v], want %v", what, got.Lower, got.Upper, want)
	}
}

// decidesOtherwise checks that a witness lies in a box, and has left the reference's decision or is on its edge.
func decidesOtherwise(t testing.TB, m *uint.Model, reference, witness *uint.Point, box []uint.Interval) {
	t.Helper()
	if witness == nil {
		t.Fatal("there is no witness")
	}
	for i, side := range box {
		if v := witness.Input[i]; v < side.Min || v > side.Max {
			t.Errorf("feature %d of the witness is %v, outside %v", i, v, side)
		}
	}
	if y := witness.Output; violation(m, reference.Output, y) < -1e-12 ||
		!slices.Equal(y, must(m.Eval(witness.Input))(t)) && violation(m, reference.Output, exactly(t, m, witness.Input)) < -1e-12 {
		t.Errorf("the witness gives %v, the same decision as %v", y, reference.Output)
	}
}

// violation says how far y is past the decision of the reference output.
func violation(m *uint.Model, reference, y []float64) float64 {
	if m.Rule == uint.WithinTolerance {
		return math.Abs(y[0]-reference[0]) - m.Tolerance
	}
	class, worst := 0, math.Inf(-1)
	for j := range reference {
		if reference[j] > reference[class] {
			class = j
		}
	}
	for j := range y {
		if j != class {
			worst = max(worst, y[j]-y[class])
		}
	}
	return worst
}
