package translate

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
)

// FileName is the name of a Program's file in GoNB's folder. GoNB leaves it alone.
const FileName = "other.go"

// A CompileError is one reason why a cell does not compile.
type CompileError struct {
	Message string
	Place   cellrun.Place // its line is 0 if it is in no cell
}

func newCompileError(at token.Position, message string) CompileError {
	place, ok := cellrun.PlaceOf(at.Filename, at.Line, at.Column)
	if !ok {
		place = cellrun.Place{}
	}
	return CompileError{Tidy(unguard(message)), place}
}

// syntaxError keeps only the first error, from which the rest tend to follow.
func syntaxError(err error) []CompileError {
	list := scanner.ErrorList{{Msg: err.Error()}}
	errors.As(err, &list)
	return []CompileError{newCompileError(list[0].Pos, list[0].Msg)}
}

// explain adds advice to type errors, where the notebook has some.
func (d *draft) explain(errs []types.Error) (explained []CompileError) {
	for _, err := range errs {
		message := err.Msg
		if name, ok := strings.CutPrefix(message, "undefined: "); ok && d.next.gone[name] != "" {
			message += " (" + d.next.gone[name] + ")"
		} else if ok && d.dormant[name] != "" {
			message += " (its declaration no longer compiles: " + d.dormant[name] + ")"
		}
		explained = append(explained, newCompileError(err.Fset.Position(err.Pos), message))
	}
	return explained
}

// A checked is a program after type checking.
type checked struct {
	*types.Info
	pkg    *types.Package
	errors []types.Error

	items  []item
	file   *ast.File   // of the items
	starts []token.Pos // of each item in file
}

// sorted puts the items in the order of a file, less the dormant ones.
func (d *draft) sorted(items []item) []item {
	items = slices.DeleteFunc(slices.Clone(items), func(it item) bool { return d.dormant[it.names[0]] != "" })
	return append(ofKind(items, bareImport), slices.DeleteFunc(items, func(it item) bool { return it.kind == bareImport })...)
}

func ofKind(items []item, k kind) []item {
	return slices.DeleteFunc(slices.Clone(items), func(it item) bool { return it.kind != k })
}

// join writes items as one file that ends with tail.
func (d *draft) join(items []item, tail string) (text string, offsets []int) {
	var code strings.Builder
	for _, it := range items {
		offsets = append(offsets, code.Len())
		code.WriteString(it.text + "\n")
	}
	header := "package main\n" + d.Packages.importsOf(code.String()+tail)
	for i := range offsets {
		offsets[i] += len(header)
	}
	return header + code.String() + tail, offsets
}

// check type-checks the items along with other files. Earlier items that no
// longer compile become dormant, so that they spoil only the cells that use them.
func (d *draft) check(items []item, counts func(*checked, types.Error) bool, others ...*ast.File) (*checked, error) {
	for {
		c := &checked{items: d.sorted(items)}
		text, offsets := d.join(c.items, "")
		var err error
		if c.file, err = parser.ParseFile(d.fset, FileName, text, parser.SkipObjectResolution); err != nil {
			return nil, err
		}
		for _, offset := range offsets {
			c.starts = append(c.starts, c.file.FileStart+token.Pos(offset))
		}
		c.run(d, slices.Concat([]*ast.File{c.file}, others, d.parseUsersFiles()))
		c.errors = slices.DeleteFunc(c.errors, func(err types.Error) bool { return !counts(c, err) })
		before := len(d.dormant)
		for _, err := range c.errors {
			if it := c.itemAt(err.Pos); it != nil && !it.fresh {
				for _, name := range it.names {
					d.dormant[name] = err.Msg
				}
			}
		}
		if len(d.dormant) == before {
			return c, nil
		}
	}
}

func (c *checked) run(d *draft, files []*ast.File) {
	c.Info = &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Instances:  map[*ast.Ident]types.Instance{},
	}
	config := types.Config{Importer: d.Packages, Error: func(err error) {
		if typeError, ok := errors.AsType[types.Error](err); ok && !strings.HasPrefix(typeError.Msg, "\t") { // a tab marks a further line of the last error
			c.errors = append(c.errors, typeError)
		}
	}}
	c.pkg, _ = config.Check("main", d.fset, files, c.Info)
}

func (c *checked) itemAt(pos token.Pos) *item {
	i, _ := slices.BinarySearch(c.starts, pos+1)
	if i == 0 || pos > c.file.FileEnd {
		return nil
	}
	return &c.items[i-1]
}

func (d *draft) parseUsersFiles() (files []*ast.File) {
	for _, path := range d.Packages.usersFiles() {
		if file, err := parser.ParseFile(d.fset, path, nil, parser.SkipObjectResolution); err == nil {
			files = append(files, file)
		}
	}
	return files
}

func within(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }
