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
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
)

// Write writes the whole table in the form that the extension names: .csv, .md, or else LaTeX.
func Write(w io.Writer, t *card.Table, extension string) error {
	if width(t) == 0 {
		return errors.New("the table has no columns")
	}
	var text string
	switch extension {
	case ".csv":
		return csv.NewWriter(w).WriteAll(records(t))
	case ".md":
		text = markdown(t)
	default:
		text = latex(t)
	}
	_, err := io.WriteString(w, text)
	return err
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

// latex needs no package. Brackets and stars go in braces, since \\ would take
// them for its own arguments.
func latex(t *card.Table) string {
	replacer := strings.NewReplacer(
		`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
		"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
		"[", "{[}", "]", "{]}", "*", "{*}", "`", "{`}", "–", "--", "…", `\ldots{}`, "·", `$\cdot$`,
		"∞", `$\infty$`, "≤", `$\le$`, "≥", `$\ge$`, "≠", `$\ne$`, "±", `$\pm$`, "≈", `$\approx$`, "×", `$\times$`, "−", "$-$", "∈", `$\in$`,
		"→", `$\to$`, "⇒", `$\Rightarrow$`, "ε", `$\varepsilon$`, "α", `$\alpha$`, "β", `$\beta$`, "Δ", `$\Delta$`)
	escaped := func(text string) string { return replacer.Replace(words.OneLine(text)) }
	g := newGrid(t, len(t.Rows), width(t), escaped)
	var text strings.Builder
	text.WriteString("\\begin{table}\n\\centering\n")
	if t.Title != "" {
		fmt.Fprintf(&text, "\\caption{%s}\n", escaped(t.Title))
	}
	text.WriteString(`\begin{tabular}{`)
	for _, numeric := range g.Numeric {
		text.WriteString(map[bool]string{false: "l", true: "r"}[numeric])
	}
	text.WriteString("}\n\\hline\n")
	for r, row := range g.padded(0) {
		fmt.Fprintf(&text, "%s \\\\\n", strings.Join(row, " & "))
		if r == 0 || r == len(g.Rows) {
			text.WriteString("\\hline\n")
		}
	}
	text.WriteString("\\end{tabular}\n")
	if t.Note != "" {
		fmt.Fprintf(&text, "\\par\\smallskip{\\footnotesize %s}\n", escaped(t.Note))
	}
	return text.String() + "\\end{table}\n"
}
