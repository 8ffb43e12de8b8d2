// Package translate turns a friendly cell into a Go program.
//
// The notebook remembers declarations as text, and variables by their type and
// the file that has their value. A cell is type-checked twice. First its
// statements are checked as they stand, which gives the type of each new
// variable. Then those variables become package-level ones, and the whole
// program is checked. What the cell declares is remembered only if it then runs
// to its end.
package translate

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
	"github.com/uintlab/uintlab/kernel/internal/snapshot"
)

// A Notebook is what one kernel remembers.
type Notebook struct {
	Packages *Packages
	values   string // the folder of the kept values
	serial   int    // the last number in a generated name
	memory
}

type memory struct {
	items   []item
	imports map[string]string // the path of each package name that a cell has used
	gone    map[string]string // why a name that was declared is not there
}

type kind int

const (
	variable kind = iota
	function
	method
	typeDecl
	constant
	flagVariable // set from %args in every cell, so not kept
	initializer  // runs before every cell
	literal      // a function literal that a kept value may hold
	bareImport   // import . or import _
	link         // an expression that keeps library code in the program
	entry        // the cell's statements, or its main; never remembered
)

// An item is one declaration. It names packages by their aliases, so that it
// means the same whatever later cells import or declare.
type item struct {
	kind  kind
	names []string
	text  string
	link  string         // the expression that links a function or a type, if it has one
	group snapshot.Group // of a variable
	needs []string       // the links that a program must have along with it
	fresh bool           // it is the current cell's, so a mistake in it fails the cell

	whyNil   string // of a variable whose call failed
	leftover bool   // an interrupted cell left it, and the next one may replace it
}

// New returns an empty notebook whose cells are built in one folder, and keep their values in another.
func New(moduleDir, valuesDir string) *Notebook {
	n := &Notebook{Packages: &Packages{dir: moduleDir, AutoGet: true}, values: valuesDir}
	n.Reset()
	return n
}

// Reset forgets everything.
func (n *Notebook) Reset() {
	n.memory = memory{imports: map[string]string{}, gone: map[string]string{}}
	n.Sweep()
}

func (n *Notebook) freshName(name string) string {
	n.serial++
	return fmt.Sprintf("%s__%d", name, n.serial)
}

// A Program is a cell that is ready for GoNB.
type Program struct {
	Source string   // a file for package main, which lacks only Main
	Tests  []string // the cell's Test and Benchmark functions
	next   memory
	notes  []string
	links  []string

	unfinished *item // the variable for the value that it shows, if it is interrupted
}

// Prepare rewrites the cell that has the given number in the notebook.
func (n *Notebook) Prepare(ctx context.Context, c *Cell, number int) (*Program, []CompileError) {
	n.Packages.begin(ctx)
	for found := (guards{}); ; {
		d := n.newDraft(c, number, found)
		if errs := d.infer(); errs != nil {
			return nil, errs
		}
		d.translate()
		before := len(found)
		if program, errs := d.assemble(); len(found) == before {
			return program, errs
		}
	}
}

func (n *Notebook) newDraft(c *Cell, number int, found guards) *draft {
	next := memory{slices.Clone(n.items), maps.Clone(n.imports), maps.Clone(n.gone)}
	return &draft{Notebook: n, cell: c, number: number, next: next, guards: found, dormant: map[string]string{}}
}

// Commit remembers what a program declared and saved, and returns what the
// user must be told about it.
func (n *Notebook) Commit(p *Program, outcome cellrun.Outcome) (notes []string) {
	n.memory, notes = p.next, p.notes
	for _, name := range slices.Sorted(maps.Keys(outcome.Refused)) {
		n.forget(name)
		n.gone[name] = "it held " + outcome.Refused[name] + ", which cannot be kept"
		notes = append(notes, fmt.Sprintf("%s cannot be kept for later cells: it holds %s", name, outcome.Refused[name]))
	}
	n.settle(p, outcome)
	return notes
}

// settle notes where the program has saved each variable, and drops what only it needed.
func (n *Notebook) settle(p *Program, outcome cellrun.Outcome) {
	var held []string
	for i := range n.items {
		it := &n.items[i]
		it.fresh = false
		for _, group := range outcome.Groups {
			if it.kind == variable && slices.Contains(group.Variables, it.names[0]) {
				it.group, it.needs, it.whyNil = group, group.Linked, outcome.WhyNil[it.names[0]]
				if group.Dynamic { // any code of this program may have made what it holds
					it.needs = p.links
				}
			}
		}
		held = append(held, it.group.Linked...)
	}
	n.items = slices.DeleteFunc(n.items, func(it item) bool {
		return it.kind == entry || it.kind == literal && !slices.Contains(held, it.names[0])
	})
}

// Sweep deletes the files that no variable needs.
func (n *Notebook) Sweep() {
	entries, _ := os.ReadDir(n.values) // what is missed goes with the kernel
	for _, entry := range entries {
		path := filepath.Join(n.values, entry.Name())
		if !slices.ContainsFunc(n.items, func(it item) bool { return it.group.File == path }) {
			_ = os.Remove(path)
		}
	}
}

// definedMark precedes a name in a declaration that has several.
const definedMark = "/*defined*/"

func (m *memory) find(name string) int {
	return slices.IndexFunc(m.items, func(it item) bool { return slices.Contains(it.names, name) })
}

func (m *memory) forget(name string) bool {
	delete(m.gone, name)
	i := m.find(name)
	if i < 0 {
		return false
	}
	it := &m.items[i]
	it.names = slices.DeleteFunc(slices.Clone(it.names), func(other string) bool { return other == name })
	it.text = strings.Replace(it.text, definedMark+name+" ", "_ ", 1)
	if len(it.names) == 0 {
		m.items = slices.Delete(m.items, i, i+1)
	}
	return true
}

// Remove forgets a name, or a method written as Type~Method, and reports whether it was known.
func (n *Notebook) Remove(name string) bool {
	_, imported := n.imports[name]
	delete(n.imports, name)
	return n.forget(name) || imported
}

// List describes what is remembered, a line for each name.
func (n *Notebook) List() string {
	words := map[kind]string{function: "func", method: "func", initializer: "func", typeDecl: "type", constant: "const", flagVariable: "var"}
	var lines []string
	for name, path := range n.imports {
		lines = append(lines, fmt.Sprintf("import %s %q\n", name, path))
	}
	for _, it := range n.items {
		for _, name := range it.names {
			if it.kind == variable {
				lines = append(lines, it.text+"\n")
			} else if word := words[it.kind]; word != "" {
				lines = append(lines, word+" "+name+"\n")
			}
		}
	}
	slices.Sort(lines)
	return Tidy(strings.Join(lines, ""))
}
