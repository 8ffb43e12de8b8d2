//go:build jupyter

package kernel

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func TestAnotherKernelShowsAndReplaysASavedResult(t *testing.T) {
	dir := t.TempDir()
	const listed = `{"uintlab": 1, "properties": [{"name": "noise", "perturbation": {"sample": 0, "epsilon": 0.5, "tolerance": 0.1}}]}`
	if err := os.WriteFile(filepath.Join(dir, "p.json"), []byte(listed), 0o600); err != nil {
		t.Fatal(err)
	}
	today, tomorrow, there := open(t), open(t), "%cd "+strconv.Quote(dir)+"\n"
	today.run(there + "m := models.Aurora()\n" + `rules := uint.ReadProperties(m, "p.json")`)
	shown := today.run(`r := uint.Verify(m, rules["noise"])` + "\n" + `uint.SaveResult(r, "r.json")` + "\nr").HTML
	tomorrow.run(there + `r := uint.LoadResult("r.json")`)
	if contains(t, shown, "violated", "<img"); tomorrow.run("r").HTML != shown {
		t.Error("the loaded result has another card")
	}
	tomorrow.shows("fmt.Sprint(r.(*uint.Result).Verdict, uint.Replay(models.Aurora(), r).Reproduced)", "violated true")
}
