package models

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/internal/formats/graphdef"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/models/internal/bitrate"
	"github.com/uintlab/uintlab/models/internal/congestion"
	"github.com/uintlab/uintlab/uint"
)

func published() []entry {
	var entries []entry
	for i := range 4 {
		entries = append(entries, uintPaper(fmt.Sprint("aurora", i), readPublishedAurora, congestion.Description))
	}
	entries = append(entries, uintPaper("pensieve", readPublishedPensieve, bitrate.Description))
	networks, _ := datasets.Files("NN4SysBench/Benchmarks/onnx/*.onnx") // it fails only for a pattern that matches nothing
	for _, file := range networks {
		stem := strings.TrimSuffix(filepath.Base(file.Name), ".onnx")
		entries = append(entries, entry{"nn4sys/" + stem, func() (*uint.Model, error) { return datasets.Model(stem) }})
	}
	return entries
}

// uintPaper is a model of the UINT paper: a frozen graph, and a JSON file with its names, ranges and samples.
// The rest of its description is that of the shipped model for the same task.
func uintPaper(name string, read func(path string) (*graph.Graph, error), describe func() uint.Description) entry {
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
		d := describe()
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
		return b.Dense(x, weights["model/"+layer+"/w"], weights["model/"+layer+"/b"])
	}
	x := b.Input()
	for _, layer := range []string{"pi_fc0", "pi_fc1"} {
		x = b.Apply(graph.Func{Kind: graph.Relu}, dense(x, layer))
	}
	return b.Finish(dense(x, "pi"))
}

// readPublishedPensieve returns the logits as a function of the 25 cells of the state that they depend on.
func readPublishedPensieve(path string) (*graph.Graph, error) {
	actor, err := graphdef.Read(path, "actor/InputData/X", "actor/FullyConnected_4/BiasAdd")
	if err != nil {
		return nil, err
	}
	used := []int{ // of a state of 6 rows of 8; the graph never reads the last row
		7,                              // the last bitrate
		15,                             // the buffer
		16, 17, 18, 19, 20, 21, 22, 23, // throughputs
		24, 25, 26, 27, 28, 29, 30, 31, // download times
		32, 33, 34, 35, 36, 37, // the next chunk's sizes
		39, // the remaining chunks
	}
	cells := slices.Repeat([]int32{int32(len(used))}, 6*8) // by default, the zero after the features
	for feature, cell := range used {
		cells[cell] = int32(feature)
	}
	b := graph.NewBuilder(len(used))
	return b.Finish(b.Inline(actor.Graph.Real(), b.Gather(cells, b.Input(), b.Const(0))))
}
