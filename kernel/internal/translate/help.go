package translate

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// Help explains the name at the cursor, a byte offset, or else the function whose call the cursor is in.
// It returns "" if there is no such name.
func (n *Notebook) Help(ctx context.Context, code string, cursor int) string {
	name, ok := nameNear(code, cursor)
	if !ok {
		return ""
	}
	s := n.sight(ctx, code, name.offset, name.offset+len(name.text))
	if s == nil {
		return ""
	}
	switch object := s.first.ObjectOf(s.name).(type) {
	case nil:
		return ""
	case *types.PkgName:
		path := object.Imported().Path()
		return fmt.Sprintf("package %s // %s\n\n%s", object.Imported().Name(), path, n.Packages.field(path, "Doc"))
	default:
		return strings.TrimSpace(Tidy(s.describe(object)))
	}
}

func nameNear(code string, cursor int) (lexeme, bool) {
	lexemes, _ := lex(new(Cell).takeMagics(code))
	i := slices.IndexFunc(lexemes, func(l lexeme) bool {
		return l.token == token.IDENT && l.offset <= cursor && cursor <= l.offset+len(l.text)
	})
	if i >= 0 {
		return lexemes[i], true
	}
	for _, bracket := range slices.Backward(openBrackets(code[:cursor])) {
		if i := slices.Index(lexemes, bracket); bracket.token == token.LPAREN && i > 0 && lexemes[i-1].token == token.IDENT {
			return lexemes[i-1], true
		}
	}
	return lexeme{}, false
}

// describe gives an object's declaration and its doc comment.
func (s *sighting) describe(object types.Object) string {
	if object.Type() == types.Typ[types.Invalid] {
		return ""
	}
	text := types.ObjectString(object, func(pkg *types.Package) string {
		if pkg == s.first.pkg {
			return ""
		}
		return pkg.Name()
	})
	fset := token.NewFileSet()
	file, line := s.sourceOf(fset, object)
	if file == nil {
		return text
	}
	doc, spec := findDeclaration(file, func(name *ast.Ident) bool {
		return name.Name == object.Name() && (line == 0 || fset.Position(name.Pos()).Line == line)
	})
	if spec != nil { // its source has the fields' comments
		var source strings.Builder
		if spec.Doc = nil; format.Node(&source, fset, spec) == nil {
			text = "type " + source.String()
		}
	}
	return text + "\n\n" + doc.Text()
}

// sourceOf returns the file that declares an object, if there is one, and its line there. In the notebook that is 0.
func (s *sighting) sourceOf(fset *token.FileSet, object types.Object) (file *ast.File, line int) {
	const mode = parser.ParseComments | parser.SkipObjectResolution
	switch pkg := object.Pkg(); {
	case pkg == nil || pkg == s.first.pkg && object.Parent() != nil && object.Parent() != pkg.Scope():
		return nil, 0
	case pkg == s.first.pkg:
		text, _ := s.join(s.first.items, s.cell.declarations)
		file, _ = parser.ParseFile(fset, "", directive.ReplaceAllString(text, ""), mode) // as far as it parses
		return file, 0
	default:
		at := s.Packages.fset.Position(object.Pos())
		if file, _ = parser.ParseFile(fset, filepath.Join(s.Packages.field(pkg.Path(), "Dir"), filepath.Base(at.Filename)), nil, mode); file != nil {
			ast.FileExports(file)
		}
		return file, at.Line
	}
}

// findDeclaration returns the comment on the last name that matches, and its declaration if that is of a type.
func findDeclaration(file *ast.File, matches func(*ast.Ident) bool) (doc *ast.CommentGroup, typeSpec *ast.TypeSpec) {
	var group *ast.CommentGroup
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.GenDecl:
			group = n.Doc
		case *ast.FuncDecl:
			if matches(n.Name) {
				doc, typeSpec = n.Doc, nil
			}
			return false
		case *ast.TypeSpec:
			if matches(n.Name) {
				doc, typeSpec = cmp.Or(n.Doc, group), n
				return false
			}
		case *ast.ValueSpec:
			if slices.ContainsFunc(n.Names, matches) {
				doc, typeSpec = cmp.Or(n.Doc, n.Comment, group), nil
			}
		case *ast.Field:
			if slices.ContainsFunc(n.Names, matches) {
				doc, typeSpec = cmp.Or(n.Doc, n.Comment), nil
			}
		}
		return true
	})
	return doc, typeSpec
}
