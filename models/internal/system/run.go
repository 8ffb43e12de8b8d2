package system

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/train"
)

// Run is one training.
type Run struct {
	Context context.Context
	Rand    *rand.Rand
	Hidden  []int
	Effort  float64 // scales the number of steps and of simulated episodes
	Traces  []string
	Report  func(done, loss float64)
}

// Scaled returns the run's share of a count, which is at least 1.
func (r *Run) Scaled(n int) int { return int(math.Ceil(r.Effort * float64(n))) }

// Stack draws the run's hidden layers between the given inputs and outputs.
func (r *Run) Stack(inputs, outputs int) train.Stack {
	return train.NewStack(r.Rand, slices.Concat([]int{inputs}, r.Hidden, []int{outputs})...)
}

// Part returns a run that reports its work as the stretch from one share of r's to another.
func (r *Run) Part(from, to float64) *Run {
	part := *r
	part.Report = func(done, loss float64) { r.Report(from+done*(to-from), loss) }
	return &part
}

// Fit carries out a plan with the run's seed, effort and reporting.
func (r *Run) Fit(g *graph.Graph, data train.Examples, plan train.Plan) (*graph.Graph, error) {
	plan.Steps, plan.Rand, plan.Report = r.Scaled(plan.Steps), r.Rand, r.Report
	return train.Fit(r.Context, g, data, plan)
}

// Episode runs a simulator once and adds the states that it met, with a
// teacher's answers, to data. The teacher acts too if there is no learner.
type Episode func(rng *rand.Rand, learner Network, data *train.Examples)

// Imitate teaches g by dataset aggregation (Ross, Gordon and Bagnell, 2011).
// The teacher acts in the first round only, so later rounds label the states
// that the learner's own mistakes lead to.
func (r *Run) Imitate(g *graph.Graph, episode Episode, episodes int, plan train.Plan) (*graph.Graph, error) {
	const rounds = 4
	var data train.Examples
	var learner Network
	for round := range rounds {
		for n := r.Scaled(episodes); (n > 0 || len(data.X) == 0) && r.Context.Err() == nil; n-- {
			episode(r.Rand, learner, &data)
		}
		var err error
		if g, err = r.Part(float64(round)/rounds, float64(round+1)/rounds).Fit(g, data, plan); err != nil {
			return nil, err
		}
		learner = train.Predictor(g)
	}
	return g, nil
}

// ImitateDense is Imitate for a plain ReLU network, which learns on scaled inputs and ends up reading unscaled ones.
func (r *Run) ImitateDense(scales []train.Scale, outputs int, episode Episode, episodes int, plan train.Plan) (*graph.Graph, error) {
	g, err := r.Stack(len(scales), outputs).Graph(scales...)
	if err == nil {
		g, err = r.Imitate(g, episode, episodes, plan)
	}
	if err != nil {
		return nil, err
	}
	s := train.StackOf(g)
	s[0].Absorb(scales)
	return s.Graph()
}

// Demonstrate returns the states of some episodes in which the teacher acts.
func Demonstrate(episode Episode, episodes int) (data train.Examples) {
	for n := range episodes {
		episode(Shown.Rand(n), nil, &data)
	}
	return data
}
