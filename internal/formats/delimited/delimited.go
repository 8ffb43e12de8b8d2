// Package delimited reads tables of text, as spreadsheets and programs save them.
// It serves samples, lists of instances and traces alike.
package delimited

import (
	"encoding/csv"
	"regexp"
	"slices"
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

// Split cuts text whose lines end in a line feed. A line with a stray quote spoils no other.
func Split(text string) Table {
	lines := strings.Split(text, "\n")
	t := Table{Separator: separatorOf(lines)}
	for i := 0; i < len(lines); i++ {
		row, line := Row{Line: i + 1, Comment: isComment(lines[i])}, lines[i]
		if row.Comment {
			line = strings.Replace(line, "#", "", 1)
		} else if strings.Contains(line, "#") {
			if at := remark.FindStringIndex(line); at != nil {
				line = line[:at[0]+1]
			}
		}
		if cells, more := t.spanning(lines[i:]); more > 0 && !row.Comment {
			row.Cells, i = cells, i+more
		} else {
			row.Cells, _ = t.cut(line, true)
		}
		if len(row.Cells) > 0 {
			t.Rows = append(t.Rows, row)
		}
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

// spanning reads the first row if a quoted cell of it has line breaks, and returns how many more lines it takes.
func (t Table) spanning(lines []string) (cells []string, more int) {
	const longest = 32
	for quotes := strings.Count(lines[0], `"`); quotes%2 == 1 && more+1 < min(len(lines), longest); {
		more++
		quotes += strings.Count(lines[more], `"`)
		if quotes%2 == 0 {
			if cells, err := t.cut(strings.Join(lines[:more+1], "\n"), false); err == nil {
				return cells, more
			}
		}
	}
	return nil, 0
}

func (t Table) cut(line string, lazyQuotes bool) (cells []string, err error) {
	line = strings.TrimRight(line, " \t;,|")
	if t.Separator == ' ' {
		line = strings.ReplaceAll(strings.TrimSpace(line), "\t", " ")
	}
	switch {
	case strings.Contains(line, `"`):
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = t.Separator, lazyQuotes, t.Separator != '\t'
		cells, err = reader.Read()
	case t.Separator == ' ':
		cells = strings.Fields(line)
	default:
		cells = strings.Split(line, string(t.Separator))
	}
	filled := 0
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
		if cells[i] != "" {
			filled = i + 1
		}
	}
	return slices.Clip(cells[:filled]), err
}
