package viz_test

import (
	"fmt"

	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz"
)

func ExampleTable() {
	t := viz.NewTable("Least attack", "feature", "ε", "verdict")
	t.Add("send_ratio", 0.0125, uint.Violated)
	t.Add("latency_ratio", uint.Bracket{Lower: 0.5, Upper: 0.75}, uint.Holds)
	if err := viz.Show(t); err != nil {
		fmt.Println(err)
	}
	// Output:
	// Least attack
	// feature                  ε  verdict
	// send_ratio          0.0125  violated
	// latency_ratio  [0.5, 0.75]  holds
}

func ExampleLines() {
	fmt.Println(viz.Lines(viz.Chart{Title: "Cases solved", X: "cases", Y: "time (s)", LogY: true},
		viz.Series{Name: "native", Y: []float64{0.001, 0.004, 0.02}},
		viz.Series{Name: "z3", Y: []float64{0.4, 7, 60}}))
	// Output: [plot: Cases solved] <nil>
}
