package draw

import (
	"unicode/utf8"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// unicodeText draws text that is not ASCII as outlines, since gonum's PDF canvas garbles it.
type unicodeText struct{ vg.Canvas }

func (c unicodeText) FillString(face font.Face, at vg.Point, text string) {
	if utf8.RuneCountInString(text) == len(text) {
		c.Canvas.FillString(face, at, text)
		return
	}
	var path vg.Path
	for _, r := range text {
		path = append(path, outlineOf(face, r, at)...)
		at.X += face.Width(string(r))
	}
	c.Fill(path)
}

// outlineOf gives the font's empty box for a character that it lacks.
func outlineOf(face font.Face, r rune, origin vg.Point) (path vg.Path) {
	const em = 1 << 16
	index, _ := face.Face.GlyphIndex(nil, r)
	segments, _ := face.Face.LoadGlyph(nil, index, em, nil)
	point := func(p fixed.Point26_6) vg.Point {
		return origin.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / em))
	}
	for _, s := range segments {
		a, b := point(s.Args[0]), point(s.Args[1])
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(a)
		case sfnt.SegmentOpLineTo:
			path.Line(a)
		case sfnt.SegmentOpQuadTo: // PDF has only cubic curves
			from := path[len(path)-1].Pos
			path.CubeTo(from.Add(a.Scale(2)).Scale(1.0/3), b.Add(a.Scale(2)).Scale(1.0/3), b)
		case sfnt.SegmentOpCubeTo:
			path.CubeTo(a, b, point(s.Args[2]))
		}
	}
	return path
}
