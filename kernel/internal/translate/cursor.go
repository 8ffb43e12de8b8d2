package translate

import (
	"context"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
)

// A sighting is a name in a cell that is still being written, after type checking.
type sighting struct {
	*draft
	name    *ast.Ident
	parents []ast.Node
}

// sight checks a cell that has a name from start to end. It returns nil if no name is there, as in a string.
func (n *Notebook) sight(ctx context.Context, code string, start, end int) *sighting {
	n.Packages.begin(ctx)
	defer func(autoGet bool) { n.Packages.AutoGet = autoGet }(n.Packages.AutoGet)
	n.Packages.AutoGet = false
	line := strings.LastIndex(code[:start], "\n") + 1
	place := cellrun.Place{Line: strings.Count(code[:start], "\n") + 1, Column: start - line + 1}
	for _, text := range slices.Concat([]string{code}, endings(code[:end]), endings(blank(code[:line])+code[line:end])) {
		if d := n.skim(Split(text)); d != nil {
			return d.nameAt(place)
		}
	}
	return nil
}

// endings lists ways to close what a text leaves open. An if or a for lacks its block too, and a case its colon.
func endings(text string) (texts []string) {
	var closers string
	for _, l := range openBrackets(text) {
		closers = map[token.Token]string{token.LPAREN: ")", token.LBRACK: "]", token.LBRACE: "}"}[l.token] + closers
	}
	texts = append(texts, text+closers)
	for i := range len(closers) + 1 {
		texts = append(texts, text+closers[:i]+"{}"+closers[i:], text+closers[:i]+":"+closers[i:])
	}
	return texts
}

// openBrackets returns those that a text does not close, outermost first.
func openBrackets(text string) (open []lexeme) {
	lexemes, _ := lex(new(Cell).takeMagics(text))
	for _, l := range lexemes {
		open = open[:min(len(open), max(l.depth, 0))]
		if l.token == token.LPAREN || l.token == token.LBRACK || l.token == token.LBRACE {
			open = append(open, l)
		}
	}
	return open
}

// skim checks a cell as far as its mistakes allow. It returns nil if the cell does not parse.
func (n *Notebook) skim(c *Cell) *draft {
	for found := (guards{}); ; {
		d := n.newDraft(c, 0, found)
		if d.infer(); d.first == nil || d.source == nil {
			return nil
		}
		before := len(found)
		if d.findGuards(d.first, d.file); len(found) == before {
			return d
		}
	}
}

func (d *draft) nameAt(place cellrun.Place) (s *sighting) {
	ast.PreorderStack(d.file, nil, func(node ast.Node, parents []ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && d.place(name.Pos()) == place { // a guard at the same place comes first
			s = &sighting{d, name, slices.Clone(parents)}
		}
		return true
	})
	return s
}
