package apitest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

// A page's snippets are the cells of a notebook in which these are known.
const snippetStart = `package page
import ("fmt"; "time"; "` + module + `/datasets"; "` + module + `/models"; "` + module + `/uint"; "` + module + `/viz")
var (m, aurora, pensieve, cardinality *uint.Model; x []float64)
func _() {
`

func TestTheManualsSnippetsFitTheAPI(t *testing.T) {
	snippet := regexp.MustCompile("(?s)```go\n(.*?)```")
	// A cell may end in a value, and leave a variable unused.
	allowed := regexp.MustCompile(`is not used$|and not used`)
	for _, page := range append(uint.Must(filepath.Glob("docs/*.md")), "README.md") {
		cells := snippet.FindAllStringSubmatch(string(uint.Must(os.ReadFile(page))), -1)
		source := snippetStart
		for _, cell := range cells {
			source += "{\n" + cell[1]
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, page, source+strings.Repeat("}", len(cells)+1), 0)
		if err != nil {
			t.Error(err)
			continue
		}
		config := types.Config{Importer: compiled().importer, Error: func(err error) {
			if !allowed.MatchString(err.Error()) {
				t.Error(err)
			}
		}}
		_, _ = config.Check("page", files, []*ast.File{file}, nil) // each error has been reported
	}
}
