package onnx

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
)

func TestAllowancesCoverWhatOnnxruntimeFuses(t *testing.T) {
	var cases []struct {
		Title           string
		Model           []byte
		X, Plain, Fused [][]float64
	}
	python(t, nil, &cases, "-B", "testdata/fused_cases.py", "1", strconv.Itoa(*draws/10))
	type tally struct{ rows, equal, narrow, differ, refused int }
	tallies := map[string]*tally{"static": {}, "dynamic": {}, "partial": {}, "gelu": {}, "masked": {}, "float16": {}}
	for i, c := range cases {
		count := tallies[strings.Fields(c.Title)[0]]
		n, err := Decode(c.Title, c.Model)
		if err != nil {
			if count.refused++; !strings.Contains(err.Error(), "runtimes differ") {
				t.Error(err)
			}
			continue
		}
		g, tolerance := n.Given(), 1e-5
		if g.Narrow() {
			tolerance = 1e-2
		}
		for row, x := range c.X {
			lo, hi, _ := replay.Enclose(g, x)
			plain, defined := covers(g, x, c.Plain[row])
			if fused, _ := covers(g, x, c.Fused[row]); defined && (!plain || !fused) {
				t.Errorf("%d, %s: %.7v to %.7v misses %.7v or, optimised, %.7v", i, c.Title, lo, hi, c.Plain[row], c.Fused[row])
				break
			}
			count.rows++
			count.equal += truth(near(replay.Eval(g, x), c.Plain[row], tolerance))
			count.narrow += truth(defined && near(lo, hi, 100*tolerance))
			count.differ += truth(!slices.Equal(c.Plain[row], c.Fused[row]))
		}
	}
	// Wide enclosures would cover anything.
	for kind, count := range tallies {
		if t.Logf("%s: %+v", kind, *count); count.rows == 0 || 2*count.equal < count.rows || 10*count.narrow < count.rows {
			t.Errorf("too few %s networks were read, computed alike or enclosed narrowly", kind)
		}
	}
}

func truth(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
