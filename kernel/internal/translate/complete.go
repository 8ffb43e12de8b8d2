package translate

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Surround returns the cell as a whole program for gopls, with all that the
// notebook remembers, and where the cursor, a byte offset, is in that.
func (n *Notebook) Surround(ctx context.Context, c *Cell, cursor int) (text string, newCursor int) {
	n.Packages.begin(ctx)
	var remembered strings.Builder
	for _, it := range n.items {
		if it.kind != link && it.kind != bareImport {
			// GoNB's parser cannot cope with line directives.
			remembered.WriteString(directive.ReplaceAllString(it.text, "") + "\n")
		}
	}
	text = n.importsFor(c) + n.Packages.importsOf(remembered.String())
	parts := []struct{ before, text, after string }{
		{"", c.imports, "\n"},
		{"", c.declarations, "\n" + remembered.String()},
		{"func " + bodyName + "() {\n", c.statements, "\n"},
		{"", c.main, "\n}\n"},
	}
	owner := c.partAt(cursor)
	for i, part := range parts {
		text += part.before
		if i == owner {
			newCursor = len(text) + cursor
		}
		text += part.text + part.after
	}
	// GoNB gives gopls a program that does not parse just as it is. One that
	// parses would lose its unused imports, and with them the packages' names.
	return text + ")\n", newCursor
}

// partAt says whether the text before an offset is an import (0), a declaration (1),
// a statement (2) or part of main (3).
func (c *Cell) partAt(offset int) int {
	if c.main != "" && offset > c.mainStart {
		return 3
	}
	for i, part := range []string{c.imports, c.declarations} {
		before := part[:offset]
		lexemes, _ := lex(before)
		if line := before[strings.LastIndex(before, "\n")+1:]; strings.TrimSpace(line) != "" || lexemes[len(lexemes)-1].depth > 0 {
			return i
		}
	}
	return 2
}

// importsFor returns imports for the packages that the cell may mean and does not import.
func (n *Notebook) importsFor(c *Cell) (header string) {
	imports := maps.Clone(n.imports)
	members := map[string][]string{uintName: nil, "viz": nil, "models": nil, "datasets": nil}
	lexemes, _ := lex(c.declarations + "\n" + c.statements + "\n" + c.main)
	for _, base := range selectorBases(lexemes) {
		members[lexemes[base].text] = append(members[lexemes[base].text], lexemes[base+2].text)
	}
	for name := range members {
		if imports[name] == "" && n.find(name) < 0 {
			imports[name] = n.Packages.guess(name, members[name])
		}
	}
	var own []string
	file, _ := parser.ParseFile(token.NewFileSet(), "", "package main;"+c.imports, parser.ImportsOnly) // as far as it parses
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		own = append(own, path)
	}
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		if path := imports[name]; path != "" && n.find(name) < 0 && (name == uintName || !slices.Contains(own, path)) {
			header += fmt.Sprintf("import %s %q\n", name, path)
		}
	}
	return header
}

// IsGenerated reports whether a completion is a name that the user never wrote.
func IsGenerated(match string) bool { return generated.MatchString(match) }
