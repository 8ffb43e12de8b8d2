package models

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/internal/formats/graphdef"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

func published() []entry {
	var entries []entry
	for i := range 4 {
		entries = append(entries, uintPaper(fmt.Sprint("aurora", i), readPublishedAurora, publishedAurora))
	}
	entries = append(entries, uintPaper("pensieve", readPublishedPensieve, publishedPensieve))
	networks, _ := datasets.Files("NN4SysBench/Benchmarks/onnx/*.onnx") // it fails only for a pattern that matches nothing
	for _, file := range networks {
		stem := strings.TrimSuffix(file.Name[strings.LastIndexByte(file.Name, '/')+1:], ".onnx")
		entries = append(entries, entry{"nn4sys/" + stem, func() (*uint.Model, error) { return datasets.Model(stem) }})
	}
	return entries
}

// uintPaper is a model of the UINT paper: a frozen graph, and a JSON file with its ranges and samples.
func uintPaper(name string, read func(path string) (*graph.Graph, error), meaning func() uint.Description) entry {
	return entry{"uint/" + name, func() (*uint.Model, error) {
		network := "sngroup-xmu/UINT/model_file/*/" + name + ".pb"
		path, err := datasets.Path(network)
		if err != nil {
			return nil, err
		}
		g, err := read(path)
		if err != nil {
			return nil, err
		}
		d := meaning()
		d.Name = "uint/" + name
		if err := addPublishedData(&d, "sngroup-xmu/UINT/model_file/*/"+name+"_dataset.json"); err != nil {
			return nil, err
		}
		files, err := datasets.Files(network)
		if err != nil {
			return nil, err
		}
		return uint.ModelOfGraph(g, d, uint.Published, files[0].Checksum)
	}}
}

func addPublishedData(d *uint.Description, file string) error {
	path, err := datasets.Path(file)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var stored struct {
		Data   []struct{ X []float64 }
		Names  []string
		Bounds [][2]float64
	}
	if err := json.Unmarshal(text, &stored); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(stored.Names) != len(d.Features) || len(stored.Bounds) != len(d.Features) {
		return fmt.Errorf("%s: it does not describe %d features", path, len(d.Features))
	}
	for i := range d.Features {
		f := &d.Features[i]
		f.Name, f.Min, f.Max = stored.Names[i], stored.Bounds[i][0], stored.Bounds[i][1]
	}
	for _, sample := range stored.Data {
		d.Samples = append(d.Samples, sample.X)
	}
	return nil
}

// readPublishedAurora builds the policy from its weights. Three of the four
// files store nothing else; ReLU is what reproduces the authors' outputs.
func readPublishedAurora(path string) (*graph.Graph, error) {
	weights, err := graphdef.Constants(path)
	if err != nil {
		return nil, err
	}
	b := graph.NewBuilder(30)
	dense := func(x graph.ID, layer string) graph.ID {
		return b.Dense(x, weights["model/"+layer+"/w"].Data, weights["model/"+layer+"/b"].Data)
	}
	x := b.Input()
	for _, layer := range []string{"pi_fc0", "pi_fc1"} {
		x = b.Apply(graph.Func{Kind: graph.Relu}, dense(x, layer))
	}
	return b.Finish(dense(x, "pi"))
}

func publishedAurora() uint.Description {
	d := uint.Description{Outputs: []uint.Output{{Name: "rate"}}, Tolerance: 0.5}
	for step := 1; step <= 10; step++ {
		for _, group := range []string{"latency_inflation", "latency_ratio", "send_ratio"} {
			d.Features = append(d.Features, uint.Feature{Group: group, Step: step})
		}
	}
	return d
}

// A stateRun is a group of Pensieve's features: neighbouring cells in a row of its 6×8 state.
type stateRun struct {
	group, unit         string
	row, column, length int
}

func pensieveState() []stateRun {
	return []stateRun{
		{"prev_bitrate", "4300 kbps", 0, 7, 1},
		{"buffer", "10 s", 1, 7, 1},
		{"throughput", "MB/s", 2, 0, 8},
		{"download_time", "10 s", 3, 0, 8},
		{"next_size", "MB", 4, 0, 6},
		{"remaining_chunks", "48 chunks", 4, 7, 1}, // the graph never reads row 5
	}
}

// readPublishedPensieve returns the logits as a function of the 25 cells of the state that they depend on.
func readPublishedPensieve(path string) (*graph.Graph, error) {
	actor, err := graphdef.Read(path, "actor/InputData/X", "actor/FullyConnected_4/BiasAdd")
	if err != nil {
		return nil, err
	}
	const features = 25
	cells, feature := slices.Repeat([]int32{features}, 6*8), int32(0) // by default, the zero after the features
	for _, run := range pensieveState() {
		for i := range run.length {
			cells[8*run.row+run.column+i] = feature
			feature++
		}
	}
	b := graph.NewBuilder(features)
	return b.Finish(b.Inline(actor.Graph.Real(), b.Gather(cells, b.Input(), b.Const(0))))
}

func publishedPensieve() uint.Description {
	d := uint.Description{Rule: uint.Argmax}
	for _, run := range pensieveState() {
		for step := range run.length {
			d.Features = append(d.Features, uint.Feature{Group: run.group, Step: step, Unit: run.unit})
		}
	}
	bitrate, remaining := &d.Features[0], &d.Features[len(d.Features)-1]
	for _, kbps := range []float64{300, 750, 1200, 1850, 2850, 4300} {
		d.Outputs = append(d.Outputs, uint.Output{Name: fmt.Sprint(kbps, " kbps")})
		bitrate.Values = append(bitrate.Values, kbps/4300)
	}
	for chunks := range 48 {
		remaining.Values = append(remaining.Values, float64(chunks)/48)
	}
	return d
}
