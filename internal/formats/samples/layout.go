package samples

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/uintlab/uintlab/internal/formats/delimited"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A layout says where the header is, and where the numbers start, among the first rows of a file.
type layout struct {
	rows       []delimited.Row
	header     *delimited.Row // nil if there is none
	body       []delimited.Row
	categories categorySet
}

// preamble is how many lines are searched for the header.
const preamble = 50

// layOut knows the header by the wanted names, if it has any.
func layOut(rows []delimited.Row, want Columns) (*layout, error) {
	l := &layout{rows: rows, categories: want.categories()}
	if l.headedBy(want) {
		return l, nil
	}
	return l, l.headedByText()
}

func (l *layout) hasValue(r delimited.Row) bool {
	return !r.Comment && (slices.ContainsFunc(r.Cells, isValue) || slices.ContainsFunc(r.Cells, l.categories.has))
}

// headedBy takes the line with the most of the names for the header.
func (l *layout) headedBy(want Columns) (found bool) {
	wanted := map[string]bool{}
	for _, column := range want {
		wanted[plain(column.Name)] = column.Name != "" && !delimited.LooksNumeric(column.Name)
	}
	most, rows := 0, l.rows
	for i, r := range rows[:min(len(rows), preamble)] {
		matches := slice.Count(r.Cells, func(cell string) bool { return wanted[plain(cell)] })
		if matches > most || matches == most && most > 0 && l.header.Comment && !slices.ContainsFunc(rows[:i+1], l.hasValue) {
			most, l.header, l.body = matches, &rows[i], rows[i+1:]
		}
	}
	return most > 0
}

// headedByText takes the line before the first numbers for the header, unless it is a title.
// NumPy's savetxt writes the header as a comment.
func (l *layout) headedByText() error {
	rows := l.rows
	first := slices.IndexFunc(rows, l.hasValue)
	if first < 0 {
		return nil
	} else if countsColumns(rows[first]) {
		l.header, l.body = &rows[first], rows[first+1:]
		return nil
	}
	l.body = rows[first:]
	before := slices.DeleteFunc(slices.Clone(rows[:first]), func(r delimited.Row) bool { return r.Comment })
	if len(before) == 0 || len(before[len(before)-1].Cells) == 1 && len(rows[first].Cells) > 1 {
		if first > 0 && len(rows[first-1].Cells) == len(rows[first].Cells) && !slices.ContainsFunc(rows[first-1].Cells, isValue) {
			l.header = &rows[first-1]
		}
		return nil
	}
	l.header = &before[len(before)-1]
	if above := before[max(len(before)-2, 0)]; above.Line == l.header.Line-1 && len(above.Cells) == len(l.header.Cells) && len(above.Cells) > 1 {
		return fmt.Errorf("lines %d and %d could both be the header: delete a title or a row of units", above.Line, l.header.Line)
	}
	return nil
}

// countsColumns recognises the header that pandas gives to unnamed columns: 0, 1, 2, …
func countsColumns(r delimited.Row) bool {
	cells := r.Cells
	if cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(r.Cells) > 2
}

// isData is false for a comment, and for a header that is repeated.
func (l *layout) isData(r delimited.Row) bool {
	return !r.Comment && (l.header == nil || !slices.Equal(r.Cells, l.header.Cells) || countsColumns(r))
}

// summary returns the word, such as Total, by which a row seems to sum up the others.
func (l *layout) summary(r delimited.Row) string {
	const longest = 24
	cell := r.Cells[slices.IndexFunc(r.Cells, func(cell string) bool { return cell != "" })]
	if last := cell[len(cell)-1]; len(cell) > longest || '0' <= last && last <= '9' || !summaryLabel.MatchString(plain(cell)) || l.categories.has(cell) {
		return ""
	}
	return cell
}

// givesUnits reports whether a row has text where the next has a number.
func givesUnits(r, next delimited.Row) bool {
	for column, cell := range r.Cells {
		if !isMissing(cell) && isValue(next.Cell(column)) {
			return true
		}
	}
	return false
}
