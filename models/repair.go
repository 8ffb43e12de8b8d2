package models

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

const (
	defaultRounds = 20
	// mostPerRound keeps one long run of failing entries from drowning the others of earlier rounds.
	mostPerRound = 200
	// worstTime is how long the search for the worst counterexample may take.
	worstTime = 2 * time.Second
)

// Retraining holds the settings of [Repair]. Its zero value works.
type Retraining struct {
	Rounds  int // the most times to train; zero means 20
	Seed    int
	Effort  float64         // a multiple of the usual steps in a round, up to 20; zero means 1
	Context context.Context // ends the work; in a notebook the default is the cell's interrupt
}

// Repaired is the answer of [Repair].
type Repaired struct {
	Model  *uint.Model  // the last one trained, or the one given if it needed no training
	Result *uint.Result // of verifying the property on Model; look at its Verdict
	Rounds []Round      // the first is about the model as it was given
	Added  Data         // the counterexamples that were trained on, with their labels
}

// Round is the state of a repair after some rounds of training.
type Round struct {
	Verdict         uint.Verdict
	Counterexamples int
	Loss            float64 // mean squared error on the given data, or cross-entropy for a classifier
}

// Repair verifies a property, adds its counterexamples to the data, and trains on,
// until the property holds or the rounds run out. Only the weights and biases of
// dense layers change, and m itself stays as it is. If m was read from ONNX, the repaired
// model is that file with other values in its initialisers, and [Save] writes it.
//
// The function label gives the right output for a counterexample, as in [Data]. If
// it is nil, a counterexample takes the output of the nearest input in the data.
// A repair can succeed only if the labels themselves meet the property.
func Repair(m *uint.Model, p uint.Property, data Data, label func(x []float64) []float64, t Retraining) (*Repaired, error) {
	if err := check(m); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkEffort(t.Effort), train.CheckNoTrees(uint.GraphOf(m)), checkScores(m), data.check(m)); err != nil {
		return nil, fmt.Errorf("repairing %s: %w", m.Name, err)
	}
	if t.Rounds < 0 {
		return nil, fmt.Errorf("repairing %s: the rounds are %d, and cannot be negative", m.Name, t.Rounds)
	}
	if label == nil {
		label = data.nearest()
	}
	t.Rounds, t.Effort, t.Context = cmp.Or(t.Rounds, defaultRounds), cmp.Or(t.Effort, 1), cmp.Or(t.Context, progress.Context())
	work := repair{Repaired{Model: m}, t, p, train.Examples(data), label, lossOf(m)}
	if err := work.loop(); err != nil {
		return nil, fmt.Errorf("repairing %s: %w", m.Name, err)
	}
	return &work.Repaired, nil
}

type repair struct {
	Repaired
	settings Retraining
	property uint.Property
	data     train.Examples
	label    func([]float64) []float64
	loss     train.Loss
}

func (r *repair) loop() error {
	meter := progress.StartMeter("repairing "+r.Model.Name, nil)
	defer meter.Done()
	run := system.Run{Context: r.settings.Context, Rand: system.Training.Rand(r.settings.Seed), Effort: r.settings.Effort}
	for round := 0; ; round++ {
		found, err := r.verify()
		if err != nil || len(found) == 0 || round == r.settings.Rounds {
			return err
		}
		meter.Set(-1, fmt.Sprintf("round %d: %d counterexamples", round+1, len(found)))
		for _, x := range system.Spread(found, min(len(found), mostPerRound)) {
			r.Added.X, r.Added.Y = append(r.Added.X, x), append(r.Added.Y, slices.Clone(r.label(slices.Clone(x))))
		}
		if err := r.Added.check(r.Model); err != nil {
			return fmt.Errorf("labelling the counterexamples: %w", err)
		}
		if err := r.retrain(&run); err != nil {
			return err
		}
	}
}

// verify records a round, and returns its counterexamples.
func (r *repair) verify() (found [][]float64, err error) {
	// One thread makes the witnesses, and so the whole repair, repeatable.
	options := []uint.Option{uint.Context(r.settings.Context), uint.Threads(1)}
	if r.Result, err = uint.Verify(r.Model, r.property, options...); err != nil {
		return nil, err
	}
	found = counterexamples(r.Result.Outcome)
	r.Rounds = append(r.Rounds, Round{r.Result.Verdict, len(found), r.loss.Mean(uint.GraphOf(r.Model), r.data)})
	if len(found) > 0 && r.Result.Table == nil {
		// The first witness may barely break the property, and the worst one teaches more.
		worst, err := uint.Verify(r.Model, r.property, append(options, uint.ExactMargin(), uint.Precision(1e-3), uint.TimeLimit(worstTime))...)
		if err != nil {
			return nil, err
		}
		found = append(found, counterexamples(worst.Outcome)...)
	}
	return found, r.settings.Context.Err()
}

func counterexamples(o uint.Outcome) (inputs [][]float64) {
	switch {
	case o.Verdict != uint.Violated:
	case len(o.Parts) > 0:
		for _, part := range o.Parts {
			inputs = append(inputs, counterexamples(part)...)
		}
	case o.Table != nil:
		inputs = slice.Map(o.Table.Failures, func(f uint.Failure) []float64 { return f.Input })
	default:
		for _, point := range []*uint.Point{o.Witness, o.Reference} { // either of two runs may be the wrong one
			if point != nil {
				inputs = append(inputs, point.Input)
			}
		}
	}
	return inputs
}

func (r *repair) retrain(run *system.Run) (err error) {
	plan := train.Plan{Loss: r.loss, Steps: 2000, Batch: 128, Rate: 4e-4, Relative: true, Stressed: train.Examples(r.Added)}
	d, origin := r.Model.Description(), r.Model.Origin
	d.Name = strings.TrimSuffix(d.Name, " (repaired)") + " (repaired)"
	if origin != uint.Shipped {
		origin = uint.UserFile // it is no longer the authors', nor untrained
	}
	if hasOwnFile(r.Model) {
		r.Model, err = fitOwnFile(run, r.Model, r.data, plan, d, origin)
		return err
	}
	g, err := run.Fit(uint.GraphOf(r.Model), r.data, plan)
	if err == nil {
		r.Model, err = trained(g, d, origin)
	}
	return err
}

// String lists the rounds and the last verdict.
func (r *Repaired) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *Repaired) Summary() card.Card {
	const mostRounds = 40
	c := card.Card{
		Headline: "Repair of the property that " + r.Result.Statement,
		Source:   fmt.Sprintf("%s, %s", r.Model.Name, r.Model.Origin),
		Closing:  []string{r.Result.String()},
	}
	c.AddDetail("verdict", r.Result.Verdict.String())
	c.Add("examples added", fmt.Sprint(len(r.Added.X)))
	c.Table = card.NewTable("round", "verdict", "counterexamples", "loss")
	c.Table.Shown = mostRounds
	for n, round := range r.Rounds {
		c.Table.Add(n, round.Verdict, round.Counterexamples, round.Loss)
	}
	return c
}
