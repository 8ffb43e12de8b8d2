package datasets_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func ExampleGenerate() {
	m := uint.Must(models.Aurora())
	g := uint.Must(datasets.Generate(datasets.Recipe{Template: "aurora-102", Model: m, Count: 3, Width: 2}))
	fmt.Println(g)
	fmt.Println(g.Properties[0])
	// Output:
	// 3 cases of aurora-102 for aurora (trained by UINT Lab)
	// on a bad link the sender slows down (aurora-102, case 0)
}

func ExampleSuite() {
	b := datasets.Suite()[14]
	fmt.Println(b.Name, len(b.Cases), b.ABCrown.Seconds)
	// Output: BloomFilter 10 3.3889
}

func ExampleFiles() {
	for _, f := range uint.Must(datasets.Files("pensieve.pb")) {
		fmt.Println(f.Name, f.Size)
	}
	// Output: sngroup-xmu/UINT/model_file/pensieve/pensieve.pb 457504
}

func ExampleGenerate_entries() {
	m, keys := uint.Must(models.Index()), uint.Must(models.Examples("index"))
	g := uint.Must(datasets.Generate(datasets.Recipe{Template: "index", Model: m, Inputs: keys.X, Targets: keys.Y, Count: 1, Entries: 100}))
	fmt.Println(g)
	// Output: 1 case of index for index (trained by UINT Lab)
}

func ExampleGenerated_Save() {
	dir := uint.Must(os.MkdirTemp("", "benchmark"))
	defer func() { _ = os.RemoveAll(dir) }()
	g := uint.Must(datasets.Generate(datasets.Recipe{Template: "aurora-101", Model: uint.Must(models.Aurora()), Count: 2}))
	if err := g.Save(dir); err != nil {
		fmt.Println(err)
	}
	fmt.Printf("%s", uint.Must(os.ReadFile(filepath.Join(dir, "instances.csv"))))
	// Output:
	// onnx/model.onnx,vnnlib/aurora-101_0.vnnlib,180
	// onnx/model.onnx,vnnlib/aurora-101_1.vnnlib,180
}

func ExampleTemplates() {
	t := datasets.Templates()[1]
	fmt.Printf("%s: %s\n", t.Name, t.Statement)
	// Output: aurora-102: on a bad link the sender slows down
}

// This runs whichever cases need no download.
func ExampleCase_Load() {
	for _, c := range datasets.Suite()[0].Cases {
		if !c.AtHand {
			continue
		}
		m, p, err := c.Load()
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(c.VNNLIB, uint.Must(uint.Verify(m, p)).Verdict)
	}
}
