package tabular

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// A Page says where a LaTeX table goes.
type Page struct {
	Width float64 // in points; zero for the text of an article
	Label string
}

// The room on a page of the article class, at whichever of 10, 11 and 12 points it has least. Lengths are in ems.
const (
	articleWidth = 345  // points, at 10 points
	normalWidth  = 32.5 // of the text, in its own ems
	smallWidth   = 38.5 // in those of \footnotesize
	normalLines  = 34
	smallLines   = 42

	gutter      = 1  // around each column
	longestWord = 13 // a longer one may be broken
	narrowest   = 7  // text is wrapped no narrower than this

	captionLength = 600 // characters, at the full width
	// floatsAtOnce is well below the number of floats that LaTeX can keep waiting.
	floatsAtOnce = 12
)

// latex writes floats that need no package. A table that is too wide gets smaller type, and then wrapped
// cells. What still does not fit one page, across or down, goes on in further floats.
func latex(whole *card.Table, page Page) string {
	t := forPrint(whole)
	g := newGrid(t, len(t.Rows), width(t), func(text string) string { return words.Clip(text, cellLength) })
	g.setMinusSigns()
	share := cmp.Or(page.Width, articleWidth) / articleWidth
	most := int(captionLength * min(share, 1))
	s := sheet{Grid: g, title: words.Clip(t.Title, most), note: words.Clip(t.Note, most), label: page.Label, text: share * normalWidth}
	blocks := s.parts(s.text, normalLines)
	if len(blocks) > 1 || slices.ContainsFunc(blocks[0].columns, column.wraps) {
		s.size, blocks = `\footnotesize`, s.parts(share*smallWidth, smallLines)
	}
	var out strings.Builder
	for i, b := range blocks {
		if i > 0 && i%floatsAtOnce == 0 {
			out.WriteString("\\clearpage\n")
		}
		s.write(&out, b, i == 0, i == len(blocks)-1)
	}
	if strings.ContainsFunc(out.String(), needsFont) {
		return "% Some of this text is in a script that pdflatex lacks: use xelatex or lualatex, with a font that has it.\n" + out.String()
	}
	return out.String()
}

// forPrint leaves out the rows that tell nothing, and the digits of a witness that only a program needs.
func forPrint(whole *card.Table) *card.Table {
	t := *whole
	if t.Quiet > 0 && t.Quiet < len(t.Rows) {
		t.Rows = t.Rows[:len(t.Rows)-t.Quiet]
		t.Note = strings.TrimSpace(fmt.Sprintf("Not shown: %s %s. %s", words.Count(t.Quiet, "feature"), t.QuietAre, t.Note))
	}
	t.Formats = maps.Clone(t.Formats)
	for name, f := range t.Formats {
		if f == card.Witness {
			t.Formats[name] = card.Shortened
		}
	}
	return &t
}

func (g Grid) setMinusSigns() {
	minus := regexp.MustCompile(`(^|[ \[≈])-([\d∞])`)
	for _, row := range g.Rows {
		for c := range row {
			if g.Numeric[c] {
				row[c] = minus.ReplaceAllString(row[c], "$1−$2")
			}
		}
	}
}

// A sheet is a table with what goes around it.
type sheet struct {
	Grid
	title, note, label string
	size               string  // the command that sets it
	text               float64 // the width of the page's text
}

// A part is as much of a table as one float holds.
type part struct {
	columns []column
	rows    [][]string
}

type column struct {
	index                 int
	least, natural, width float64
}

func (c column) wraps() bool { return c.width < c.natural }

func (s sheet) column(index int, room float64) column {
	c := column{index: index}
	for _, row := range append([][]string{s.Header}, s.Rows...) {
		c.natural = max(c.natural, ems(row[index]))
		for word := range strings.FieldsSeq(row[index]) {
			c.least = max(c.least, min(ems(word), longestWord))
		}
	}
	if !s.Numeric[index] {
		c.least = max(c.least, min(c.natural, narrowest))
	}
	c.least = min(c.least, room/2-gutter)
	return c
}

// parts cuts the table to a width and a number of lines. Every part has the header and the first column.
func (s sheet) parts(room float64, lines int) (parts []part) {
	all := slice.Map(slice.Span(0, len(s.Header)), func(i int) column { return s.column(i, room) })
	around := 4*(len(wrapped("Table 100: "+s.title, s.text))+len(wrapped(s.note, s.text)))/3 + 1
	for next := 1; next < len(all) || parts == nil; {
		columns := []column{all[0]}
		for next < len(all) && (len(columns) == 1 || fit(append(columns, all[next]), 0) <= room) {
			columns, next = append(columns, all[next]), next+1
		}
		// The widest columns give way first.
		for most := room; fit(columns, most) > room && most > 0; {
			most -= 0.25
		}
		first, used := 0, 0
		for r, row := range s.Rows {
			if used += height(row, columns); r > first && used > lines-around-height(s.Header, columns) {
				parts, first, used = append(parts, part{columns, s.Rows[first:r]}), r, height(row, columns)
			}
		}
		parts = append(parts, part{columns, s.Rows[first:]})
	}
	return parts
}

// fit narrows the columns to at most a width, as far as each can be, and returns the width of all.
func fit(columns []column, most float64) (total float64) {
	for i, c := range columns {
		columns[i].width = max(c.least, min(c.natural, most))
		total += columns[i].width + gutter
	}
	return total
}

func height(row []string, columns []column) int {
	lines := 1
	for _, c := range columns {
		lines = max(lines, len(wrapped(row[c.index], c.width)))
	}
	return lines
}

func (s sheet) write(out *strings.Builder, p part, first, last bool) {
	out.WriteString("\\begin{table}\n\\centering\n")
	captioned := s.title != "" || s.label != ""
	switch {
	case captioned && first:
		fmt.Fprintf(out, "\\caption{%s}\n\\label{%s}\n", breakable(s.title, min(longestWord, s.text/2)), s.label)
	case captioned:
		out.WriteString("\\tablename~\\thetable{}, continued\\par\n")
	}
	fmt.Fprintf(out, "\\smallskip%s\\setlength{\\tabcolsep}{%gem}\n\\begin{tabular}{", s.size, gutter/2.0)
	for _, c := range p.columns {
		if c.wraps() {
			fmt.Fprintf(out, "p{%.2fem}", c.width)
		} else {
			out.WriteString(map[bool]string{false: "l", true: "r"}[s.Numeric[c.index]])
		}
	}
	out.WriteString("}\n\\hline\n")
	for r, row := range append([][]string{s.Header}, p.rows...) {
		out.WriteString(s.row(row, p.columns))
		if r == 0 || r == len(p.rows) {
			out.WriteString("\\hline\n")
		}
	}
	out.WriteString("\\end{tabular}\n")
	if last && s.note != "" {
		fmt.Fprintf(out, "\\par\\smallskip{\\footnotesize %s\\par}\n", breakable(s.note, min(longestWord, s.text/2)))
	}
	out.WriteString("\\end{table}\n")
}

func (s sheet) row(row []string, columns []column) string {
	end := ` \\`
	cells := slice.Map(columns, func(c column) string {
		if !c.wraps() {
			return escaped(row[c.index])
		}
		end = ` \tabularnewline` // a ragged cell has a \\ of its own
		return map[bool]string{false: `\raggedright `, true: `\raggedleft `}[s.Numeric[c.index]] + breakable(row[c.index], c.width)
	})
	return strings.Join(cells, " & ") + end + "\n"
}
