package models

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

func eachSystem(t *testing.T, test func(t *testing.T, s shipped)) {
	t.Helper()
	for _, s := range systems() {
		t.Run(s.name, func(t *testing.T) { test(t, s) })
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}

func TestShippedModelsSayWhoseTheyAre(t *testing.T) {
	total := 0
	eachSystem(t, func(t *testing.T, s shipped) {
		m, file := uint.Must(Load(s.name)), uint.Must(weights.ReadFile("weights/"+s.name+".onnx"))
		if m.Origin != uint.Shipped || !bytes.Contains(file, []byte("not the network of any paper's authors")) {
			t.Errorf("the model or its file could pass for the authors': its origin is %v", m.Origin)
		}
		total += len(file)
	})
	if total > 2e6 {
		t.Errorf("the weights take %d bytes, which every notebook cell has to link", total)
	}
}

func TestSamplesAndExamplesLieInTheRanges(t *testing.T) {
	eachSystem(t, func(t *testing.T, s shipped) {
		m, data := uint.Must(Load(s.name)), uint.Must(Examples(s.name))
		if len(m.Samples) < 16 || len(data.X) < 200 || len(data.X) != len(data.Y) || len(data.Y[0]) != len(m.Outputs) {
			t.Fatalf("%d samples, and %d examples with %d answers", len(m.Samples), len(data.X), len(data.Y))
		}
		for _, x := range slices.Concat(m.Samples, data.X) {
			for k, f := range m.Features {
				if !(f.Min <= x[k] && x[k] <= f.Max) || len(f.Values) > 0 && !slices.Contains(f.Values, x[k]) {
					t.Fatalf("%v is no value of %+v", x[k], f)
				}
			}
		}
	})
}

func TestFeaturesAreNamedAsInUINT(t *testing.T) {
	got := map[string][]uint.Feature{"aurora": uint.Must(Aurora()).Features, "pensieve": uint.Must(Pensieve()).Features}
	for _, row := range testenv.Rows(t, testenv.Reference("uint", "features.csv")) {
		f := got[row["system"]][0]
		if got[row["system"]] = got[row["system"]][1:]; f.Name != row["name"] || f.Group != row["group"] {
			t.Errorf("feature %s of %s is %s in group %s", row["index"], row["system"], f.Name, f.Group)
		}
	}
}

func TestAuroraHasUINTsFourSizes(t *testing.T) {
	for name, hidden := range map[string][2]int{"aurora": {32, 16}, "aurora1": {32, 32}, "aurora2": {48, 16}, "aurora3": {48, 32}} {
		if s := train.StackOf(uint.GraphOf(uint.Must(Load(name)))); len(s) != 3 || [2]int{len(s[0].Bias), len(s[1].Bias)} != hidden {
			t.Errorf("%s does not have the hidden layers %v", name, hidden)
		}
	}
}

func TestShippedModelsDoTheirTasks(t *testing.T) {
	// Of the main score: the worst that it may be, and whether it must beat the classical method.
	wants := map[string]struct {
		limit float64
		wins  bool
	}{
		"aurora": {2.2, true}, "aurora1": {2.2, true}, "aurora2": {2.2, true}, "aurora3": {2.2, true}, "pensieve": {1.8, true},
		"index": {200, false}, "rmi": {200, false}, "bloom": {13, true}, "cardinality": {3.5, true}, "scheduler": {30, true},
	}
	eachSystem(t, func(t *testing.T, s shipped) {
		card := uint.Must(Measure(uint.Must(Load(s.name))))
		score, want := card.Scores[0], wants[s.name]
		better := func(a, b float64) bool { return a > b && score.HigherIsBetter || a < b && !score.HigherIsBetter }
		clearly := math.Abs(score.Learned-score.Trivial) > math.Abs(score.Trivial)/3
		if !better(score.Learned, want.limit) || !better(score.Learned, score.Trivial) || !clearly || want.wins && !better(score.Learned, score.Baseline) {
			t.Errorf("want %+v, got\n%v", want, card)
		}
	})
}

func TestACardDoesNotRoundAShareUpToAll(t *testing.T) {
	card := Card{Scores: []Score{{"link used, %", true, 99.996, 100, 12.345}}}
	if text := strings.Join(strings.Fields(card.String()), " "); !strings.Contains(text, "99.996 100 12.3") {
		t.Error(text)
	}
}

func TestACardOwnsUpToItsLosses(t *testing.T) {
	card := Card{Baseline: "FIFO", Scores: []Score{{"time", false, 2, 1, 3}, {"work", true, 2, 1, 0}, {"use", true, 1, 2, 0}, {"tie", true, 1, 1, 0}}}
	if !strings.HasSuffix(card.String(), "FIFO wins on: time; use") {
		t.Error(card.String())
	}
}

func TestAShortTrainingLowersTheLoss(t *testing.T) {
	eachSystem(t, func(t *testing.T, s shipped) {
		var losses []float64
		uint.Must(s.Train(&system.Run{
			Context: t.Context(), Rand: system.Training.Rand(1), Hidden: s.Hidden, Effort: 0.04,
			Report: func(_, loss float64) { losses = append(losses, loss) },
		}))
		// The first 20 reports share their data; later rounds add harder states.
		if last := (losses[17] + losses[18] + losses[19]) / 3; !(last < 0.9*losses[0]) {
			t.Errorf("the loss went from %v to %v", losses[0], last)
		}
	})
}

func TestTrainingIsSeededAndTakesLayerSizes(t *testing.T) {
	var log strings.Builder
	settings := Training{Seed: 7, Hidden: []int{5, 4, 3}, Effort: 0.02, Log: &log}
	first := uint.Must(Train("aurora", settings))
	if got := train.Count(uint.GraphOf(first)); got != 31*5+6*4+5*3+4 {
		t.Errorf("30-5-4-3-1 has %d parameters", got)
	}
	if strings.Count(log.String(), "\n") != 10 || !strings.Contains(log.String(), "100%") {
		t.Errorf("the log is\n%s", log.String())
	}
	if again := uint.Must(Train("aurora", settings)); again.SHA256 != first.SHA256 {
		t.Error("the same seed gave another network")
	}
	settings.Seed++
	if other := uint.Must(Train("aurora", settings)); reflect.DeepEqual(uint.GraphOf(other), uint.GraphOf(first)) {
		t.Error("another seed gave the same network")
	}
}

func TestTheLeastEffortAndSizeStillGiveAModel(t *testing.T) {
	eachSystem(t, func(t *testing.T, s shipped) {
		m, path := uint.Must(Train(s.name, Training{Hidden: []int{1}, Effort: 1e-9})), filepath.Join(t.TempDir(), "m.onnx")
		if y := replay.Eval(uint.GraphOf(m), m.Sample(0)); math.IsNaN(y[0]) {
			t.Errorf("the output is %v", y)
		}
		if err := Save(m, path); err != nil || checksum(uint.Must(os.ReadFile(path))) != m.SHA256 {
			t.Errorf("the saved file is not the one that the model's checksum names; error %v", err)
		}
	})
}

func TestMistakesAreExplained(t *testing.T) {
	for words, settings := range map[string]Training{
		"hidden layers are [8 0]": {Hidden: []int{8, 0}},
		"effort is NaN":           {Effort: math.NaN()},
		"effort is -1":            {Effort: -1},
		"only pensieve":           {Traces: []string{"link.txt"}},
	} {
		_, err := Train("bloom", settings)
		wantError(t, err, words)
	}
	_, err := Train("uint/aurora0", Training{})
	wantError(t, err, "no shipped model")
	_, err = Measure(nil)
	wantError(t, err, "empty")
	_, err = Measure(uint.Must(uint.Must(Bloom()).Describe(uint.Description{})))
	wantError(t, err, "not those of a shipped model")
	_, err = Stream(uint.Must(Bloom()), "link.txt")
	wantError(t, err, "features of pensieve")

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	eachSystem(t, func(t *testing.T, s shipped) {
		if _, err := Train(s.name, Training{Context: ended}); !errors.Is(err, context.Canceled) {
			t.Errorf("an ended context gave %v", err)
		}
	})
}

func writeTrace(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "link.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPensieveFollowsAUsersTrace(t *testing.T) {
	m := uint.Must(Pensieve())
	slow := writeTrace(t, "seconds,mbps\n0,0.5\n10,0.5 # steady\n")
	for path, want := range map[string]uint.Interval{slow: {Min: 300, Max: 500}, writeTrace(t, "0 50\n1 0\n2 40\n"): {Min: 3900, Max: 4300}} {
		p := uint.Must(Stream(m, path))
		if kbps := p.Scores[1].Learned; len(p.Chunks) != 47 || kbps < want.Min || kbps > want.Max {
			t.Errorf("%d chunks at %v kbps, want %v", len(p.Chunks), kbps, want)
		}
	}
	generated := uint.Must(Train("pensieve", Training{Effort: 0.005}))
	if own := uint.Must(Train("pensieve", Training{Effort: 0.005, Traces: []string{slow}})); own.SHA256 == generated.SHA256 {
		t.Error("training ignored the trace")
	}
}

func TestBadTracesAreExplained(t *testing.T) {
	for text, words := range map[string]string{
		"":               "link.txt: the file is empty",
		"0 1\n":          "at least two lines",
		"0 1\n1 fast\n":  "link.txt:2: expected two numbers",
		"0 1\n1 NaN\n":   "link.txt:2: expected two numbers",
		"0 1\n1 2 3\n":   "link.txt:2: expected two numbers",
		"0 1\n\n0 2\n":   "link.txt:3: the time must be later",
		"0 1\n1 -2\n":    "link.txt:2: the throughput is negative",
		"0 0\n1 1e-12\n": "next to no data",
	} {
		_, err := Stream(uint.Must(Pensieve()), writeTrace(t, text))
		wantError(t, err, words)
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, s := range systems() {
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				uint.Must(Load(s.name))
			}
		})
	}
}
