package draw

import (
	"math"
	"unicode"
	"unicode/utf8"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// A measure gives the width of a line that may have characters which the face lacks.
type measure func(face font.Face, line string) vg.Length

func isASCII(line string) bool { return utf8.RuneCountInString(line) == len(line) }

// estimate measures text for SVG, whose viewer picks the fonts for other scripts.
func estimate(face font.Face, line string) (width vg.Length) {
	const firstWide = 0x2e80 // Chinese, Japanese, Korean and emoji come after it
	for _, r := range line {
		switch glyph, _ := face.Face.GlyphIndex(nil, r); {
		case glyph != 0:
			width += face.Width(string(r))
		case r >= firstWide:
			width += face.Font.Size
		case !unicode.Is(unicode.Mn, r):
			width += 0.6 * face.Font.Size
		}
	}
	return width
}

// lettering is gonum's plain text, placed by a measure that knows more than one font.
type lettering struct {
	text.Plain
	width measure
}

// letter makes p lay out its plain text by the measure.
func letter(p *plot.Plot, width measure) {
	for _, handler := range []*text.Handler{
		&p.TextHandler, &p.Title.TextStyle.Handler, &p.Legend.TextStyle.Handler,
		&p.X.Label.TextStyle.Handler, &p.X.Tick.Label.Handler, &p.Y.Label.TextStyle.Handler, &p.Y.Tick.Label.Handler,
	} {
		if plain, ok := (*handler).(text.Plain); ok {
			*handler = lettering{plain, width}
		}
	}
}

func (l lettering) Box(line string, f font.Font) (width, height, depth vg.Length) {
	if width, height, depth = l.Plain.Box(line, f); !isASCII(line) {
		width = l.width(l.Fonts.Lookup(f, f.Size), line)
	}
	return width, height, depth
}

func (l lettering) Draw(c vg.Canvas, lines string, s text.Style, at vg.Point) {
	if !isASCII(lines) {
		sin, cos := math.Sincos(s.Rotation)
		at = at.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(vg.Length(s.XAlign) * s.Width(lines)))
		s.XAlign = text.XLeft
	}
	l.Plain.Draw(c, lines, s, at)
}
