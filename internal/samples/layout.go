package samples

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A layout says where in a file the numbers are.
type layout struct {
	header  *record // nil if there is none
	body    []record
	columns []int
}

// preamble is how many lines are searched for the header.
const preamble = 50

func layOut(records []record, width int, names []string) (layout, error) {
	l, named := headedBy(records, names)
	if !named {
		var err error
		if l, err = headedByText(records); err != nil {
			return l, err
		}
	}
	if len(l.body) == 0 {
		return l, errors.New("there are no rows of numbers")
	}
	if names != nil && l.header != nil && (named || !countsColumns(*l.header)) {
		return l, l.findColumns(names)
	}
	return l, l.takeNumericColumns(width)
}

// headedBy takes the line with the most of the names for the header.
func headedBy(records []record, names []string) (l layout, found bool) {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[plain(name)] = !looksNumeric(name)
	}
	most := 0
	for i, r := range records[:min(len(records), preamble)] {
		matches := 0
		for _, cell := range r.cells {
			if wanted[plain(cell)] {
				matches++
			}
		}
		if matches > most {
			most, l = matches, layout{header: &records[i], body: records[i+1:]}
		}
	}
	return l, most > 0
}

// headedByText takes the line before the first numbers for the header, unless it is a title.
func headedByText(records []record) (layout, error) {
	first := slices.IndexFunc(records, record.hasNumber)
	switch {
	case first < 0:
		return layout{}, nil
	case countsColumns(records[first]):
		return layout{header: &records[first], body: records[first+1:]}, nil
	case first == 0 || len(records[first-1].cells) == 1 && len(records[first].cells) > 1:
		return layout{body: records[first:]}, nil
	}
	header := &records[first-1]
	if above := records[max(first-2, 0)]; above.line == header.line-1 && len(above.cells) == len(header.cells) && len(above.cells) > 1 {
		return layout{}, fmt.Errorf("lines %d and %d could both be the header: delete a title or a row of units", above.line, header.line)
	}
	return layout{header: header, body: records[first:]}, nil
}

// countsColumns recognises the header that pandas gives to unnamed columns: 0, 1, 2, …
func countsColumns(r record) bool {
	cells := r.cells
	if cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(r.cells) > 2
}

func (l *layout) findColumns(names []string) error {
	byName := map[string][]int{}
	for column, cell := range l.header.cells {
		byName[plain(cell)] = append(byName[plain(cell)], column)
	}
	for _, name := range names {
		found := slices.Clone(byName[plain(name)])
		if len(found) > 1 {
			found = slices.DeleteFunc(found, func(column int) bool { return l.header.cells[column] != name })
		}
		if len(found) != 1 {
			return fmt.Errorf("line %d: the header needs one column %q, and has %d", l.header.line, name, len(byName[plain(name)]))
		}
		l.columns = append(l.columns, found[0])
	}
	return nil
}

// takeNumericColumns leaves out columns of text, and the row numbers that pandas and R write first.
func (l *layout) takeNumericColumns(width int) error {
	longest := slices.MaxFunc(l.body, func(a, b record) int { return len(a.cells) - len(b.cells) })
	for column := range longest.cells {
		index := column == 0 && l.header != nil && slices.Contains([]string{"", "Unnamed: 0"}, l.header.cells[0])
		if !index && slices.ContainsFunc(l.body, func(r record) bool { return looksNumeric(r.cell(column)) }) {
			l.columns = append(l.columns, column)
		}
	}
	if len(l.columns) != width {
		return fmt.Errorf("there are %d columns of numbers, but the network has %d inputs: name the columns to read", len(l.columns), width)
	}
	return nil
}

func (l layout) names() []string {
	if l.header == nil || countsColumns(*l.header) {
		return nil
	}
	names := make([]string, len(l.columns))
	for i, column := range l.columns {
		names[i] = strings.TrimSpace(strings.TrimPrefix(strings.ToValidUTF8(l.header.cell(column), "_"), "#"))
	}
	return names
}

func (l layout) label(column int) string {
	if l.header != nil && l.header.cell(column) != "" {
		return strconv.Quote(l.header.cell(column))
	}
	return strconv.Itoa(column + 1)
}

// plain reduces a name to its words in lower case.
func plain(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, " ")
}
