package apitest

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

// The architecture page makes these claims. Each row lists what the packages under a folder may not import.
var forbidden = map[string][]string{
	"internal/plan":          {"internal/engine/native", "internal/engine/z3", "internal/engine/portfolio", "uint"},
	"internal/engine":        {"internal/plan", "internal/formats", "uint"},
	"uint":                   {"internal/engine/native", "internal/engine/z3", "internal/support/notebook", "viz", "models", "datasets"},
	"viz":                    {"models", "datasets"},
	"internal/engine/replay": {"internal/engine/native", "internal/engine/z3", "internal/engine/simd", "internal/support/round"},
}

func TestImportsRunOneWay(t *testing.T) {
	under := func(path, folder string) bool { return strings.HasPrefix(path+"/", module+"/"+folder+"/") }
	for line := range strings.Lines(string(uint.Must(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()))) {
		paths := strings.Fields(line)
		for folder, others := range forbidden {
			for _, imported := range paths[1:] {
				if under(paths[0], folder) && slices.ContainsFunc(others, func(other string) bool { return under(imported, other) }) {
					t.Errorf("%s imports %s", paths[0], imported)
				}
			}
		}
	}
}
