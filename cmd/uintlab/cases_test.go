package main

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

// The cases are made with real exporters on made-up data. Their answers are from onnxruntime, HiGHS or inspection.
const cases = "../../testdata/cases/"

func TestCheckAnswersTheCasesOfMeaning(t *testing.T) {
	t.Chdir(cases + "meaning")
	for _, row := range testenv.Rows(t, "cases.csv") {
		args := []string{"check", row["model"], "--when", row["when"], "--then", row["then"], "--json"}
		if row["data"] != "" {
			args = append(args, "--data", row["data"])
		}
		var stdout, stderr bytes.Buffer
		status := run(t.Context(), args, &stdout, &stderr)
		report := card.Answer{Verdict: "error"}
		if status != 1 && json.Unmarshal(stdout.Bytes(), &report) != nil || !slices.Contains(strings.Split(row["expected"], "|"), report.Verdict) ||
			status != map[string]int{"holds": 0, "error": 1, "violated": 3}[report.Verdict] || (report.Input != nil) != (status == 3) {
			t.Errorf("%s: want %s, but got the status %d:\n%s%s", row["kind"], row["expected"], status, &stdout, &stderr)
		}
	}
}

func TestVerifyAnswersTheCasesOfQueries(t *testing.T) {
	t.Chdir(cases + "queries")
	for _, row := range testenv.Rows(t, "cases.csv") {
		if got := jsonOf[card.Answer](t, "verify --json --timeout 60 "+row["onnx"]+" "+row["vnnlib"]); got.Verdict != row["expected"] {
			t.Errorf("%s: want %s, but got %+v", row["vnnlib"], row["expected"], got)
		}
	}
}

func TestOddFiles(t *testing.T) {
	t.Chdir(cases + "odd")
	wantCommand(t, "verify two_inputs.onnx order_swapped.vnnlib", 1, `its input G has shape [1], where the model has "state" of shape [2]`)
	for files, want := range map[string]string{
		"two_inputs.onnx order_right.vnnlib": "sat", "with_default.onnx listed.vnnlib": "unsat",
		"open_axes.onnx open_axes.vnnlib": "unsat",
		"uint8_in.onnx uint8_in.vnnlib":   "unsat", "uint8_sub.onnx uint8_sub.vnnlib": "sat",
	} {
		if got := jsonOf[card.Answer](t, "verify --json "+files); got.Verdict != want {
			t.Errorf("%s: want %s, but got %+v", files, want, got)
		}
	}
	if got := jsonOf[card.Answer](t, "verify --json casthalf.onnx casthalf.vnnlib"); got.Float32 {
		t.Errorf("a runtime rounds this to float16: %+v", got)
	}
	wantCommand(t, "verify ../queries/header.nnet ../queries/wider_box.txt --unlimited", 0, "violated")
	wantCommand(t, "check scaled.nnet --data scaled.csv --then y0<=50", 3, "y0 = 125")
	for file, want := range map[string]struct{ rows, note string }{
		"commented_mid.csv": {"227.5,\n332.5,\n", ""},
		"total.csv":         {"70,\n105,\n", `line 4, which sums up the others as "Total"`},
		"empty.csv":         {"70,\n,\n140,\n", "line 3, for an empty cell"},
		"epoch.csv":         {"70,\n105,\n", `column "timestamp"`},
	} {
		if status, stdout, stderr := streams(t, "eval ../meaning/three.onnx --data "+file); status != 0 || stdout != "y0,decision\n"+want.rows || !strings.Contains(stderr, want.note) {
			t.Errorf("%s: status %d, output %q, explanation %q", file, status, stdout, stderr)
		}
	}
}

func TestEvalWritesOutputsAndDecisions(t *testing.T) {
	t.Chdir(cases + "exports")
	rows := strings.Count(string(uint.Must(os.ReadFile("log.csv"))), "\n")
	// The numbers are onnxruntime's, to the digits that any order of summation shares.
	for model, want := range map[string][]string{
		"mlp_names.onnx":                    {"output_probability[0],", ",decision\n0.74497", ",fair\n"},
		"mlp_tiers.onnx":                    {"output_label,", "\n2,0.18570", ",2\n"},
		"relu.onnx":                         {"y0,y1,decision\n2.4811", ",0\n"},
		"actor_critic.onnx":                 {",value,decision\n0.01649", ",\n"},
		"actor_critic.onnx --output logits": {",value,decision\n0.01649", ",1\n"},
	} {
		status, stdout, _ := streams(t, "eval --data log.csv "+model)
		start := strings.Join(strings.SplitAfter(stdout, "\n")[:2], "")
		if status != 0 || strings.Count(stdout, "\n") != rows || slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(start, part) }) {
			t.Errorf("%s: status %d, and it starts with %q", model, status, start)
		}
	}
}

func TestCheckExitsWithItsVerdict(t *testing.T) {
	t.Chdir(cases + "meaning")
	const linear = "check linear.onnx --data quiet.csv "
	wantCommand(t, linear+"--when rtt>=50&&rtt<=40 --then y0<3", 4, "vacuous")
	wantCommand(t, linear+"--then y0<3 --timeout 1e-9 --json", 4, `"verdict":"unknown"`, "time limit")
	wantCommand(t, linear+"--when rtt>200 --then y0<3", 1, "bound it on both sides")
	wantCommand(t, "check age.onnx --when now-last>=60 --then y0>10 --real-arithmetic --json", 0, `"real_arithmetic":true`)
	wantCommand(t, "check levels.onnx --then y0>0.25 --unlimited", 3, "no limits")
	wantCommand(t, `check ../exports/mlp_names.onnx --data ../exports/log.csv --then decision!="slow"`, 3, "gives slow")
	wantCommand(t, "check ../exports/actor_critic.onnx --data ../exports/log.csv --output logits --then argmax<=2", 0, "holds")
	wantCommand(t, "explain counterfactual --model ../exports/mlp_names.onnx --data ../exports/log.csv --target slow --features queue_depth,prev_lat_us,load --given load<=0.5 --json",
		0, `"decision":"slow"`)
	wantRefusals(t, 1, map[string]string{
		"check ../exports/actor_critic.onnx --output logit --then true": `no output tensor "logit"`,
		linear + "--then y9<3":                     `"y9"`,
		"eval three.onnx --data flags.csv":         "--columns",
		"eval three.onnx --data absent.csv":        "absent.csv",
		"check tie.onnx --threshold 1 --then true": "a threshold needs one score",
	})
	wantRefusals(t, 2, map[string]string{
		"check linear.onnx": "--then is missing", "eval linear.onnx": "--data is missing",
		linear + "--then true --tolerance 0":               "over zero",
		linear + "--then true --tolerance 1 --threshold 1": "either",
	})
}
