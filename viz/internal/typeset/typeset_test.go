package typeset

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

var face = font.DefaultCache.Lookup(plot.DefaultFont, 10)

func TestOutlinesFillTheWidthOfTheText(t *testing.T) {
	var s Setter
	path, width, err := s.Outline(face, vg.Point{X: 100}, "ε·")
	if want := face.Width("ε·"); err != nil || len(path) < 10 || width < 0.99*want || width > 1.01*want || s.fonts.system != nil {
		t.Fatalf("%d segments over %v, want %v from the plot's font alone; error %v", len(path), width, want, err)
	}
	for _, part := range path {
		if at := part.Pos; at.X < 100 || at.X > 100+width || at.Y < -1 || at.Y > 7 {
			t.Errorf("%v is outside the text", at)
		}
	}
}

// Hebrew is in the plot's own font. The orders are those of Unicode's bidirectional algorithm.
func TestRunsGoFromLeftToRight(t *testing.T) {
	var s Setter
	if err := s.prefer(face.Face); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string][]string{
		"of אב 12.5 ms": {"of ", "12.5", "אב ", " ms"},
		"אב 12 גד":      {" גד", "12", "אב "},
		"אב (גד) and x": {"אב (גד)", " and x"},
	} {
		var got []string
		for _, run := range s.runs([]rune(line)) {
			got = append(got, string(run.Text[run.RunStart:run.RunEnd]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q is set as %q, want %q", line, got, want)
		}
	}
}

func TestSystemFontsShapeOtherScripts(t *testing.T) {
	t.Setenv("UINTLAB_CACHE", t.TempDir())
	var s Setter
	width := func(line string) vg.Length {
		path, width, err := s.Outline(face, vg.Point{}, line)
		if err != nil {
			testenv.Skip(t, "needs fonts for Chinese, Korean, Arabic and Hindi: %v", err)
		} else if len(path) == 0 {
			t.Errorf("%q has no outline", line)
		}
		return width
	}
	for _, line := range []string{"延迟", "지연"} {
		if w := width(line); w < 17 || w > 21 {
			t.Errorf("the two squares of %q are %v wide", line, w)
		}
	}
	// Joined Arabic letters lose their tails, and the three characters of the Hindi conjunct become one glyph.
	for line, apart := range map[string]vg.Length{"سسس": 3 * width("س"), "क्ष": width("क") + width("ष")} {
		if w := width(line); w > 0.9*apart {
			t.Errorf("%q is %v wide, and its letters apart %v", line, w, apart)
		}
	}
	if _, _, err := s.Outline(face, vg.Point{}, "a\u0378"); err == nil || !strings.Contains(err.Error(), "no font on this machine has an outline of U+0378") {
		t.Errorf("error %v for a character that Unicode has not assigned", err)
	}
}
