// Package delimited reads tables of text, as spreadsheets and programs save them.
// It serves samples, lists of instances and traces alike.
package delimited

import (
	"encoding/csv"
	"regexp"
	"strings"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// Row is a line that is not blank.
type Row struct {
	Line    int
	Cells   []string // trimmed, and without empty ones at the end
	Comment bool     // it starts with #, which the cells leave out, or is Markdown's fence
}

// Cell returns the text in a column, which is empty if the row has no such column.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Table is a text, cut into cells.
type Table struct {
	Rows      []Row
	Separator rune // a space stands for any run of blanks
}

// A comment starts with #, as a spreadsheet's #N/A and #DIV/0! do too. It may also follow a number.
var (
	spreadsheetError = regexp.MustCompile(`^#[A-Z][A-Z/0]+[!?]|^#N/A`)
	remark           = regexp.MustCompile(`\d\s+#([^A-Z"][^"]*|[A-Z][a-z][^"]*|)$`)
	quoted           = regexp.MustCompile(`"[^"]*"`)
)

func isComment(line string) bool {
	line = strings.TrimLeft(line, ` "`)
	return strings.HasPrefix(line, "#") && !spreadsheetError.MatchString(line) || strings.HasPrefix(line, "```")
}

// withoutRemark drops the mark of a comment, or a remark after the last number.
func withoutRemark(line string, comment bool) string {
	if comment {
		return strings.Replace(line, "#", "", 1)
	} else if !strings.Contains(line, "#") {
		return line
	} else if at := remark.FindStringIndex(line); at != nil {
		return line[:at[0]+1]
	}
	return line
}

// Split cuts text whose lines end in a line feed.
func Split(text string) Table {
	s := NewScanner(func() (line string, ok bool) {
		ok = text != ""
		line, text, _ = strings.Cut(text, "\n")
		return line, ok
	})
	t := Table{Separator: s.Separator}
	for row := range s.Rows {
		t.Rows = append(t.Rows, row.Clone())
	}
	return t
}

// separatorOf returns the first separator that most lines have. Those that are least likely to occur
// inside a cell are tried first. If titles outnumber the rows, the last line decides.
func separatorOf(lines []string) rune {
	const separators, mostLooked = "\t;|,", 1000
	var rows []string
	for _, line := range lines {
		if strings.Trim(line, separators+` "`) != "" && !isComment(line) && len(rows) < mostLooked {
			rows = append(rows, quoted.ReplaceAllString(remark.ReplaceAllString(line, "0"), "q"))
		}
	}
	for _, some := range [][]string{rows, rows[max(len(rows)-1, 0):]} {
		for _, separator := range separators {
			used := slice.Count(some, func(line string) bool {
				return strings.ContainsRune(strings.TrimRight(line, string(separator)+" "), separator)
			})
			if 2*used > len(some) {
				return separator
			}
		}
	}
	return ' '
}

func (s *Scanner) cut(line string, lazyQuotes bool) (cells []string, err error) {
	line = strings.TrimRight(line, " \t;,|")
	if s.Separator == ' ' {
		line = strings.ReplaceAll(strings.TrimSpace(line), "\t", " ")
	}
	switch {
	case strings.Contains(line, `"`):
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = s.Separator, lazyQuotes, s.Separator != '\t'
		cells, err = reader.Read()
	case s.Separator == ' ':
		s.cells = s.cells[:0]
		for cell := range strings.FieldsSeq(line) {
			s.cells = append(s.cells, cell)
		}
		cells = s.cells
	default:
		s.cells = s.cells[:0]
		for cell := range strings.SplitSeq(line, string(s.Separator)) {
			s.cells = append(s.cells, cell)
		}
		cells = s.cells
	}
	filled := 0
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
		if cells[i] != "" {
			filled = i + 1
		}
	}
	return cells[:filled], err
}
