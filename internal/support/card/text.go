package card

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"text/tabwriter"

	"github.com/uintlab/uintlab/internal/support/words"
)

// Text is the String method of a result. The result may be nil, or have fields that a user has changed.
func Text(r Result) (text string) {
	if v := reflect.ValueOf(r); v.Kind() == reflect.Pointer && v.IsNil() {
		return "nil: no result, as from a call that returned an error"
	}
	defer func() {
		if recover() != nil {
			text = "an incomplete result"
		}
	}()
	var out strings.Builder
	aligned := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprint(aligned, strings.Join(r.Summary().lines(), "\n"))
	_ = aligned.Flush() // a Builder does not fail
	return out.String()
}

// lines has tabs between the columns of a table.
func (c Card) lines() []string {
	lines := []string{cmp.Or(c.Opening, c.Headline)}
	if c.Opening == "" && c.Verdict != "" {
		lines[0] = c.Verdict + ": " + c.Headline
	}
	for _, f := range c.Facts {
		if c.Opening == "" && !f.Detail {
			lines = append(lines, f.String())
		}
	}
	for _, t := range c.TablesInText() {
		lines = append(lines, t.lines()...)
	}
	return append(lines, c.Closing...)
}

// TablesInText returns the tables that the text lists.
func (c Card) TablesInText() []*Table {
	if c.Listed == nil && c.ShowsTable() {
		return []*Table{c.Table}
	}
	return c.Listed
}

// lines lists as many rows as fit a screen.
func (t *Table) lines() (lines []string) {
	if t.Lead != "" {
		lines = append(lines, t.Lead)
	}
	phrase := t.Phrase
	if phrase == "" {
		lines = append(lines, "  "+strings.Join(t.Columns, "\t"))
		phrase = "%s" + strings.Repeat("\t%s", len(t.Columns)-1)
	}
	rows := len(t.Rows) - t.Quiet
	for r := range min(rows, words.Screen) {
		cells := make([]any, len(t.Columns))
		for c := range cells {
			cells[c] = t.Text(r, c)
		}
		lines = append(lines, strings.TrimRight("  "+fmt.Sprintf(phrase, cells...), "\t"))
	}
	if rows > words.Screen {
		lines = append(lines, fmt.Sprintf("  and %d more", rows-words.Screen))
	}
	return lines
}
