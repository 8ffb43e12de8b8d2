package datasets_test

import (
	"fmt"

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
