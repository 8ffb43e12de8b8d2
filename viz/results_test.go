package viz

import (
	"encoding/base64"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

const hostile = `<script>&"$x$`

// toy computes rate = relu(2 load + delay - 1), and ignores its third feature.
func toy() (*uint.Model, []float64) {
	b := graph.NewBuilder(3)
	g := uint.Must(b.Finish(b.Apply(graph.Func{}, b.Dense(b.Input(), []float64{2, 1, 0}, []float64{-1}))))
	m := uint.Must(uint.ModelOfGraph(g, uint.Description{
		Name:      "toy" + hostile,
		Features:  []uint.Feature{{Name: "load", Max: 1}, {Name: "delay", Unit: "ms" + hostile, Max: 1}, {Name: "idle", Max: 1}},
		Outputs:   []uint.Output{{Name: "rate", Unit: "Mbit/s"}},
		Tolerance: 0.25,
		Samples:   [][]float64{{0.5, 0.5, 0.5}, {0, 0, 0}},
	}, uint.Shipped, ""))
	return m, m.Sample(0)
}

var picture = regexp.MustCompile(`src="data:image/svg\+xml;base64,([^"]*)"`)

// wellFormed reads markup as XML, and returns its text.
func wellFormed(t *testing.T, markup string) string {
	t.Helper()
	if strings.Contains(markup, "<script") || regexp.MustCompile(`d="[^"]*(NaN|Inf)`).MatchString(markup) {
		t.Errorf("a script or a coordinate that is no number is in %.2000s", markup)
	}
	decoder := xml.NewDecoder(strings.NewReader(regexp.MustCompile(`(<img[^>]*)>`).ReplaceAllString(markup, "$1/>")))
	decoder.Entity = xml.HTMLEntity
	var text strings.Builder
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		} else if err != nil {
			t.Fatalf("%v in %.2000s", err, markup)
		}
		if data, ok := token.(xml.CharData); ok {
			text.Write(data)
		}
	}
}

// A specimen is a result, with words that its card and its plot must have.
type specimen struct {
	value         any
	card, plotted []string
}

func specimens() map[string]specimen {
	m, x := toy()
	return map[string]specimen{
		"holds":          {uint.Must(uint.Verify(m, uint.Perturbation(x, 0.1, "load"))), []string{"holds", "margin the worst input has 0.04999"}, []string{"load", "covered"}},
		"violated":       {uint.Must(uint.Verify(m, uint.Formula("load > 0.9", "rate < 1.9"))), []string{"violated", "counterexample", "delay"}, []string{"delay (ms" + hostile + ")"}},
		"vacuous":        {uint.Must(uint.Verify(m, uint.Formula("load > 0.9 && load < 0.1", "rate < 0"))), []string{"vacuous", "says nothing"}, nil},
		"unknown":        {uint.Result{Run: uint.Run{Model: m.Info}, Outcome: uint.Outcome{Reason: uint.TimedOut, Margin: uint.Bracket{Lower: math.Inf(-1), Upper: 2}}}, []string{"unknown", "time limit", "at most 2"}, nil},
		"probability":    {uint.Must(uint.Probability(m, uint.Formula("idle > 0.25", "rate < 0.5"), uint.Threshold(0.25))), []string{"holds", "at least 0.25", "a slice"}, []string{"safe", "unsafe"}},
		"no chance":      {uint.Must(uint.Probability(m, uint.Formula("rate > 5", "rate < 1"))), []string{"vacuous", "no chance"}, nil},
		"units":          {uint.Must(uint.CountUnits(m, uint.Formula("true", "rate < 0.6"), 4, uint.Features("delay"))), []string{"0% to 100%", "2 other features"}, []string{"mixed"}},
		"rates":          {uint.Must(uint.FilterRates(m, uint.Where("rate > 0.25"), m.Samples, nil)), []string{"false negatives 50%"}, nil},
		"entries":        {uint.Must(uint.Verify(m, uint.ErrorBound(m.Samples, [][]float64{{0.5}, {1}}, 0.25))), []string{"violated", "1 of 2", "0.75"}, []string{"fails"}},
		"compound":       {uint.Must(uint.Verify(m, uint.All(uint.Missing(x, "idle"), uint.Missing(x, "load")))), []string{"violated", "holds"}, []string{"load"}},
		"worst error":    {uint.WorstErrorResult{Run: uint.Run{Model: m.Info}, Errors: []uint.Bracket{{Lower: 1, Upper: 2}, {Upper: math.Inf(1)}}}, []string{"2 keys"}, []string{"not ruled out"}},
		"radius":         {uint.Must(uint.Radius(m, x, uint.Features("load"))), []string{"0.125"}, []string{"load", "attack"}},
		"no radius":      {uint.Must(uint.Radius(m, x, uint.Features("idle"), uint.Unlimited())), []string{"none up to 64"}, []string{"none up to 64"}},
		"importance":     {uint.Must(uint.Importance(m, x)), []string{"0.125", "none at all"}, []string{"all together", "0.0833"}},
		"sensitivity":    {uint.Must(uint.Sensitivity(m, x, 0.1)), []string{"-0.2"}, []string{"change of rate (Mbit/s)", "≈-0.3 to ≈0.3"}},
		"range":          {uint.Must(uint.OutputRange(m, uint.Where("load >= 0.75"))), []string{"0.5"}, []string{"≈0.5 to ≈2"}},
		"anchor":         {uint.Must(uint.Anchor(m, x)), []string{"2 of 3 features"}, []string{"pinned value"}},
		"anchor ranges":  {uint.Must(uint.AnchorRanges(m, x)), []string{"1 of 2 samples"}, []string{"keeps the decision"}},
		"counterfactual": {uint.Must(uint.Counterfactual(m, x, uint.Decides(1.25))), []string{"change 1 feature", "0.25"}, []string{"load"}},
		"none":           {uint.Must(uint.Counterfactual(m, x, uint.Decides(9))), []string{"No counterfactual"}, nil},
		"boundary":       {uint.Must(uint.Boundary(m, x, "load", "delay")), []string{"≈25% of the window"}, []string{"load", "given input"}},
		"sweep":          {uint.Must(uint.SweepEpsilon(m, x, []float64{0.1, 0.2})), []string{"holds 5 of 6", "violated 1 of 6"}, []string{"idle", "0.2"}},
		"list":           {uint.Must(uint.VerifyAll(m, []uint.Property{uint.Missing(x, "idle")})), []string{"holds 1 of 1"}, []string{"holds"}},
		"model":          {m, []string{"tolerance 0.25", "rate (Mbit/s)"}, []string{"sample 0"}},
	}
}

func TestEveryResultShowsAndSaves(t *testing.T) {
	for name, c := range specimens() {
		t.Run(name, func(t *testing.T) {
			html, text, ok := Render(c.value)
			if !ok || len(html) > 30<<10 {
				t.Fatalf("known: %v, %d bytes", ok, len(html))
			}
			wantParts(t, strings.ReplaceAll(wellFormed(t, html), ":", ""), append(c.card, "toy"+hostile+", trained by UINT Lab")...)
			wantParts(t, strings.ReplaceAll(text, ":", ""), c.card...)
			if found := picture.FindStringSubmatch(html); found != nil {
				wellFormed(t, string(uint.Must(base64.StdEncoding.DecodeString(found[1]))))
			}
			if _, err := PlotOf(c.value); c.plotted == nil {
				if err == nil {
					t.Error("there is a plot of nothing")
				}
				return
			}
			wantParts(t, wellFormed(t, saved(t, c.value, ".svg")), append(c.plotted, "UINT Lab")...)
			wantParts(t, saved(t, c.value, ".tex"), "trained by UINT Lab")
		})
	}
}

func TestLongHistoryIsDrawnWhole(t *testing.T) {
	m := uint.Must(models.Aurora())
	r := uint.Must(uint.Verify(m, uint.Perturbation(m.Sample(0), 0.5, "send_ratio", "latency_ratio"), uint.NoMargin()))
	text := wellFormed(t, saved(t, r, ".svg"))
	if wantParts(t, text, "step of the history", "-9", "send_ratio", "latency_ratio", "given input"); strings.Contains(text, "latency_inflation") {
		t.Error("a group that did not move is drawn")
	}
	if rows := len(uint.Must(TableOf(r)).Rows); rows != len(m.Features) {
		t.Errorf("the table has %d rows", rows)
	}
}

func TestAStretchedTrackMarksItsRange(t *testing.T) {
	m, _ := toy()
	attack := func(load float64) string {
		r := uint.RadiusResult{Run: uint.Run{Model: m.Info}, Reference: uint.Point{Input: m.Sample(0)}}
		r.Witness = &uint.Point{Input: []float64{load, 0.5, 0.5}}
		return wellFormed(t, saved(t, r, ".svg"))
	}
	wantParts(t, attack(2.5), "2.5 (past 1)", "outside", "on and past its range")
	wantParts(t, attack(-1), "-1 (past 0)")
	if text := attack(1); strings.Contains(text, "past") || strings.Contains(text, "outside") {
		t.Errorf("a value in its range is drawn with %q", text)
	}
}

func TestPictureFormats(t *testing.T) {
	m, x := toy()
	f := uint.Must(PlotOf(uint.Must(uint.Boundary(m, x, "load", "delay"))))
	img, err := png.Decode(strings.NewReader(saved(t, f, ".PNG")))
	if err != nil || img.Bounds().Dx() != 3*int(f.Width) {
		t.Fatalf("error %v", err)
	}
	counts := map[uint32]int{}
	for i := range img.Bounds().Dx() * img.Bounds().Dy() {
		r, g, b, _ := img.At(i%img.Bounds().Dx(), i/img.Bounds().Dx()).RGBA()
		counts[r>>8<<16|g>>8<<8|b>>8]++
	}
	same, below, above := float64(counts[0x77aadd]), float64(counts[0xee8866]), float64(counts[0xeedd88])
	if share := same / (same + below + above); math.Abs(share-0.25) > 0.02 {
		t.Errorf("%v of the painted area keeps the decision, want 0.25", share)
	}
	wantParts(t, saved(t, f, ".pdf"), "%PDF-", "%%EOF")
}

func TestCharts(t *testing.T) {
	chart := Chart{Title: "cactus", X: "cases", Y: "time (s)", LogY: true}
	wantParts(t, wellFormed(t, saved(t, uint.Must(Lines(chart, Series{Name: hostile, Y: []float64{0.01, math.NaN(), 5, 100}})), ".svg")), "cactus", "time (s)", hostile, "0.01", "100")
	wantParts(t, wellFormed(t, saved(t, uint.Must(Bars(Chart{LogX: true}, []string{"a", "b"}, Series{Y: []float64{2.5, math.NaN()}})), ".svg")), "2.5", "–")
	wellFormed(t, saved(t, uint.Must(Scatter(Chart{}, Series{Y: []float64{0}})), ".svg"))
	failure := func(_ *Figure, err error) error { return err }
	for cause, err := range map[string]error{
		"logarithmic axis":   failure(Lines(chart, Series{Y: []float64{1, 0}})),
		"1 values of X":      failure(Scatter(chart, Series{X: []float64{1}})),
		"too far out":        failure(Lines(chart, Series{Y: []float64{5e-324, 1e308}})),
		"no finite values":   failure(Lines(chart)),
		"values for 2 names": failure(Bars(Chart{}, []string{"a", "b"}, Series{Y: []float64{1}})),
	} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("error %v, want %q", err, cause)
		}
	}
}

func TestBusyPictureStaysSmall(t *testing.T) {
	var s Series
	for i := range 20000 {
		s.Y = append(s.Y, math.Sin(float64(i)/500))
	}
	html, _, _ := Render(uint.Must(Scatter(Chart{Title: "延迟"}, s)))
	if len(html) > 150<<10 {
		t.Errorf("%d bytes", len(html))
	}
	wantParts(t, string(uint.Must(base64.StdEncoding.DecodeString(picture.FindStringSubmatch(html)[1]))), "data:image/png", ">延迟</text>")
}

func TestGonumPlot(t *testing.T) {
	p := plot.New()
	p.Title.Text = "mine"
	p.Add(uint.Must(plotter.NewScatter(plotter.XYs{{X: -1, Y: 1}, {X: 2, Y: 3}})))
	if html, text, ok := Render(p); !ok || !picture.MatchString(html) || text != "[plot: mine]" {
		t.Errorf("known: %v, text %q", ok, text)
	}
	p.X.Scale = plot.LogScale{} // gonum panics on -1
	if err := Show(p); err == nil || !strings.Contains(err.Error(), "cannot be shown") {
		t.Errorf("error %v", err)
	}
	if _, _, ok := Render(42); ok {
		t.Error("a number is taken for one of ours")
	}
}
