package uint_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/uintlab/uintlab/lesson"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func ExampleLoad() {
	folder := uint.Must(os.MkdirTemp("", "example"))
	defer func() { _ = os.RemoveAll(folder) }()
	network, data := filepath.Join(folder, "filter.onnx"), filepath.Join(folder, "places.csv")
	uint.Must(0, models.Save(uint.Must(models.Bloom()), network))
	uint.Must(0, os.WriteFile(data, []byte("north,east\n0.1,0.2\n0.9,0.7\n"), 0o600))

	m := uint.Must(uint.Must(uint.Load(network)).WithData(data))
	fmt.Println(m)
	fmt.Println(m.Features[1].Min, m.Features[1].Max)
	// Output:
	// filter (your own file): 2 features, 1 output, 2 samples
	// features: north, east
	// outputs: y0
	// decision: tolerance 0
	// 0.2 0.7
}

func ExampleModel_Describe() {
	tiny := uint.Must(lesson.Tiny())
	d := tiny.Description()
	d.Features[0].Name, d.Outputs[0].Name, d.Tolerance = "load", "delay", 0.5
	fmt.Println(uint.Must(tiny.Describe(d)))
	// Output:
	// tiny (built by UINT Lab, not trained): 1 feature, 1 output, 0 samples
	// features: load
	// outputs: delay
	// decision: tolerance 0.5
}

func ExampleModel_Eval() {
	fmt.Println(uint.Must(lesson.Tiny()).Eval([]float64{1.5}))
	// Output: [1.5] <nil>
}

func ExampleSpec() {
	folder := uint.Must(os.MkdirTemp("", "example"))
	defer func() { _ = os.RemoveAll(folder) }()
	spec := filepath.Join(folder, "high.vnnlib")
	uint.Must(0, os.WriteFile(spec, []byte(`
		(declare-const X_0 Real) (declare-const Y_0 Real)
		(assert (>= X_0 0)) (assert (<= X_0 4))
		(assert (>= Y_0 2))`), 0o600))

	r := uint.Must(uint.Verify(uint.Must(lesson.Tiny()), uint.Spec(spec)))
	fmt.Println(r.Verdict, r.Witness.Input)
	// Output: violated [1]
}
