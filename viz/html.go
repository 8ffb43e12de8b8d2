package viz

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/notebook"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
	"github.com/uintlab/uintlab/viz/internal/tabular"
)

// The HTML has inline styles only, which are all that Jupyter keeps in a notebook
// that is not trusted. Text takes the page's colour and lines are translucent
// grey, so it suits any theme.
const (
	hairline  = "1px solid rgba(128,128,128,.28)"
	faint     = "opacity:.72;"
	pageStart = "<!doctype html>\n<meta charset=\"utf-8\"><meta name=\"color-scheme\" content=\"light dark\"><title>UINT Lab</title>\n"

	headlineLength = 600
	tableRows      = 40 // of a table by itself, or one that is folded
)

// A badge gives a verdict a sign as well as a colour, so that it reads without colour.
type badge struct {
	sign   string
	colour color.NRGBA
}

const unfinished = "unfinished"

// badgeOf takes a verdict, or the word for a result that is unfinished.
func badgeOf(word string) badge {
	switch word {
	case uint.Holds.String():
		return badge{"✓", draw.Green}
	case uint.Violated.String():
		return badge{"✕", draw.Vermilion}
	case uint.Vacuous.String():
		return badge{"∅", draw.Purple}
	case unfinished:
		return badge{"…", draw.Amber}
	}
	return badge{"?", draw.Amber}
}

// status is the word on the card's badge, or empty if it has none.
func (w view) status() string {
	if w.Verdict == "" && w.Unfinished {
		return unfinished
	}
	return w.Verdict
}

func (w view) caption() string {
	if w.status() == "" {
		return w.Headline
	}
	return w.status() + ": " + w.Headline
}

func (w view) html() string {
	if w.Headline == "" {
		return fmt.Sprintf(`<div style="%s">%s</div>`, notebook.BodyStyle, w.body())
	}
	var out strings.Builder
	accent, status := draw.Blue, w.status()
	if status != "" {
		accent = badgeOf(status).colour
	}
	fmt.Fprintf(&out, `<div style="%smax-width:1000px;margin:4px 0;padding:12px 16px 10px;border:%s;border-left:4px solid %s;border-radius:6px">`,
		notebook.BodyStyle, hairline, draw.Hex(accent))
	out.WriteString(`<div style="font-size:15px">`)
	if status != "" {
		fmt.Fprintf(&out, `<span style="display:inline-block;margin-right:8px;padding:1px 11px 2px;border-radius:12px;`+
			`background-color:%s;color:#fff;font-size:14px;font-weight:600">%s %s</span> `, draw.Hex(draw.Darker(accent)), badgeOf(status).sign, status)
	}
	fmt.Fprintf(&out, `<span style="font-weight:600">%s</span></div><div style="margin-top:6px">`, notebook.Escape(words.Clip(w.Headline, headlineLength)))
	for _, f := range w.Facts {
		fmt.Fprintf(&out, `<span style="display:inline-block;margin-right:22px"><span style="%s">%s:</span> %s</span> `,
			faint, notebook.Escape(f.Label), notebook.Escape(words.Clip(f.Value, headlineLength)))
	}
	fmt.Fprintf(&out, `</div>%s%s</div>`, w.body(), smallPrint(w.Source))
	return out.String()
}

// body sets the figure beside the table, and shrinks it a little if that makes them fit.
func (w view) body() string {
	var blocks, folded string
	if w.figure != nil && w.ShowsPicture() {
		width := w.figure.Width.Dots(96)
		blocks = fmt.Sprintf(`<div style="flex-grow:1;width:%.0fpx;max-width:%.0fpx;min-width:0;margin:8px 16px 0 0">%s</div>`,
			0.85*width, width, w.figure.HTML(w.Headline))
	}
	switch {
	case !w.showsTable():
	case w.Layout == card.FoldedTable && w.figure != nil:
		folded = fmt.Sprintf(`<details style="margin-top:6px"><summary style="%scursor:pointer">table</summary>%s</details>`, faint, tableHTML(w.Table, tableRows))
	default:
		blocks += `<div style="max-width:100%;overflow-x:auto;margin-top:8px">` + tableHTML(w.Table, w.rows()) + "</div>"
	}
	if blocks == "" {
		return ""
	}
	return `<div style="display:flex;flex-wrap:wrap">` + blocks + "</div>" + folded
}

func (w view) showsTable() bool {
	return w.ShowsTable() || w.Table != nil && w.Headline == ""
}

func (w view) rows() int {
	if w.Headline == "" {
		return tableRows
	}
	most := cmp.Or(w.Table.Shown, card.Rows)
	return cmp.Or(min(most, len(w.Table.Rows)-w.Table.Quiet), most)
}

func smallPrint(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf(`<div style="%smargin-top:6px;font-size:12px">%s</div>`, faint, notebook.Escape(words.Clip(text, headlineLength)))
}

func tableHTML(t *card.Table, rows int) string {
	var out strings.Builder
	if t.Title != "" {
		fmt.Fprintf(&out, `<div style="font-size:14px;font-weight:600;margin-bottom:4px">%s</div>`, notebook.Escape(words.Clip(t.Title, headlineLength)))
	}
	g := tabular.Screen(t, rows)
	out.WriteString(`<table style="margin:0;border:0;border-collapse:collapse;table-layout:auto;color:inherit;font-size:12px;font-variant-numeric:tabular-nums">`)
	row := func(tag, style string, cells []string, values []any) {
		fmt.Fprintf(&out, `<tr style="background:none;%s">`, style)
		for c, text := range cells {
			align, content := "left", notebook.Escape(text)
			if g.Numeric[c] {
				align = map[string]string{"th": "right", "td": "right;white-space:nowrap"}[tag]
			}
			if v, ok := card.At(values, c).(uint.Verdict); ok {
				content = fmt.Sprintf(`<b style="color:%s">%s</b>&nbsp;%s`, draw.Hex(badgeOf(v.String()).colour), badgeOf(v.String()).sign, content)
			}
			fmt.Fprintf(&out, `<%s style="padding:3px 7px;text-align:%s">%s</%[1]s>`, tag, align, content)
		}
		out.WriteString("</tr>")
	}
	row("th", "border-bottom:1px solid #888", g.Header, nil)
	for r, cells := range g.Rows {
		row("td", "border-bottom:"+hairline, cells, t.Rows[r])
	}
	return out.String() + "</table>" + smallPrint(g.Cut) + smallPrint(t.Note)
}

// text is the card for a client that cannot show HTML.
func (w view) text() string {
	lines := []string{words.Clip(w.caption(), headlineLength)}
	for _, f := range w.Facts {
		lines = append(lines, f.Label+": "+words.Clip(f.Value, headlineLength))
	}
	if w.showsTable() {
		lines = append(lines, words.Clip(w.Table.Title, headlineLength))
		lines = append(append(lines, tabular.Screen(w.Table, w.rows()).Lines()...), words.Clip(w.Table.Note, headlineLength))
	} else if w.Headline == "" {
		lines = append(lines, w.figure.String())
	}
	lines = append(lines, words.Clip(w.Source, headlineLength))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
