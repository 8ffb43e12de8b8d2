// Package typeset turns a line of text in any script into outlines. What a plot's own font lacks comes from the system's fonts.
package typeset

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"path/filepath"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/go-text/typesetting/bidi"
	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	plotfont "gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/words"
)

// em is the size at which text is shaped, before it is scaled.
const em fixed.Int26_6 = 1000 << 6

// A Setter keeps the fonts that it has read. Its zero value is ready for use.
type Setter struct {
	read   map[*sfnt.Font]*font.Face
	fonts  fonts
	shaper shaping.HarfbuzzShaper
}

// Outline returns the shapes of a line that starts at a point, and its width.
func (s *Setter) Outline(face plotfont.Face, at vg.Point, line string) (path vg.Path, width vg.Length, err error) {
	if err := s.prefer(face.Face); err != nil {
		return nil, 0, err
	}
	scaled := func(v fixed.Int26_6) vg.Length { return face.Font.Size * vg.Length(v) / vg.Length(em) }
	for _, run := range s.runs([]rune(line)) {
		for _, glyph := range s.shaper.Shape(run).Glyphs {
			outline, ok := run.Face.GlyphDataOutline(glyph.GlyphID)
			if glyph.GlyphID == 0 || !ok {
				return nil, 0, s.fonts.lack(run.Text[glyph.TextIndex()], line)
			}
			origin := at.Add(vg.Point{X: width + scaled(glyph.XOffset), Y: scaled(glyph.YOffset)})
			path = appendOutline(path, outline, origin, face.Font.Size/vg.Length(run.Face.Upem()))
			width += scaled(glyph.Advance)
		}
	}
	return path, width, nil
}

func (s *Setter) prefer(own *sfnt.Font) error {
	if s.read == nil {
		s.read = map[*sfnt.Font]*font.Face{}
	}
	if s.read[own] == nil {
		var file bytes.Buffer
		_, err := own.WriteSourceTo(nil, &file)
		if err == nil {
			s.read[own], err = font.ParseTTF(bytes.NewReader(file.Bytes()))
		}
		if err != nil {
			return fmt.Errorf("reading the plot's font: %w", err)
		}
	}
	s.fonts.own = s.read[own]
	return nil
}

// runs splits a line wherever its direction, script or font changes, and orders the parts from left to right.
func (s *Setter) runs(line []rune) []shaping.Input {
	var all []shaping.Input
	turn := 0 // where the stretch begins that reads from right to left
	for _, part := range directions(line) {
		input := shaping.Input{Text: line, RunStart: part.Start, RunEnd: part.End, Size: em}
		if !part.IsLeftToRight() {
			input.Direction = di.DirectionRTL
		}
		runs := new(shaping.Segmenter).Split(input, &s.fonts)
		if !part.IsLeftToRight() {
			slices.Reverse(runs)
		}
		if part.Level > 0 {
			all = slices.Insert(all, turn, runs...)
		} else {
			all = append(all, runs...)
			turn = len(all)
		}
	}
	return all
}

// directions splits a line by the levels of Unicode's bidirectional algorithm. The library
// joins a number that ends a right-to-left stretch to the text after it, so those two are parted again.
func directions(line []rune) (parts []bidi.Run) {
	runs := new(bidi.Paragraph).Segment(line, bidi.LeftToRight)
	for i := range runs.NumRuns() {
		run := runs.Run(i)
		if run.Level == 2 {
			number := regexp.MustCompile(`^\PL?\pN*([.,:/٫٬+-]?\pN)*%?`).FindString(string(line[run.Start:run.End]))
			end := run.Start + utf8.RuneCountInString(number)
			parts, run = append(parts, bidi.Run{Start: run.Start, End: end, Level: 2}), bidi.Run{Start: end, End: run.End}
		}
		if run.Start < run.End {
			parts = append(parts, run)
		}
	}
	return parts
}

func appendOutline(path vg.Path, outline font.GlyphOutline, origin vg.Point, scale vg.Length) vg.Path {
	for _, segment := range outline.Segments {
		point := func(i int) vg.Point {
			return origin.Add(vg.Point{X: vg.Length(segment.Args[i].X), Y: vg.Length(segment.Args[i].Y)}.Scale(scale))
		}
		switch a, b := point(0), point(1); segment.Op {
		case opentype.SegmentOpMoveTo:
			path.Move(a)
		case opentype.SegmentOpLineTo:
			path.Line(a)
		case opentype.SegmentOpQuadTo: // PDF has only cubic curves
			from := path[len(path)-1].Pos
			path.CubeTo(from.Add(a.Scale(2)).Scale(1.0/3), b.Add(a.Scale(2)).Scale(1.0/3), b)
		case opentype.SegmentOpCubeTo:
			path.CubeTo(a, b, point(2))
		}
	}
	return path
}

// fonts picks a font for each character. It looks for the system's only once the plot's own lacks one.
type fonts struct {
	own    *font.Face
	system *fontscan.FontMap
	script language.Script
	err    error // why the system's fonts could not be listed
}

func (f *fonts) SetScript(script language.Script) { f.script = script }

func (f *fonts) ResolveFace(r rune) *font.Face {
	if _, ok := f.own.NominalGlyph(r); ok {
		return f.own
	}
	if f.system == nil {
		f.system = fontscan.NewFontMap(log.New(io.Discard, "", 0))
		f.system.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
		var cache string
		if cache, f.err = files.CacheDir(); f.err == nil {
			f.err = f.system.UseSystemFonts(filepath.Join(cache, "fonts"))
		}
	}
	// A symbol belongs to no script, and may be only in a font that has none of the script around it.
	for _, script := range []language.Script{f.script, language.LookupScript(r)} {
		f.system.SetScript(script)
		if face := f.system.ResolveFace(r); face != nil {
			if _, ok := face.NominalGlyph(r); ok {
				return face
			}
		}
	}
	return f.own
}

func (f *fonts) lack(r rune, line string) error {
	what := fmt.Sprintf("%#U in %q", r, words.Clip(line, 40))
	if f.err != nil {
		return fmt.Errorf("no font was found for %s: %w", what, f.err)
	}
	return fmt.Errorf("no font on this machine has an outline of %s: install one, such as Noto Sans for that script, or save as .svg", what)
}
