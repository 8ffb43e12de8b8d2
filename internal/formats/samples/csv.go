package samples

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/delimited"
	"github.com/uintlab/uintlab/internal/support/files"
)

// readCSV holds only the first rows as text. The wanted columns help to find the header.
func readCSV(r io.Reader, want Columns) (*Frame, error) {
	lines := files.NewLines(r, files.Table)
	var tooWide error
	count := 0
	f, err := readRows(delimited.NewScanner(func() (string, bool) {
		line, ok := lines.Next()
		if count++; tooWide == nil && len(line) > mostColumns {
			tooWide = checkWidth(line, count)
		}
		return line, ok && tooWide == nil
	}), want)
	return f, cmp.Or(lines.Err(), tooWide, err)
}

// checkWidth counts the cells of a line before any memory is spent on them, whatever their separator.
func checkWidth(line string, number int) error {
	for _, mark := range ",;\t| " {
		if cells := 1 + strings.Count(line, string(mark)); cells > mostColumns {
			return fmt.Errorf("line %d has %d cells, and the limit is %d", number, cells, mostColumns)
		}
	}
	return nil
}

func readRows(s *delimited.Scanner, want Columns) (*Frame, error) {
	l, err := layOut(firstRows(s), want)
	if err != nil {
		return nil, err
	}
	t, err := l.start(s.Separator)
	if err != nil {
		return nil, err
	}
	for _, rows := range []func(func(delimited.Row) bool){slices.Values(l.body), s.Rows} {
		for r := range rows {
			if err := t.take(r); err != nil {
				return nil, err
			}
		}
	}
	return t.end()
}

// firstRows returns enough rows to tell the layout.
func firstRows(s *delimited.Scanner) (rows []delimited.Row) {
	const enoughRows, leastRows, enoughCells = 1000, 4, 1 << 18
	cells := 0
	for r := range s.Rows {
		if rows, cells = append(rows, r.Clone()), cells+len(r.Cells); len(rows) >= enoughRows || cells >= enoughCells && len(rows) >= leastRows {
			break
		}
	}
	return rows
}

var errNoRows = errors.New("there are no rows of numbers")

// A text is a frame that is being read from lines.
type text struct {
	*builder
	*layout
	// summaries are the latest rows, while each seems to sum up the others. If other rows follow, their word is a category.
	summaries   []delimited.Row
	sumsAreData bool
}

// start takes the header, and any row of units under it.
func (l *layout) start(separator rune) (*text, error) {
	l.body = slices.DeleteFunc(slices.Clone(l.body), func(r delimited.Row) bool { return !l.isData(r) })
	if len(l.body) == 0 {
		return nil, errNoRows
	}
	var leftOut []string
	if len(l.body) > 1 && !l.hasValue(l.body[0]) && givesUnits(l.body[0], l.body[1]) {
		leftOut, l.body = []string{fmt.Sprintf("line %d, which has no numbers", l.body[0].Line)}, l.body[1:]
	}
	widest := slices.MaxFunc(l.body, func(a, b delimited.Row) int { return len(a.Cells) - len(b.Cells) })
	b, err := newBuilder(len(cmp.Or(l.header, &widest).Cells))
	if err != nil {
		return nil, err
	}
	b.separator, b.LeftOut = separator, leftOut
	if l.header != nil {
		b.indexed, b.headedBy = slices.Contains([]string{"", "Unnamed: 0"}, l.header.Cells[0]), fmt.Sprintf("line %d: the header", l.header.Line)
		for i := 0; i < b.Width && !countsColumns(*l.header); i++ {
			b.Headings = append(b.Headings, strings.TrimSpace(strings.TrimPrefix(l.header.Cells[i], "#")))
		}
	}
	return &text{builder: b, layout: l}, nil
}

func (t *text) take(r delimited.Row) error {
	switch {
	case !t.isData(r):
		return nil
	case !t.sumsAreData && t.summary(r) != "" && t.Len > 0 && len(t.summaries) < preamble:
		t.summaries = append(t.summaries, r.Clone())
		return nil
	}
	t.sumsAreData = t.sumsAreData || t.summaries != nil || t.Len == 0 && t.summary(r) != ""
	for _, earlier := range t.summaries {
		if err := t.add(earlier); err != nil {
			return err
		}
	}
	t.summaries = nil
	return t.add(r)
}

func (t *text) add(r delimited.Row) error {
	if len(r.Cells) > t.Width && t.header != nil {
		return fmt.Errorf("line %d has %d cells, but the header has %d", r.Line, len(r.Cells), t.Width)
	} else if len(r.Cells) > t.Width {
		return fmt.Errorf("line %d has %d cells, but the first lines have %d", r.Line, len(r.Cells), t.Width)
	}
	row := t.Len
	cells, err := t.row(row)
	for column := range cells {
		cells[column] = t.encode(r.Cell(column), row, column)
	}
	t.lines = append(t.lines, int32(r.Line))
	return err
}

func (t *text) end() (*Frame, error) {
	for _, r := range t.summaries {
		t.LeftOut = append(t.LeftOut, fmt.Sprintf("line %d, which sums up the others as %q", r.Line, t.summary(r)))
	}
	return t.finish(), nil
}
