package uint_test

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

func TestADescriptionComesBackWithItsInfinities(t *testing.T) {
	path, inf := saved(t, nil), math.Inf(1)
	for _, features := range [][]uint.Feature{
		{{Min: -inf, Max: inf}, {Min: 1.0 / 3, Max: inf}, {Min: -inf}},
		{{Name: `"<é>\`, Values: []float64{0}}, {Min: -math.MaxFloat64, Max: 5e-324}, {Step: -1, Group: "g", Max: 1}},
	} {
		m := must(ramp(t).Describe(uint.Description{Features: features, Samples: [][]float64{{0, 0.1, 1e-300}}}))(t)
		must(0, m.SaveDescription(strings.TrimSuffix(path, ".onnx")+".json"))(t)
		if got, want := must(uint.Load(path))(t).Description(), m.Description(); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestSavingADescriptionKeepsTheNodesOfAFrozenGraph(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "a.json"), `{"uintlab": 1, "input_node": "in", "output_node": "out"}`)
	must(0, ramp(t).SaveDescription(path))(t)
	if text := string(must(os.ReadFile(path))(t)); !strings.Contains(text, `"input_node": "in"`) || !strings.Contains(text, `"output_node": "out"`) {
		t.Error(text)
	}
}
