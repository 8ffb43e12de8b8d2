package samples

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/delimited"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// A layout says where in a file the numbers are.
type layout struct {
	table      delimited.Table
	header     *delimited.Row // nil if there is none
	body       []delimited.Row
	columns    []int
	leftOut    []string
	lookups    []*lookup       // for each input; nil unless it has categories
	categories map[string]bool // of all inputs
}

// preamble is how many lines are searched for the header.
const preamble = 50

func layOut(table delimited.Table, want Columns) (*layout, error) {
	l := &layout{table: table, categories: map[string]bool{}}
	for _, input := range want {
		l.lookups = append(l.lookups, lookupOf(input.Categories))
		for _, name := range input.Categories.Names {
			l.categories[strings.TrimSpace(name)] = true
		}
	}
	named := l.headedBy(want)
	if !named {
		if err := l.headedByText(); err != nil {
			return nil, err
		}
	}
	l.dropOtherRows()
	if len(l.body) == 0 {
		return nil, errors.New("there are no rows of numbers")
	}
	if l.header != nil && !named && countsColumns(*l.header) {
		want = make(Columns, len(want))
	}
	return l, l.chooseColumns(want)
}

func (l *layout) hasValue(r delimited.Row) bool {
	return !r.Comment && (slices.ContainsFunc(r.Cells, isValue) || slices.ContainsFunc(r.Cells, l.isCategory))
}

// headedBy takes the line with the most of the names for the header.
func (l *layout) headedBy(want Columns) (found bool) {
	wanted := map[string]bool{}
	for _, column := range want {
		wanted[plain(column.Name)] = column.Name != "" && !delimited.LooksNumeric(column.Name)
	}
	most, rows := 0, l.table.Rows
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
	rows := l.table.Rows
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

// dropOtherRows takes out comments, a header that is repeated, a row of units, and the rows that sum the others up at the end.
func (l *layout) dropOtherRows() {
	l.body = slices.DeleteFunc(slices.Clone(l.body), func(r delimited.Row) bool {
		return r.Comment || l.header != nil && slices.Equal(r.Cells, l.header.Cells) && !countsColumns(r)
	})
	if len(l.body) > 1 && !l.hasValue(l.body[0]) && givesUnits(l.body[0], l.body[1]) {
		l.leftOut, l.body = append(l.leftOut, fmt.Sprintf("line %d, which has no numbers", l.body[0].Line)), l.body[1:]
	}
	summary := func(r delimited.Row) string {
		if at := slices.IndexFunc(r.Cells, func(cell string) bool { return cell != "" }); summaryLabel.MatchString(plain(r.Cells[at])) && !l.isCategory(r.Cells[at]) {
			return r.Cells[at]
		}
		return ""
	}
	end := len(l.body)
	for end > 1 && summary(l.body[end-1]) != "" {
		end--
	}
	// A word that names earlier rows too, such as max, is a category.
	if end == len(l.body) || slices.ContainsFunc(l.body[:end], func(r delimited.Row) bool { return summary(r) != "" }) {
		return
	}
	for _, r := range l.body[end:] {
		l.leftOut = append(l.leftOut, fmt.Sprintf("line %d, which sums up the others as %q", r.Line, summary(r)))
	}
	l.body = l.body[:end]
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

func (l *layout) heading(column int) string {
	if l.header == nil || countsColumns(*l.header) {
		return ""
	}
	return l.header.Cell(column)
}

func (l *layout) names() []string {
	if l.header == nil || countsColumns(*l.header) {
		return nil
	}
	names := slice.Map(l.columns, func(column int) string { return strings.TrimSpace(strings.TrimPrefix(l.heading(column), "#")) })
	return names
}

func (l *layout) label(column int) string {
	if l.heading(column) != "" {
		return strconv.Quote(l.heading(column))
	}
	return strconv.Itoa(column + 1)
}

func (l *layout) labels(columns []int) string {
	return words.First(len(columns), 12, func(k int) string { return l.label(columns[k]) })
}
