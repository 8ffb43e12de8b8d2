package viz_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz"
)

func TestResultsAboutDataAreDrawn(t *testing.T) {
	all := uint.Must(uint.ReadData("../notebooks/latency/log.csv", uint.Label("outcome")))
	log, epsilons := uint.Must(all.Sample(20, 1)), []float64{0, 0.05}
	network, boosted := uint.Must(uint.Load("../notebooks/latency/network.onnx")), uint.Must(uint.Load("../notebooks/latency/boosted.onnx"))
	accuracy := func(m *uint.Model) *uint.ShareResult { return uint.Must(uint.CertifiedAccuracy(m, log, epsilons)) }
	for want, v := range map[string]any{
		"boosted":     uint.Must(viz.Curves(accuracy(network), accuracy(boosted))),
		"of anchors":  uint.Must(uint.GlobalImportance(network, log)),
		"rule 1 adds": uint.Must(uint.Envelope(network, log, uint.Formula("true", `decision == "fast"`), uint.MostRules(1))),
	} {
		path := filepath.Join(t.TempDir(), "plot.svg")
		if err := viz.Save(v, path); err != nil || !strings.Contains(string(uint.Must(os.ReadFile(path))), want) {
			t.Errorf("%T: %v, or it lacks %q", v, err, want)
		}
	}
	if _, err := viz.Curves(accuracy(network), accuracy(uint.Must(boosted.WithRows(log)))); err == nil || !strings.Contains(err.Error(), "different ranges") {
		t.Errorf("two scales of epsilon give %v", err)
	}
	if err := viz.Save(log, filepath.Join(t.TempDir(), "log.csv")); err == nil || !strings.Contains(err.Error(), "only its first rows") {
		t.Errorf("saving the rows gives %v", err)
	}
}
