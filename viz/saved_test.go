package viz

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

func TestALoadedResultHasItsPicture(t *testing.T) {
	m, x := toy()
	r, path := uint.Must(uint.Boundary(m, x, "load", "delay")), filepath.Join(t.TempDir(), "r.json")
	uint.Must(0, uint.SaveResult(r, path))
	if saved(t, uint.Must(uint.LoadResult(path)), ".svg") != saved(t, r, ".svg") {
		t.Error("the picture has changed")
	}
	for _, path := range uint.Must(filepath.Glob("../uint/testdata/results-1/*.json")) {
		stored := uint.Must(uint.LoadResult(path))
		if wellFormed(t, saved(t, stored, ".html")[len(pageStart):]); slices.Contains([]string{"replay.json", "rates.json"}, filepath.Base(path)) {
			continue // these are tables
		}
		wantParts(t, wellFormed(t, saved(t, stored, ".svg")), "toy")
	}
}

func TestATraceShowsWhatTheEnvironmentChose(t *testing.T) {
	m, _ := toy()
	step := uint.Step{
		State: map[string]uint.Interval{"backlog": {}}, Keep: []string{"load", "idle"}, Whole: []string{"arrivals"},
		Choose: map[string]uint.Interval{"arrivals": {Max: 3}, "delay": {Min: 0.5, Max: 0.5}}, Set: map[string]string{"backlog": "backlog + arrivals"},
	}
	r := uint.Must(uint.Verify(m, uint.Always(uint.Near(m.Sample(0), 0), step, uint.Where("backlog < 6"), 5)))
	wantParts(t, saved(t, r, ".csv"), "step,decision,condition,arrivals (picked),backlog,delay (picked)", "1,rate = 0.5,met,,0,0.5", "3,rate = 0.5,not met,3,6,0.5")
	wantParts(t, wellFormed(t, saved(t, r, ".svg")), "arrivals", "backlog", "delay", "picked by the environment", "hidden state")
	wantParts(t, r.String(), "from sample 0, with backlog at 0", "breaks the condition at step 3, and none does sooner", "arrivals (picked)")
}
