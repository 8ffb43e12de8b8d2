package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

const labelled = cases + "exports/labelled.csv"

// Along one feature, a fine sweep in onnxruntime finds every row that is not certified.
func TestCertifyAgreesWithASweepInOnnxruntime(t *testing.T) {
	const steps = 8
	epsilons, sweeps, lines := []float64{0, 0.02, 0.05}, map[string][][]float64{}, testenv.Rows(t, labelled)
	for _, name := range []string{"relu", "logistic", "svc_rbf", "xgboost"} {
		path := cases + "exports/" + name + ".onnx"
		m := uint.Must(uint.Must(uint.Load(path)).WithData(cases + "exports/log.csv"))
		for _, x := range m.Samples {
			for _, epsilon := range epsilons {
				for k := range steps + 1 {
					move := epsilon * (m.Features[1].Max - m.Features[1].Min) * (2*float64(k)/steps - 1)
					sweeps[path] = append(sweeps[path], slices.Concat(x[:1], []float64{x[1] + move}, x[2:]))
				}
			}
		}
	}
	for path, outputs := range inOnnxruntime(t, sweeps) {
		right := make([]int, len(epsilons))
		for k, sweep := range slices.Collect(slices.Chunk(outputs, steps+1)) {
			if !slices.ContainsFunc(sweep, func(o runtimeOutput) bool {
				if o.Label == "" {
					o.Label = strconv.Itoa(slices.Index(o.Y, slices.Max(o.Y)))
				}
				return o.Label != lines[k/len(epsilons)]["slow"]
			}) {
				right[k%len(epsilons)]++
			}
		}
		got := jsonOf[card.Answer](t, fmt.Sprintf("certify %s --data %s --label slow --epsilon 0.05,0,0.02 --features queue_depth --json", path, labelled))
		for k, at := range got.Accuracy {
			if want := float64(right[k]) / 200; at.Epsilon != epsilons[k] || math.Abs(at.Lower-want) > 1e-12 || math.Abs(at.Upper-want) > 1e-12 {
				t.Errorf("%s: %v is right, but got %+v", path, want, at)
			}
		}
		if len(got.Accuracy) != 3 || got.Rows != 200 || len(got.Fragile) != right[0]-right[2] || len(got.Fragile) == 0 {
			t.Errorf("%s: got %+v", path, got)
		}
	}
}

func TestCertifySaysWhatIsWrong(t *testing.T) {
	const start = "certify " + cases + "exports/relu.onnx --data " + labelled
	wantCommand(t, start+" --label slow --epsilon 0.01", 0, "Certified accuracy", "200 rows of labelled.csv", "most fragile: line")
	wantCommand(t, start+" --label slow --epsilon 0.01 --timeout 1e-9 --json", 0, `"lower":0,"upper":1`, "time limit")
	wantRefusals(t, 2, map[string]string{start + " --epsilon 0": "--label is missing", start + " --label slow --epsilon 0,1%": `--epsilon has "1%"`})
	wantRefusals(t, 1, map[string]string{
		start + " --label slwo --epsilon 0":                 `there is no column "slwo"`,
		start + " --label queue_depth --epsilon 0":          `line 2, column "queue_depth": "14" is no class`,
		start + " --label slow --epsilon 0 --features qeue": `no feature or group "qeue"`,
	})
}
