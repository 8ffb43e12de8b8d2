package viz_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/uintlab/uintlab/lesson"
	"github.com/uintlab/uintlab/models"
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

func ExampleBars() {
	fmt.Println(viz.Bars(viz.Chart{Title: "Time to verify", X: "time (s)"}, []string{"small", "large"},
		viz.Series{Name: "native", Y: []float64{0.01, 0.2}}))
	// Output: [plot: Time to verify] <nil>
}

func ExampleTableOf() {
	r := uint.Must(uint.OutputRange(uint.Must(lesson.Tiny()), uint.Where("x >= 2"), uint.RealArithmetic()))
	t := uint.Must(viz.TableOf(r))
	t.Note = "" // it has the time taken
	fmt.Println(t)
	// Output:
	// Range of the outputs
	// output  least  greatest
	// y          ≈0        ≈1
}

func ExamplePlotOf() {
	m := uint.Must(models.Aurora())
	f := uint.Must(viz.PlotOf(uint.Must(uint.Importance(m, m.Sample(0), uint.ByGroup()))))
	f.Title.Text, f.Width = "What moves the rate", 400
	fmt.Println(f)
	// Output: [plot: What moves the rate]
}

func ExampleSave() {
	folder := uint.Must(os.MkdirTemp("", "example"))
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "margins.csv")

	t := viz.NewTable("Margins", "property", "margin").Add("slows down", uint.Bracket{Lower: 0.5, Upper: 0.75})
	if err := viz.Save(t, path); err != nil {
		fmt.Println(err)
	}
	fmt.Printf("%s", uint.Must(os.ReadFile(path)))
	// Output:
	// property,margin lower,margin upper
	// slows down,0.5,0.75
}
