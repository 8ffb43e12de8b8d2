package tabular

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
)

// Write writes the table in the form that the extension names: .csv, .md, or else LaTeX.
func Write(w io.Writer, t *card.Table, extension string, page Page) error {
	if width(t) == 0 {
		return errors.New("the table has no columns")
	}
	var text string
	switch extension {
	case ".csv":
		return csv.NewWriter(w).WriteAll(records(withAnswer(t)))
	case ".md":
		text = markdown(t)
	default:
		text = latex(t, page)
	}
	_, err := io.WriteString(w, text)
	return err
}

// withAnswer repeats on every row what holds for the whole result, so that the file stands alone.
func withAnswer(t *card.Table) *card.Table {
	if len(t.Whole) == 0 {
		return t
	}
	n := width(t)
	padded := func(row []any) []any { return append(slices.Clone(row), make([]any, n-len(row))...) }
	wide := &card.Table{Columns: append(slices.Clone(t.Columns), make([]string, n-len(t.Columns))...), Rows: slice.Map(t.Rows, padded)}
	if len(wide.Rows) == 0 {
		wide.Add(padded(nil)...)
	}
	for _, v := range t.Whole {
		wide.Columns = append(wide.Columns, v.Name)
		for r, row := range wide.Rows {
			wide.Rows[r] = append(row, v.Value)
		}
	}
	return wide
}

// records gives a column of brackets or intervals as two columns of numbers.
func records(t *card.Table) [][]string {
	records := make([][]string, 1+len(t.Rows))
	for c := range width(t) {
		paired := slices.ContainsFunc(t.Rows, func(row []any) bool { return len(fields(card.At(row, c))) == 2 })
		if name := words.InertCell(card.At(t.Columns, c)); paired {
			records[0] = append(records[0], name+" lower", name+" upper")
		} else {
			records[0] = append(records[0], name)
		}
		for r, row := range t.Rows {
			values := fields(card.At(row, c))
			if paired && len(values) == 1 {
				values = append(values, values[0])
			}
			records[r+1] = append(records[r+1], values...)
		}
	}
	return records
}

func fields(v any) []string {
	switch v := v.(type) {
	case uint.Bracket:
		return []string{exact(v.Lower), exact(v.Upper)}
	case uint.Interval:
		return []string{exact(v.Min), exact(v.Max)}
	case float64:
		return []string{exact(v)}
	case float32:
		return []string{words.InertCell(fmt.Sprint(v))}
	case time.Duration:
		return []string{exact(v.Seconds())}
	}
	return []string{words.InertCell(card.Plain.Text(v))}
}

func exact(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+")
}

func markdown(t *card.Table) string {
	special := regexp.MustCompile("[\\\\`*_\\[\\]<>|&$~#!]")
	escaped := func(text string) string { return special.ReplaceAllString(words.OneLine(text), `\$0`) }
	var text strings.Builder
	if title := strings.TrimSpace(escaped(t.Title)); title != "" {
		fmt.Fprintf(&text, "**%s**\n\n", title)
	}
	g := newGrid(t, len(t.Rows), width(t), escaped)
	rule := make([]string, len(g.Header))
	for c := range rule {
		rule[c] = "---"
		if g.Numeric[c] {
			rule[c] = "--:"
		}
	}
	for _, row := range slices.Insert(g.padded(3), 1, rule) {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
	}
	if note := strings.TrimSpace(escaped(t.Note)); note != "" {
		fmt.Fprintf(&text, "\n*%s*\n", note)
	}
	return text.String()
}
