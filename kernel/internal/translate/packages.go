package translate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Besides the standard library, these need no import.
var offered = []string{
	module + "/uint", module + "/viz", module + "/models", module + "/datasets",
	"gonum.org/v1/plot/...", "github.com/janpfeifer/gonb/gonbui/...", "github.com/janpfeifer/gonb/cache",
}

// Packages finds and reads the packages that cells import.
type Packages struct {
	AutoGet bool     // fetch a module that an import needs
	Flags   []string // with which packages are compiled

	dir      string // the cells' module
	tools    string // the folder of the compiler and the linker
	ctx      context.Context
	byName   map[string][]string // import paths, the likeliest first
	aliases  []string            // the path of each alias, by its number
	exports  map[string]string   // the compiler's file for each path
	reader   types.Importer
	fset     *token.FileSet // of what the reader has read
	editable bool           // one of those read is in a folder of the user's
}

// Forget drops what was read, for when the module may have changed.
func (p *Packages) Forget() { p.reader = nil }

// MoveTo follows the module to another folder.
func (p *Packages) MoveTo(dir string) {
	p.dir = dir
	p.Forget()
}

// WarmUp does ahead of time what the first cell would wait for.
func (p *Packages) WarmUp(ctx context.Context) {
	p.begin(ctx)
	p.candidates("")
	_ = p.list(append(offered[:4:4], cellrunPath)...) // a cell that needs them reports the error
}

func (p *Packages) begin(ctx context.Context) {
	p.ctx = ctx
	if p.reader == nil || p.editable {
		p.exports, p.editable = map[string]string{}, false
		p.fset = token.NewFileSet()
		p.reader = importer.ForCompiler(p.fset, "gc", p.open)
	}
}

func (p *Packages) goCommand(args ...string) (string, error) {
	cmd := exec.CommandContext(p.ctx, "go", args...)
	cmd.Dir = p.dir
	output, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(string(bytes.TrimSpace(failed.Stderr)))
	}
	return string(output), err
}

// field returns one of the things that go list knows about a package, or "".
func (p *Packages) field(path, name string) string {
	output, _ := p.goCommand("list", "-buildvcs=false", "-find", "-f", "{{."+name+"}}", "--", path)
	return strings.TrimSpace(output)
}

// list compiles the packages if need be, and notes where the results are.
func (p *Packages) list(paths ...string) error {
	const format = "{{.ImportPath}}\t{{.Export}}\t{{with .Module}}{{if or .Main .Replace}}{{.Path}}{{end}}{{end}}"
	output, err := p.goCommand(slices.Concat([]string{"list", "-buildvcs=false"}, p.Flags, []string{"-export", "-deps", "-f", format, "--"}, paths)...)
	for line := range strings.Lines(output) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(fields) == 3 {
			p.exports[fields[0]] = fields[1]
			p.editable = p.editable || fields[2] != "" && fields[2] != module
		}
	}
	return err
}

func (p *Packages) open(path string) (io.ReadCloser, error) {
	if file, err := os.Open(p.exports[path]); err == nil {
		return file, nil
	}
	err := p.list(path)
	if err != nil && p.AutoGet && strings.Contains(err.Error(), "go get ") {
		if _, err = p.goCommand("get", "--", path); err == nil {
			err = p.list(path)
		}
	}
	if err != nil {
		return nil, err
	}
	return os.Open(p.exports[path])
}

// usersFiles lists the Go files that the user has put in the module.
func (p *Packages) usersFiles() (paths []string) {
	entries, _ := os.ReadDir(p.dir) // the compiler reports what cannot be read
	for _, entry := range entries {
		if name := entry.Name(); path.Ext(name) == ".go" && name != "main.go" && name != FileName && !strings.HasSuffix(name, "_test.go") {
			paths = append(paths, filepath.Join(p.dir, name))
		}
	}
	return paths
}

// Import implements types.Importer.
func (p *Packages) Import(path string) (*types.Package, error) { return p.reader.Import(path) }

var majorVersion = regexp.MustCompile(`/v\d+$`)

func isPrivate(path string) bool {
	return strings.Contains("/"+path+"/", "/internal/") || strings.HasPrefix(path, "vendor/")
}

func isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return !strings.Contains(first, ".")
}

func (p *Packages) candidates(name string) []string {
	if len(p.byName) == 0 {
		p.byName = map[string][]string{}
		output, _ := p.goCommand(append([]string{"list", "-buildvcs=false", "-e", "-find", "std"}, offered...)...) // if it fails, the next cell asks again
		paths := strings.Fields(output)
		slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		for _, full := range slices.DeleteFunc(paths, isPrivate) {
			base := path.Base(majorVersion.ReplaceAllString(full, ""))
			p.byName[base] = append(p.byName[base], full)
		}
	}
	return p.byName[Tidy(name)]
}

// guess returns the package of that name which has all the members, else the
// likeliest of that name, else "".
func (p *Packages) guess(name string, members []string) string {
	candidates := p.candidates(name)
	for _, path := range candidates {
		pkg, err := p.Import(path)
		if err == nil && !slices.ContainsFunc(members, func(member string) bool { return pkg.Scope().Lookup(member) == nil }) {
			return path
		}
	}
	return cmp.Or(candidates...)
}

// alias returns the name under which generated code imports a package.
func (p *Packages) alias(importPath string) string {
	i := slices.Index(p.aliases, importPath)
	if i < 0 {
		i, p.aliases = len(p.aliases), append(p.aliases, importPath)
	}
	name := path.Base(majorVersion.ReplaceAllString(importPath, ""))
	if !token.IsIdentifier(name) {
		name = "pkg"
	}
	return fmt.Sprintf("%s__0%d", name, i) // no other generated name has a number with a leading zero
}

// importsOf returns the import declarations for the aliases in code.
func (p *Packages) importsOf(code string) string {
	var header strings.Builder
	for _, path := range p.aliases {
		if alias := p.alias(path); strings.Contains(code, alias+".") || strings.Contains(code, alias+"/*") {
			fmt.Fprintf(&header, "import %s %q\n", alias, path)
		}
	}
	return header.String()
}
