package translate

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// uintName stands for the package uint wherever a dot follows, which leaves
// uint itself to the built-in type. It is as long, so that no column moves.
const uintName = "uinT"

// A Cell is a cell's text, sorted by what each part is. Every part is as long
// as the whole, with the others blanked out, so an offset means the same in all.
type Cell struct {
	Magics []Magic

	imports, declarations, statements string
	main                              string // what follows %%, or ""
	mainStart                         int
	open                              bool // a bracket, a raw string or a comment has not been closed
}

// A Magic is a line for GoNB, which starts with % or !.
type Magic struct {
	Name string // such as "%env"; "!" for a shell command
	Args string
	Text string // the whole of it
}

type lexeme struct {
	offset int
	token  token.Token
	text   string
	depth  int // of the brackets around it
}

// lex also reports whether the code ends in a raw string or a comment.
func lex(code string) (lexemes []lexeme, unfinished bool) {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), func(_ token.Position, message string) {
		unfinished = message == "raw string literal not terminated" || message == "comment not terminated"
	}, 0)
	for depth := 0; ; {
		pos, tok, text := s.Scan()
		if tok == token.RPAREN || tok == token.RBRACE || tok == token.RBRACK {
			depth--
		}
		lexemes = append(lexemes, lexeme{file.Offset(pos), tok, text, depth})
		switch tok {
		case token.LPAREN, token.LBRACE, token.LBRACK:
			depth++
		case token.EOF:
			return lexemes, unfinished
		}
	}
}

func blank(text string) string {
	spaces := []byte(text)
	for i, c := range spaces {
		if c != '\n' {
			spaces[i] = ' '
		}
	}
	return string(spaces)
}

// Split sorts the parts of a cell. It accepts any text.
func Split(text string) *Cell {
	c := &Cell{mainStart: len(text)}
	code := []byte(c.takeMagics(text))
	lexemes, unfinished := lex(string(code))
	c.open = unfinished || lexemes[len(lexemes)-1].depth > 0
	for _, base := range selectorBases(lexemes) {
		if lexemes[base].text == "uint" {
			copy(code[lexemes[base].offset:], uintName)
		}
	}
	top := string(code[:c.mainStart]) + blank(string(code[c.mainStart:]))
	if c.mainStart < len(code) {
		c.main = blank(string(code[:c.mainStart])) + string(code[c.mainStart:])
	}
	c.sortParts(top)
	return c
}

// selectorBases finds each name that starts a selector, as a package's does.
func selectorBases(lexemes []lexeme) (bases []int) {
	for i, l := range lexemes {
		if l.token == token.IDENT && lexemes[i+1].token == token.PERIOD && (i == 0 || lexemes[i-1].token != token.PERIOD) {
			bases = append(bases, i)
		}
	}
	return bases
}

// takeMagics returns the text with the magics blanked out.
func (c *Cell) takeMagics(text string) (code string) {
	for lines := strings.SplitAfter(text, "\n"); len(lines) > 0; {
		n := 1
		if !isMagic(lines[0], code) {
			code, lines = code+lines[0], lines[1:]
			continue
		}
		for n < len(lines) && strings.HasSuffix(lines[n-1], "\\\n") {
			n++
		}
		whole := strings.Join(lines[:n], "")
		magic := parseMagic(whole)
		if magic.Name == "%%" || magic.Name == "%main" {
			c.mainStart = min(c.mainStart, len(code))
		}
		c.Magics, code, lines = append(c.Magics, magic), code+blank(whole), lines[n:]
	}
	return code
}

// GoNB lets a magic hide from Go's tools behind this.
const magicPrefix = "//gonb:"

func isMagic(line, before string) bool {
	line = strings.TrimPrefix(line, magicPrefix)
	if len(strings.TrimSpace(line)) < 2 || line[0] != '%' && line[0] != '!' {
		return false
	}
	_, unfinished := lex(before)
	return !unfinished
}

func parseMagic(text string) Magic {
	text = strings.TrimSpace(strings.TrimPrefix(text, magicPrefix))
	name := "!"
	if text[0] == '%' {
		name = strings.Fields(text)[0]
	}
	return Magic{Name: name, Args: strings.TrimSpace(text[len(name):]), Text: text}
}

// Magic returns the last of the cell's magics that has one of the names.
func (c *Cell) Magic(names ...string) (Magic, bool) {
	for _, m := range slices.Backward(c.Magics) {
		if slices.Contains(names, m.Name) {
			return m, true
		}
	}
	return Magic{}, false
}

// sortParts moves the imports and the declarations out of the statements.
// A var is a statement: it must run once, and in its turn.
func (c *Cell) sortParts(top string) {
	imports, declarations, statements := []byte(blank(top)), []byte(blank(top)), []byte(top)
	lexemes, _ := lex(top)
	for from := 0; len(lexemes) > 1; { // a part takes the comments before it along
		last := slices.IndexFunc(lexemes, func(l lexeme) bool {
			return l.token == token.SEMICOLON && l.depth <= 0 || l.token == token.EOF
		})
		next := min(lexemes[last].offset+1, len(top))
		to := next
		switch first := lexemes[0].token; {
		case first == token.IMPORT:
			copy(imports[from:], top[from:to])
		case first == token.TYPE || first == token.CONST || declaresFunc(lexemes[:last+1]):
			copy(declarations[from:], top[from:to])
		case first != token.PACKAGE:
			to = from
		}
		copy(statements[from:], blank(top[from:to]))
		from, lexemes = next, lexemes[last+1:]
	}
	c.imports, c.declarations, c.statements = string(imports), string(declarations), string(statements)
}

// declaresFunc tells `func f(` and `func (r T) f(` from a function literal.
func declaresFunc(l []lexeme) bool {
	if len(l) < 2 || l[0].token != token.FUNC {
		return false
	}
	end := slices.IndexFunc(l, func(l lexeme) bool { return l.token == token.RPAREN && l.depth == 0 })
	return l[1].token == token.IDENT || end > 0 && end+2 < len(l) && l[end+1].token == token.IDENT && l[end+2].token == token.LPAREN
}

// HasCode reports whether there is anything to compile or to run.
func (c *Cell) HasCode() bool {
	lexemes, unfinished := lex(c.imports + "\n" + c.declarations + "\n" + c.statements)
	_, runs := c.Magic("%%", "%main", "%exec", "%test")
	return len(lexemes) > 1 || unfinished || runs
}

// Status says whether the cell is "complete", "incomplete" or "invalid", for a console.
func (c *Cell) Status() string {
	if c.open {
		return "incomplete"
	}
	if _, err := c.parse(token.NewFileSet(), 0, ""); err != nil {
		return "invalid"
	}
	return "complete"
}
