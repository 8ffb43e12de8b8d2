package translate

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/kernel/internal/cellrun"
)

// Every generated name ends in __ and a number.
const (
	bodyName = "body__0"
	mainName = "main__0"
)

var (
	generated = regexp.MustCompile(`__\d+\b`)
	directive = regexp.MustCompile(`/\*line [^*]*\*/`)
)

// Tidy gives names in a message the form that the user wrote.
func Tidy(text string) string {
	return generated.ReplaceAllString(strings.ReplaceAll(text, uintName, "uint"), "")
}

// A source is a cell as a Go file, and the changes that it needs.
type source struct {
	fset  *token.FileSet
	file  *ast.File
	text  string
	body  *ast.FuncDecl // the statements
	edits []edit
}

// An edit replaces the text between two positions, which may be the same.
type edit struct {
	from, to token.Pos
	text     string
}

func start(number int) string { return fmt.Sprintf("/*line "+cellrun.FileFormat+":1:1*/", number) }

// parse reads the cell as a file that begins with header.
func (c *Cell) parse(fset *token.FileSet, number int, header string) (*source, error) {
	text := "package main\n" + header + "\n" + start(number) + c.declarations + "\n"
	if c.main != "" {
		text += "func main() {" + start(number) + c.main + "\n}\n"
	} else if exec, ok := c.Magic("%exec"); ok {
		name, _, _ := strings.Cut(exec.Args, " ")
		text += "func main() {" + start(number) + name + "() }\n"
	}
	text += "func " + bodyName + "() {" + start(number) + c.statements + "\n}\n"
	return parseSource(fset, text)
}

func parseSource(fset *token.FileSet, text string) (*source, error) {
	file, err := parser.ParseFile(fset, "cell.go", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	body, ok := file.Decls[len(file.Decls)-1].(*ast.FuncDecl)
	if !ok || body.Name.Name != bodyName {
		return nil, errors.New("the cell has a } too many")
	}
	return &source{fset: fset, file: file, text: text, body: body}, nil
}

func (s *source) offset(pos token.Pos) int { return s.fset.File(s.file.Pos()).Offset(pos) }

func (s *source) replace(node ast.Node, text string) {
	s.edits = append(s.edits, edit{node.Pos(), node.End(), text})
}

func (s *source) insert(pos token.Pos, text string) { s.edits = append(s.edits, edit{pos, pos, text}) }

// render returns the text between two positions with its edits. Line
// directives keep every piece of the user's at its place in the cell.
func (s *source) render(from, to token.Pos) string {
	var out strings.Builder
	copyUpTo := func(end token.Pos) {
		if at := s.fset.Position(from); from < end {
			fmt.Fprintf(&out, "/*line %s:%d:%d*/%s", at.Filename, at.Line, max(at.Column, 1), s.text[s.offset(from):s.offset(end)])
		}
	}
	// At one position, insertions come in the order they were made, then the widest replacement.
	slices.SortStableFunc(s.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(min(a.to-a.from, 1), min(b.to-b.from, 1)), cmp.Compare(b.to, a.to))
	})
	for _, e := range s.edits {
		if from <= e.from && e.to <= to {
			copyUpTo(e.from)
			at := s.fset.Position(e.from)
			fmt.Fprintf(&out, " /*line %s:%d:%d*/%s", at.Filename, at.Line, max(at.Column, 1), e.text)
			from = e.to
		}
	}
	copyUpTo(to)
	return out.String()
}

// useVariables adds `_ = v` for each local variable, so that none is unused.
func (s *source) useVariables(root ast.Node) {
	useInFirstClause := func(body *ast.BlockStmt, names []*ast.Ident) {
		if len(body.List) > 0 {
			s.use(body.List[0].(*ast.CaseClause).Colon+1, "", names)
		}
	}
	for node := range ast.Preorder(root) {
		switch n := node.(type) {
		case *ast.CommClause:
			s.use(n.Colon+1, "", declaredBy(n.Comm))
		case *ast.IfStmt:
			s.use(n.Body.Lbrace+1, "", declaredBy(n.Init))
		case *ast.ForStmt:
			s.use(n.Body.Lbrace+1, "", declaredBy(n.Init))
		case *ast.RangeStmt:
			s.use(n.Body.Lbrace+1, "", declaredBy(&ast.AssignStmt{Tok: n.Tok, Lhs: []ast.Expr{n.Key, n.Value}}))
		case *ast.SwitchStmt:
			useInFirstClause(n.Body, declaredBy(n.Init))
		case *ast.TypeSwitchStmt:
			useInFirstClause(n.Body, append(declaredBy(n.Init), declaredBy(n.Assign)...))
		}
		for _, stmt := range statementsOf(node) {
			s.use(stmt.End(), ";", declaredBy(stmt))
		}
	}
}

// statementsOf returns the statements of a block or a clause, and nil for any other node.
func statementsOf(node ast.Node) []ast.Stmt {
	switch n := node.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

func (s *source) use(pos token.Pos, prefix string, names []*ast.Ident) {
	for _, name := range names {
		s.insert(pos, prefix+"_ = "+name.Name+";")
	}
}

// declaredBy returns the variables that a statement declares.
func declaredBy(stmt ast.Stmt) (names []*ast.Ident) {
	if assign, ok := stmt.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
		for _, left := range assign.Lhs {
			if name, ok := left.(*ast.Ident); ok {
				names = append(names, name)
			}
		}
	}
	for _, spec := range varSpecs(stmt) {
		names = append(names, spec.Names...)
	}
	return slices.DeleteFunc(names, func(name *ast.Ident) bool { return name.Name == "_" })
}

func varSpecs(stmt ast.Stmt) (specs []*ast.ValueSpec) {
	if decl, ok := stmt.(*ast.DeclStmt); ok && decl.Decl.(*ast.GenDecl).Tok == token.VAR {
		specs = slice.Map(decl.Decl.(*ast.GenDecl).Specs, func(spec ast.Spec) *ast.ValueSpec { return spec.(*ast.ValueSpec) })
	}
	return specs
}
