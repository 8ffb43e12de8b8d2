//go:build jupyter

package kernel

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	display "github.com/uintlab/uintlab/internal/support/notebook"
)

const explore = `viz.Explore(m, x, "send_ratio_10", "latency_inflation_10")`

func (n *notebook) move(slider string, position int) answer {
	return n.ask(request{Do: "move", Code: slider, Input: fmt.Sprint(position)})
}

func TestTheExplorerNeedsNoBrowser(t *testing.T) {
	a := open(t, display.Unattended+"=1").run(aurora + explore)
	if len(a.Displays) != 1 {
		t.Fatalf("%d outputs", len(a.Displays))
	}
	contains(t, a.Displays[0], "holds", "<img")
}

// This model decides y1 only for a > 1.1.
const exportEdge = `%%python
import onnx.parser
onnx.save(onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 13]>
edge (float[1, 2] x) => (float[1, 2] y) <float[2, 2] w = {0, 1, 0, 0}, float[2] c = {1.1, 0}> { y = Gemm(x, w, c) }"""), "edge.onnx")`

func TestTheExplorerShowsACounterexampleOutsideItsWindow(t *testing.T) {
	n := open(t, "UINTLAB_PYTHON="+testPython())
	n.run(fmt.Sprintf("%%cd %q", t.TempDir()))
	n.run(exportEdge)
	n.run(`features := []uint.Feature{{Name: "a", Observed: uint.Interval{Max: 1}}, {Name: "b", Max: 3, Whole: true}}
m := uint.Load("edge.onnx").Describe(uint.Description{Features: features, Rule: uint.Argmax})
viz.Explore(m, []float64{0.9876543, 1}, "a", "b")`)
	n.run("m := 0") // the explorer has its own copy
	if a := n.move("b", 140); !regexp.MustCompile(`(?s)holds.*\na +0.987654.*\nb +2\b`).MatchString(a.Text) {
		t.Errorf("after moving b to 2.1:\n%s", a.Text)
	}
	a := n.move("ε", 200)
	_, encoded, _ := strings.Cut(a.HTML, "base64,")
	encoded, _, _ = strings.Cut(encoded, `"`)
	picture, _ := base64.StdEncoding.DecodeString(encoded)
	contains(t, a.Text, "violated")
	contains(t, string(picture), ">counterexample<", ">1.2<")
}

// BenchmarkMove reports the median time from moving a slider to having its card.
func BenchmarkMove(b *testing.B) {
	n := open(b)
	n.run(aurora + explore)
	var times []float64
	for b.Loop() {
		for position := 0; position <= 200; position += 20 {
			times = append(times, n.move("ε", position).Seconds, n.move("send_ratio_10", position).Seconds)
		}
	}
	b.ReportMetric(median(times), "s/move")
	b.ReportMetric(slices.Max(times), "s/slowest")
}
