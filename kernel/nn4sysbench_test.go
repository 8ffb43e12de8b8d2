//go:build jupyter

package kernel

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

// hasVerdicts checks a benchmark's counts against the reference, on the cases that the mirror can supply.
func hasVerdicts(t *testing.T, row map[string]string) sheet {
	t.Helper()
	cases := reference(t, "nn4sysbench/instances.csv").where("benchmark", row["benchmark"], "availability", "present|rebuild")
	reads(t, row, "safe", cases.count("expected", "unsat"), "unsafe", cases.count("expected", "sat"))
	return cases
}

func TestNN4SysBenchNotebook(t *testing.T) {
	printed := reference(t, "nn4sysbench/figure4.csv")
	for _, p := range pages(t, "03-nn4sysbench.ipynb") {
		for i, row := range p.sheet(t, "Figure 4: verdicts", len(printed)) {
			want := printed[i]
			reads(t, row, "benchmark", want["benchmark"], "unknown", "0",
				"α,β-CROWN", want["abcrown_safe"]+" / "+want["abcrown_unsafe"]+" / "+want["abcrown_timeout"])
			if ran := len(hasVerdicts(t, row)); ran < 10 {
				contains(t, row["finding"], fmt.Sprint(10-ran, " of 10 not run"))
			} else {
				finds(t, row, want["abcrown_timeout"] == "0")
			}
		}
		for _, row := range p.sheet(t, "Figure 1: the networks", 23) {
			if strings.Contains(row["network"], "2048d") {
				reads(t, row, "finding", "not published")
			} else {
				finds(t, row, row["network"] != "mscn_128d_dual")
			}
		}
	}
}

func TestDualNotebook(t *testing.T) {
	for _, p := range pages(t, "04-dual.ipynb") {
		for _, row := range p.sheet(t, "The published duals", 7) {
			reads(t, row, "run", hasVerdicts(t, row).count(), "finding", "reproduced")
		}
		witness := p.sheet(t, "A dual's counterexample", 1)[0]
		agrees(t, witness, "rebuilt dual", witness["published dual"])
	}
}

func TestChainNotebook(t *testing.T) {
	for _, p := range pages(t, "05-chain.ipynb") {
		for _, row := range p.sheet(t, "The published chains", 3) {
			hasVerdicts(t, row)
			finds(t, row, true)
		}
	}
}

// rejectedShare samples the middles of a fine grid.
func rejectedShare(m *uint.Model) float64 {
	const side = 500
	rejected := 0.0
	for i := range side {
		for j := range side {
			if uint.Must(m.Eval([]float64{(float64(i) + 0.5) / side, (float64(j) + 0.5) / side}))[0] < 0.5 {
				rejected++
			}
		}
	}
	return rejected / (side * side)
}

func TestProbabilisticNotebook(t *testing.T) {
	var units string
	for _, row := range reference(t, "nn4sysbench/bloom_units.csv").where("model", "bloom_filter.onnx") {
		units += row["cells_by_x1_index"]
	}
	kind := func(letter string) string { return strconv.Itoa(strings.Count(units, letter)) }
	sampled := rejectedShare(uint.Must(models.Bloom()))
	for _, p := range pages(t, "06-probabilistic.ipynb") {
		reads(t, p.sheet(t, "The published squares", 1)[0], "finding", "reproduced",
			"safe", reference(t, "nn4sysbench/instances.csv").count("benchmark", "BloomFilter", "expected", "unsat"))
		shares := p.sheet(t, "The share that is rejected", 2)
		reads(t, shares[0], "safe", kind("N"), "mixed", kind("M"), "unsafe", kind("P"))
		for _, row := range shares {
			least, most := ends(t, row["by counting"])
			if lower, upper := ends(t, row["adaptive"]); lower < least || upper > most || upper-lower > 2e-5 {
				t.Errorf("the adaptive bracket should be narrow, and inside the counted one: %v", row)
			}
		}
		if lower, upper := ends(t, shares[1]["adaptive"]); sampled < lower-5e-4 || sampled > upper+5e-4 {
			t.Errorf("a grid of samples gives %v: %v", sampled, shares[1])
		}
		reads(t, p.sheet(t, "At least 85% of all places are rejected", 1)[0], "verdict", "holds")
	}
}
