package uint_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

func reloaded(t *testing.T, r uint.AnyResult) uint.AnyResult {
	path := filepath.Join(t.TempDir(), "r.json")
	must(0, uint.SaveResult(r, path))(t)
	return must(uint.LoadResult(path))(t)
}

func TestALoadedCounterexampleReplaysOnItsOwnFile(t *testing.T) {
	for _, name := range []string{"relu", "gelu", "xgboost", "mlp_names", "int8_static", "logistic"} {
		path := sharedCases + "exports/" + name + ".onnx"
		m := must(must(uint.Load(path))(t).WithData(sharedCases + "exports/log.csv"))(t)
		for _, arithmetic := range []uint.Option{uint.Options(), uint.RealArithmetic()} {
			r := settled(t, m, uint.Missing(m.Sample(0)), uint.Violated, arithmetic)
			// The file alone will do, without its data.
			got := must(uint.Replay(must(uint.Load(path))(t), reloaded(t, r)))(t)
			if !got.SameFile || !got.Reproduced || len(got.Points) != 2 || got.Points[0].Field != "Witness" || got.Points[0].Now.Decision != r.Witness.Decision {
				t.Errorf("%s: %v", name, got)
			}
		}
	}
}

func TestEveryPointOfEveryResultReplays(t *testing.T) {
	for name, r := range examples(t) {
		got, err := uint.Replay(ramp(t), r)
		switch name {
		case "verify-holds", "rates":
			refuses(t, "no counterexample")(got, err)
		case "probability", "units", "worst_error":
			refuses(t, "with 1 feature, but toy has 3")(got, err)
		default:
			if err == nil && (!got.Reproduced || got.SameFile) || err != nil && !strings.Contains(err.Error(), "no counterexample") {
				t.Errorf("%s: %v, %v", name, got, err)
			}
		}
	}
}

func TestAReplayTellsAnotherFileAndOtherOutputsApart(t *testing.T) {
	m, pruned := must(uint.Load(sharedCases+"pairs/pruned_1.onnx"))(t), must(uint.Load(sharedCases+"pairs/pruned_2.onnx"))(t)
	r := reloaded(t, settled(t, m, uint.Agrees(pruned), uint.Violated, uint.Tolerance(1e-3))).(*uint.Result)
	if got := must(uint.Replay(m, r))(t); !got.SameFile || !got.Reproduced || len(got.Points) != 1 {
		t.Error(got)
	}
	got := must(uint.Replay(pruned, r))(t)
	if got.SameFile || got.Reproduced || got.Points[0].Now.Output[0] != r.Other.Output[0] || !strings.HasPrefix(got.String(), "Not reproduced, on another file") {
		t.Error(got)
	}
	documented := append(must(os.ReadFile(sharedCases+"pairs/pruned_1.onnx"))(t), "\x32\x01!"...) // the same network, with a doc_string
	if got = must(uint.Replay(must(uint.Load(write(t, filepath.Join(t.TempDir(), "m.onnx"), string(documented))))(t), r))(t); got.SameFile || !got.Reproduced {
		t.Error(got)
	}
	r.Witness.Output[0] += 0.01
	if got = must(uint.Replay(m, r))(t); !got.SameFile || got.Reproduced {
		t.Error(got)
	}
}

func TestAReplayKeepsToTheResultsUnitsAndOrder(t *testing.T) {
	m := must(uint.Load(sharedCases + "odd/scaled.nnet"))(t)
	spec := "(declare-const X_0 Real)(declare-const Y_0 Real)(assert (>= X_0 -1))(assert (<= X_0 1))(assert (>= Y_0 -9))"
	for _, p := range []uint.Property{uint.Spec(write(t, filepath.Join(t.TempDir(), "a.vnnlib"), spec)), uint.Formula("true", "y0 <= 50")} {
		if got := must(uint.Replay(m, reloaded(t, settled(t, m, p, uint.Violated))))(t); !got.SameFile || !got.Reproduced {
			t.Error(got)
		}
	}
	d := ramp(t).Description()
	d.Features[1], d.Features[2] = d.Features[2], d.Features[1]
	refuses(t, "in one order")(uint.Replay(must(ramp(t).Describe(d))(t), settled(t, ramp(t), uint.Formula("true", "out < 1"), uint.Violated)))
}
