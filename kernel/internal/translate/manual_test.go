package translate

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
)

// A page's snippets are the cells of a notebook that starts with this one.
const firstCell = "var m, aurora, pensieve, cardinality *uint.Model\nvar x []float64"

func TestTheManualsSnippetsFitTheAPI(t *testing.T) {
	b, snippet := newBench(t), regexp.MustCompile("(?s)```go\n(.*?)```")
	pages, _ := filepath.Glob("../../../docs/*.md")
	for _, page := range append(pages, "../../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		b.Reset()
		for i, cell := range append([][]string{{1: firstCell}}, snippet.FindAllStringSubmatch(string(text), -1)...) {
			program, mistakes := b.Prepare(t.Context(), Split(cell[1]), i)
			for _, m := range mistakes {
				t.Errorf("%s: %s\n%s", filepath.Base(page), m.Message, strings.Split(cell[1], "\n")[max(m.Place.Line-1, 0)])
			}
			if mistakes == nil {
				b.Commit(program, cellrun.Outcome{})
			}
		}
	}
}
