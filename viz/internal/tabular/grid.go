// Package tabular lays a table out as text, and writes it as CSV, Markdown or LaTeX.
package tabular

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
)

// How much of a table a screen shows. Saving writes all of it.
const (
	screenColumns = 16
	cellLength    = 160
)

// A Grid is a table as text, with rows of equal length.
type Grid struct {
	Header  []string
	Rows    [][]string
	Numeric []bool // for each column
	Cut     string // says what was left out
}

// Screen returns the first rows of a table, with as many columns as fit a screen.
func Screen(t *card.Table, rows int) Grid {
	return newGrid(t, rows, screenColumns, func(text string) string { return words.Clip(text, cellLength) })
}

func width(t *card.Table) int {
	n := len(t.Columns)
	for _, row := range t.Rows {
		n = max(n, len(row))
	}
	return n
}

func newGrid(t *card.Table, rows, columns int, show func(string) string) Grid {
	rows, columns = min(rows, len(t.Rows)), min(columns, width(t))
	g := Grid{Rows: make([][]string, rows)}
	for c := range columns {
		g.Header = append(g.Header, show(card.At(t.Columns, c)))
		g.Numeric = append(g.Numeric, slices.ContainsFunc(t.Rows[:rows], func(row []any) bool { return isNumeric(card.At(row, c)) }))
		for r := range rows {
			g.Rows[r] = append(g.Rows[r], show(t.Text(r, c)))
		}
	}
	var more []string
	if rows < len(t.Rows) {
		more = append(more, words.Count(len(t.Rows)-rows, "more row"))
	}
	if columns < width(t) {
		more = append(more, words.Count(width(t)-columns, "more column"))
	}
	if more != nil {
		g.Cut = "… " + strings.Join(more, " and ") + "; viz.Save writes them all"
	}
	return g
}

func isNumeric(v any) bool {
	switch v.(type) {
	case uint.Bracket, uint.Interval, time.Duration:
		return true
	case fmt.Stringer, nil:
		return false
	}
	value := reflect.ValueOf(v)
	return value.CanInt() || value.CanUint() || value.CanFloat()
}

// padded returns the header and the rows, with each column's cells equally long.
func (g Grid) padded(least int) [][]string {
	lines := append([][]string{g.Header}, g.Rows...)
	out := make([][]string, len(lines))
	for c := range g.Header {
		width := least
		for _, line := range lines {
			width = max(width, utf8.RuneCountInString(line[c]))
		}
		if !g.Numeric[c] {
			width = -width
		}
		for r, line := range lines {
			out[r] = append(out[r], fmt.Sprintf("%*s", width, line[c]))
		}
	}
	return out
}

// Lines returns the grid as lines of text.
func (g Grid) Lines() []string {
	lines := slice.Map(g.padded(0), func(row []string) string { return strings.TrimRight(strings.Join(row, "  "), " ") })
	return append(lines, g.Cut)
}
