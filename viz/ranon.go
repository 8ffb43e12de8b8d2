package viz

import (
	"fmt"
	"runtime"

	"github.com/uintlab/uintlab/internal/support/about"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
)

// RanOn returns what it takes to repeat a notebook: the versions of UINT Lab and
// Go, the processor, the seed, and the checksum of each model's network.
// A notebook that draws no random numbers of its own gives the seed 0.
func RanOn(seed int, models ...*uint.Model) *Table {
	t := NewTable("What this ran on", "part", "which")
	t.Add("UINT Lab", about.Version())
	t.Add("Go", fmt.Sprintf("%s on %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH))
	t.Add("processor", about.Processor()+", "+words.Count(runtime.GOMAXPROCS(0), "core"))
	t.Add("seed", fmt.Sprint(seed))
	for _, m := range models {
		if m != nil {
			t.Add(m.Name+", "+m.Origin.String(), "SHA-256 "+m.SHA256)
		}
	}
	return t
}
