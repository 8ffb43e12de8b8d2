package viz

import (
	"cmp"
	"fmt"
	"html"
	"image/color"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/uint"
)

// The HTML has inline styles only, which are all that Jupyter keeps in a notebook
// that is not trusted. Text takes the page's colour and lines are translucent
// grey, so it suits any theme.
const (
	hairline  = "1px solid rgba(128,128,128,.28)"
	faint     = "opacity:.72;"
	bodyStyle = "font-family:system-ui,sans-serif;font-size:13px;line-height:1.45;text-align:left;"
	pageStart = "<!doctype html>\n<meta charset=\"utf-8\"><meta name=\"color-scheme\" content=\"light dark\"><title>UINT Lab</title>\n"

	headlineLength = 600
)

// A badge says the verdict in a word, a sign and a colour, so that none is needed alone.
type badge struct {
	word, sign string
	colour     color.NRGBA
}

func badgeOf(v uint.Verdict) badge {
	switch v {
	case uint.Holds:
		return badge{v.String(), "✓", green}
	case uint.Violated:
		return badge{v.String(), "✕", vermilion}
	case uint.Vacuous:
		return badge{v.String(), "∅", purple}
	}
	return badge{v.String(), "?", amber}
}

func escape(text string) string {
	// Jupyter typesets whatever lies between two dollar signs, or after \( , within one element.
	return strings.NewReplacer("$", "<span>$</span>", `\`, `<span>\</span>`).Replace(html.EscapeString(text))
}

func (w view) html() string {
	if w.headline == "" {
		return fmt.Sprintf(`<div style="%s">%s</div>`, bodyStyle, w.body())
	}
	var out strings.Builder
	accent := blue
	if w.badge.word != "" {
		accent = w.badge.colour
	}
	fmt.Fprintf(&out, `<div style="%smax-width:1000px;margin:4px 0;padding:12px 16px 10px;border:%s;border-left:4px solid %s;border-radius:6px">`,
		bodyStyle, hairline, hex(accent))
	out.WriteString(`<div style="font-size:15px">`)
	if w.badge.word != "" {
		fmt.Fprintf(&out, `<span style="display:inline-block;margin-right:8px;padding:1px 11px 2px;border-radius:12px;`+
			`background-color:%s;color:#fff;font-size:14px;font-weight:600">%s %s</span> `, hex(darker(accent)), w.badge.sign, w.badge.word)
	}
	fmt.Fprintf(&out, `<span style="font-weight:600">%s</span></div><div style="margin-top:6px">`, escape(clip(w.headline, headlineLength)))
	for _, f := range w.facts {
		fmt.Fprintf(&out, `<span style="display:inline-block;margin-right:22px"><span style="%s">%s:</span> %s</span> `,
			faint, escape(f.label), escape(clip(f.value, headlineLength)))
	}
	fmt.Fprintf(&out, `</div>%s%s</div>`, w.body(), smallPrint(w.source))
	return out.String()
}

// body sets the figure beside the table, and shrinks it a little if that makes them fit.
func (w view) body() string {
	var blocks, folded string
	if w.figure != nil && w.inline < tableOnly {
		width := w.figure.Width.Dots(96)
		blocks = fmt.Sprintf(`<div style="flex-grow:1;width:%.0fpx;max-width:%.0fpx;min-width:0;margin:8px 16px 0 0">%s</div>`,
			0.85*width, width, w.figure.html(w.headline))
	}
	switch {
	case !w.showsTable():
	case w.inline == foldedTable && w.figure != nil:
		folded = fmt.Sprintf(`<details style="margin-top:6px"><summary style="%scursor:pointer">table</summary>%s</details>`, faint, w.table.html(tableRows))
	default:
		blocks += `<div style="max-width:100%;overflow-x:auto;margin-top:8px">` + w.table.html(w.rows()) + "</div>"
	}
	if blocks == "" {
		return ""
	}
	return `<div style="display:flex;flex-wrap:wrap">` + blocks + "</div>" + folded
}

func (w view) showsTable() bool {
	return w.table != nil && w.inline != neither && (len(w.table.Rows) > 0 || w.headline == "")
}

func (w view) rows() int {
	if w.headline == "" {
		return tableRows
	}
	return cmp.Or(w.table.shown, cardRows)
}

func smallPrint(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf(`<div style="%smargin-top:6px;font-size:12px">%s</div>`, faint, escape(clip(text, headlineLength)))
}

func (t *Table) html(rows int) string {
	var out strings.Builder
	if t.Title != "" {
		fmt.Fprintf(&out, `<div style="font-size:14px;font-weight:600;margin-bottom:4px">%s</div>`, escape(clip(t.Title, headlineLength)))
	}
	g := t.screen(rows)
	out.WriteString(`<table style="margin:0;border:0;border-collapse:collapse;table-layout:auto;color:inherit;font-size:12px;font-variant-numeric:tabular-nums">`)
	row := func(tag, style string, cells []string, values []any) {
		fmt.Fprintf(&out, `<tr style="background:none;%s">`, style)
		for c, text := range cells {
			align, content := "left", escape(text)
			if g.numeric[c] {
				align = map[string]string{"th": "right", "td": "right;white-space:nowrap"}[tag]
			}
			if v, ok := cell(values, c).(uint.Verdict); ok {
				content = fmt.Sprintf(`<b style="color:%s">%s</b>&nbsp;%s`, hex(badgeOf(v).colour), badgeOf(v).sign, content)
			}
			fmt.Fprintf(&out, `<%s style="padding:3px 7px;text-align:%s">%s</%[1]s>`, tag, align, content)
		}
		out.WriteString("</tr>")
	}
	row("th", "border-bottom:1px solid #888", g.header, nil)
	for r, cells := range g.rows {
		row("td", "border-bottom:"+hairline, cells, t.Rows[r])
	}
	return out.String() + "</table>" + smallPrint(g.cut) + smallPrint(t.Note)
}

func (w view) text() string {
	lines := []string{clip(w.caption(), headlineLength)}
	for _, f := range w.facts {
		lines = append(lines, f.label+": "+clip(f.value, headlineLength))
	}
	if w.showsTable() {
		lines = append(lines, clip(w.table.Title, headlineLength))
		lines = append(append(lines, w.table.screen(w.rows()).text()...), clip(w.table.Note, headlineLength))
	} else if w.headline == "" {
		lines = append(lines, w.figure.String())
	}
	lines = append(lines, clip(w.source, headlineLength))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
