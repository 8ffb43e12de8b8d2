package apitest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

func init() { withMethods = append(withMethods, uint.CheckResult{}, uint.ReplayResult{}) }

// keeping has the functions for saved results and for files of properties, and a step with a hidden state.
func keeping(t *testing.T) []use {
	kept, listed := filepath.Join(t.TempDir(), "kept.json"), filepath.Join(t.TempDir(), "properties.json")
	uint.Must(0, os.WriteFile(listed, []byte(`{"uintlab": 1, "properties": [{"name": "a", "missing": {"sample": 0}}, {"name": "b", "missing": {"input": [1, 1, 1]}}]}`), 0o600))
	r := uint.Must(uint.Verify(m, uint.Missing(x)))
	counting := uint.Step{State: map[string]uint.Interval{"s": unit}, Whole: []string{"s"}, Set: map[string]string{"s": "ifelse(y > 0.5, s + 1, 0)"}}
	return []use{
		{uint.SaveResult, r, kept}, {uint.LoadResult, kept}, {uint.Replay, m, r, []uint.Option{soon}},
		// What an interface holds is not spoilt.
		{func(r *uint.Result) (*uint.ReplayResult, error) { return uint.Replay(m, r) }, r},
		{func(r *uint.Result) error { return uint.SaveResult(r, kept) }, r},
		{uint.Check, m, listed, []uint.Option{soon}}, {uint.ReadProperties, m, listed},
		{uint.Always, uint.Near(x, 0.1), counting, uint.Where("s < 2"), 3}, {uint.Chain, m, counting, 2},
	}
}
