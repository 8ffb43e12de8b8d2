package viz_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/support/about"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz"
)

func TestRanOnNamesAllThatARepeatNeeds(t *testing.T) {
	a, b := uint.Must(models.Aurora()), uint.Must(models.Index())
	text := viz.RanOn(20240607, a, nil, b).String()
	for _, want := range []string{about.Version(), runtime.Version(), about.Processor(), "20240607", a.Name, a.SHA256, b.SHA256} {
		if want == "" || !strings.Contains(text, want) {
			t.Errorf("%q is missing from\n%s", want, text)
		}
	}
}
