package models

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"testing"

	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

// fitted returns a model that has seen f on a part of the square from -1 to 1 only, and its data.
func fitted(f func([]float64) []float64, loss train.Loss, rule uint.Rule) (*uint.Model, Data) {
	rng := system.Training.Rand(5)
	var data train.Examples
	for range 300 {
		x := []float64{system.Between(rng, -1, 0.2), system.Between(rng, -1, 1)}
		data.Add(x, f(x)...)
	}
	g := uint.Must(train.NewStack(rng, 2, 16, 8, len(data.Y[0])).Graph())
	g = uint.Must(train.Fit(context.Background(), g, data, train.Plan{Loss: loss, Steps: 1000, Batch: 32, Rate: 0.01, Rand: rng}))
	features := []uint.Feature{{Name: "a", Min: -1, Max: 1}, {Name: "b", Min: -1, Max: 1}}
	return uint.Must(uint.ModelOfGraph(g, uint.Description{Name: "theirs", Features: features, Rule: rule}, uint.Published, "")), Data(data)
}

func bowl(x []float64) []float64 { return []float64{math.Abs(x[0]-0.3) + x[1]/4} }

func band(x []float64) []float64 {
	if math.Abs(x[0]) < 0.4 {
		return []float64{0, 1}
	}
	return []float64{1, 0}
}

func TestRepairMendsAUsersModel(t *testing.T) {
	for name, c := range map[string]struct {
		f        func([]float64) []float64
		loss     train.Loss
		rule     uint.Rule
		property uint.Property
	}{
		"regression": {bowl, train.Squared, uint.WithinTolerance, uint.Formula("a >= 0.8", "y[0] >= 0.1")},
		"compound":   {bowl, train.Squared, uint.WithinTolerance, uint.All(uint.Formula("a >= 0.8", "y[0] >= 0.1"), uint.Formula("true", "y[0] <= 2"))},
		"monotone":   {bowl, train.Squared, uint.WithinTolerance, uint.Monotone{Raise: "a", Tolerance: 0.05, Within: uint.Between("a", 0.5, 1)}},
		"argmax":     {band, train.CrossEntropy, uint.Argmax, uint.Formula("a >= 0.7", "y[0] > y[1]")},
		"argmin":     {band, train.Negated(train.CrossEntropy), uint.Argmin, uint.Formula("a >= 0.7", "y[0] < y[1]")},
	} {
		m, data := fitted(c.f, c.loss, c.rule)
		r, path := uint.Must(Repair(m, c.property, data, c.f, Retraining{})), filepath.Join(t.TempDir(), "m.onnx")
		t.Log(name, r.Rounds)
		if r.Rounds[0].Verdict != uint.Violated || r.Result.Verdict != uint.Holds || r.Rounds[len(r.Rounds)-1].Loss > 0.1 {
			t.Errorf("%s:\n%v", name, r)
			continue
		}
		if r.Model.Origin == uint.Published || r.Model.Name != "theirs (repaired)" {
			t.Errorf("%s: the repaired model passes for %s, %s", name, r.Model.Name, r.Model.Origin)
		}
		if err := Save(r.Model, path); err != nil {
			t.Fatal(err)
		}
		saved := uint.Must(uint.Must(uint.Load(path)).Describe(m.Description()))
		if uint.Must(uint.Verify(saved, c.property)).Verdict != uint.Holds || uint.Must(uint.Verify(m, c.property)).Verdict != uint.Violated {
			t.Errorf("%s: the saved file breaks the property, or the given model was changed", name)
		}
	}
}

func TestRepairOwnsUpToWhatItCannotMend(t *testing.T) {
	m, data := fitted(bowl, train.Squared, uint.WithinTolerance)
	r := uint.Must(Repair(m, uint.Formula("true", "y[0] < -5"), data, nil, Retraining{Rounds: 2, Effort: 0.05}))
	if r.Result.Verdict != uint.Violated || len(r.Rounds) != 3 {
		t.Errorf("a property against the data:\n%v", r)
	}
	if r = uint.Must(Repair(m, uint.Formula("true", "y[0] < 50"), data, nil, Retraining{})); r.Model != m || len(r.Rounds) != 1 {
		t.Errorf("a property that held already:\n%v", r)
	}
}

func TestRepairExplainsMistakes(t *testing.T) {
	m, data := fitted(bowl, train.Squared, uint.WithinTolerance)
	p := uint.Formula("true", "y[0] < -5")
	for words, bad := range map[string]Data{
		"no examples":              {},
		"300 inputs and 1 outputs": {data.X, data.Y[:1]},
		"example 0 has 1 features": {data.Y, data.Y},
		"not a finite number":      {data.X[:1], [][]float64{{math.NaN()}}},
	} {
		_, err := Repair(m, p, bad, nil, Retraining{})
		wantError(t, err, words)
	}
	_, err := Repair(m, p, data, func([]float64) []float64 { return nil }, Retraining{})
	wantError(t, err, "labelling the counterexamples")
	_, err = Repair(m, p, data, nil, Retraining{Rounds: -1})
	wantError(t, err, "cannot be negative")
	_, err = Repair(m, nil, data, nil, Retraining{})
	wantError(t, err, "property is nil")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err = Repair(m, p, data, nil, Retraining{Context: ended}); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gave %v", err)
	}
}
