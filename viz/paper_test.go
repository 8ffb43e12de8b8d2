package viz

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

// runOn gives a file to a program in a new folder, and returns what that prints.
func runOn(t *testing.T, name, content, program string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		testenv.Skip(t, "needs the program %s", program)
	}
	command := exec.Command(program, append(args, name)...)
	command.Dir = t.TempDir()
	uint.Must(0, os.WriteFile(filepath.Join(command.Dir, name), []byte(content), 0o600))
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v after\n%s", program, err, output[max(0, len(output)-2000):])
	}
	return output
}

// hardTables are too wide, too long, or full of what LaTeX would misread.
func hardTables() []any {
	m := uint.Must(models.Aurora())
	run := uint.Always(uint.Near(m.Sample(0), 0.01), uint.Step{Shift: []string{"send_ratio"}}, uint.Where("rate < -4"), 3)
	word, bracket := strings.Repeat("WM_m@", 60), uint.Bracket{Lower: -1.234567e-11, Upper: 7.654321e22}
	wide, long := NewTable(word+" "+word), NewTable("Long", "n", "text")
	for i := range 40 {
		wide.Columns = append(wide.Columns, fmt.Sprint("a heading of column ", i))
	}
	wide.Add(slices.Repeat([]any{bracket, word, -math.Pi, "≈ ≤ αβγδλμσ Δ é ß µ ° \"q\" {}$&#%_\\~^<>|[]*`"}, 10)...).Note = word
	for i := range 1500 {
		long.Add(i, strings.Repeat("some words ", i%12))
	}
	return []any{wide, long, RanOn(0, m), uint.Must(uint.Verify(m, run)), uint.Must(uint.Verify(m, uint.Perturbation(m.Sample(0), 0.5), uint.NoMargin()))}
}

func TestSavedTablesFitAnArticle(t *testing.T) {
	tables := hardTables()
	for _, s := range specimens() {
		if _, err := TableOf(s.value); err == nil {
			tables = append(tables, s.value)
		}
	}
	for class, options := range map[string][]Option{"10pt": nil, "11pt": nil, "12pt": nil, "twocolumn": {Width(229)}} {
		text := `\documentclass[` + class + `]{article}\begin{document}`
		for i, v := range tables {
			text += saved(t, v, ".tex", append(options, Label(fmt.Sprint("tab:", i)))...) + `\clearpage`
		}
		log := runOn(t, "paper.tex", text+`\end{document}`, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode")
		if faults := regexp.MustCompile(`(Overfull|Float too large|Missing character).*\n.*`).FindAll(log, 5); faults != nil {
			t.Errorf("with %s:\n%s", class, bytes.Join(faults, []byte("\n")))
		}
	}
}

func TestALaTeXTableIsForReading(t *testing.T) {
	m := uint.Must(models.Pensieve())
	r := uint.Must(uint.Radius(m, m.Sample(0), uint.Features("buffer")))
	text := saved(t, r, ".tex")
	wantParts(t, text, `\label{tab:out}`, `x\_buffer\_0`, "Not shown: 24 features with no change", "as a share of each range")
	if strings.Contains(text, "throughput") || regexp.MustCompile(`\d{9}`).MatchString(text) {
		t.Errorf("it has an unchanged row or a long number:\n%s", text)
	}
	wantParts(t, saved(t, uint.Must(TableOf(r)).Add("a row of my own"), ".tex", Label("mine")), `\label{mine}`, "a row of my own", "throughput")
	if text := saved(t, r, ".tex", Bare()); strings.Contains(text, `\caption`) || strings.Contains(text, "UINT Lab") {
		t.Errorf("a bare table is\n%s", text)
	}
	wantParts(t, saved(t, NewTable("", "延迟"), ".tex"), "% Some of this text is in a script that pdflatex lacks")
}

func TestABareFigureAtAColumnsWidth(t *testing.T) {
	for name, s := range specimens() {
		if s.plotted == nil {
			continue
		}
		f := uint.Must(PlotOf(s.value))
		before := *f
		picture := saved(t, f, ".svg", Bare(), Width(Column))
		if wantParts(t, picture, `width="240pt"`); strings.Contains(picture, "UINT Lab") || strings.Contains(picture, `font-size="11"`) {
			t.Errorf("%s has its title or its source", name)
		}
		if f.Title.Text == "" || f.Width != before.Width {
			t.Errorf("saving has changed the figure of %s", name)
		}
	}
}

func TestOptionsThatDoNotApplyAreRefused(t *testing.T) {
	m, _ := toy()
	for _, c := range []struct {
		extension string
		option    Option
		cause     string
	}{
		{".csv", Bare(), "Bare is only for .svg"}, {".pdf", Label("a"), "Label is only for .tex"}, {".md", Width(Column), "Width is only"},
		{".pdf", Width(3.3), "an inch has 72"}, {".tex", Width(math.NaN()), "from 72"}, {".tex", Label(`a}\input{b`), "must be made of"},
	} {
		if err := Save(m, filepath.Join(t.TempDir(), "a"+c.extension), c.option); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("error %v, want %q", err, c.cause)
		}
	}
}

// meanColour averages a block of an image that is cut into n by n.
func meanColour(img image.Image, n, block int) (mean [3]float64) {
	w, h := img.Bounds().Dx(), img.Bounds().Dy()
	area := image.Rect(block%n*w/n, block/n*h/n, (block%n+1)*w/n, (block/n+1)*h/n)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			r, g, b, _ := img.At(x, y).RGBA()
			for i, part := range []uint32{r, g, b} {
				mean[i] += float64(part>>8) / float64(area.Dx()*area.Dy())
			}
		}
	}
	return mean
}

func TestPDFLooksLikePNG(t *testing.T) {
	const blocks = 6
	all := specimens()
	for name, width := range map[string]float64{"sweep": Column, "boundary": Column, "anchor ranges": Column, "counterfactual": 180} {
		options := []Option{Bare(), Width(width)}
		want := uint.Must(png.Decode(strings.NewReader(saved(t, all[name].value, ".png", options...))))
		got := uint.Must(png.Decode(bytes.NewReader(runOn(t, "a.pdf", saved(t, all[name].value, ".pdf", options...), "pdftoppm", "-png", "-r", "216"))))
		for block := range blocks * blocks {
			a, b := meanColour(got, blocks, block), meanColour(want, blocks, block)
			if max(math.Abs(a[0]-b[0]), math.Abs(a[1]-b[1]), math.Abs(a[2]-b[2])) > 8 {
				t.Errorf("block %d of the %s is %.0f in PDF and %.0f in PNG", block, name, a, b)
			}
		}
	}
}

func TestTextThatNoFontHasIsRefused(t *testing.T) {
	t.Setenv("UINTLAB_CACHE", t.TempDir())
	f := uint.Must(Bars(Chart{}, []string{"a\u0378"}, Series{Y: []float64{1}}))
	for _, name := range []string{"a.png", "a.pdf"} {
		path := filepath.Join(t.TempDir(), name)
		err := Save(f, path)
		if _, missing := os.Stat(path); err == nil || !strings.Contains(err.Error(), "U+0378") || missing == nil {
			t.Errorf("%s: error %v", name, err)
		}
	}
}
