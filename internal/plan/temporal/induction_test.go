package temporal

import (
	"flag"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/native"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

var seeds = flag.Int("seeds", 100, "random loops to compare with their runs")

// randomClaim is about a loop whose state is a history of two choices, and a computed value.
// It says that the output stays under a level, or above a higher one.
func randomClaim(s random.Source) *Claim {
	l := &Loop{
		Net: s.Graph(random.Piecewise, 3, 1), Update: s.Graph(random.Continuous, 5, 1), Source: []int{1, 3, 4},
		Choices: query.Box{Lo: []float64{-0.5}, Hi: []float64{0.5}}, Legal: make([][]float64, 1),
	}
	var start query.Box
	start.Lo, start.Hi = s.Box(3)
	level := l.decide(start.Lo)[3] + 2*s.Float64()
	under, above := query.Case{{Linear: query.Scaled(3, 1, -level)}}, query.Case{{Linear: query.Scaled(3, -1, level+1)}}
	between := slices.Concat(slices.Concat(query.Outside(under), query.Outside(above))...)
	return &Claim{Loop: l, From: anywhereIn(start, 1), Good: []query.Case{under, above}, Bad: []query.Case{between}}
}

func randomRun(s random.Source, c *Claim) (run [][]float64) {
	step := c.decide(s.Point(c.From.Regions[0].Lo, c.From.Regions[0].Hi))
	for range 12 {
		run, step = append(run, step), c.decide(c.next(step, s.Point(c.Choices.Lo, c.Choices.Hi)))
	}
	return run
}

// Always would find most bad runs before it came to the induction, so that is asked by itself here.
func TestNoRunLeavesTheInvariantOrBreaksAnInduction(t *testing.T) {
	boxes, proofs, broken := 0, 0, 0
	for seed := range *seeds {
		s, depth := random.New(seed), 1+seed%2
		p := induction{Claim: randomClaim(s)}
		ctx, cancel := resource.LimitWork(t.Context(), 20*resource.Moment)
		proved := p.proves(ctx, native.Engine{Threads: 1}, depth, 0)
		if cancel(); p.box == nil {
			continue
		} else if boxes++; proved {
			proofs++
		}
		for range 20 {
			run := randomRun(s, p.Claim)
			meets := p.Meets(run)
			for k, step := range run {
				if !p.box.Contains(step[:3]) {
					t.Fatalf("seed %d: %v is outside the invariant %v", seed, step, p.box)
				}
				if k >= depth && !meets[k] && !slices.Contains(meets[k-depth:k], false) {
					if broken++; proved {
						t.Fatalf("seed %d: %d good steps are followed by %v", seed, depth, step)
					}
				}
			}
		}
	}
	if boxes < *seeds/4 || proofs < *seeds/10 || broken < *seeds/10 {
		t.Errorf("only %d loops had an invariant, and %d a proof; %d steps broke one", boxes, proofs, broken)
	}
}

func TestAChainIsItsLoopStepByStep(t *testing.T) {
	const steps = 4
	for seed := range *seeds {
		s := random.New(seed)
		c := randomClaim(s)
		q, err := c.Waiting(t.Context(), steps)
		if err != nil {
			t.Fatal(err)
		}
		// The conditions are swapped too, since only several cases are folded into one.
		swapped, err := (&Claim{Loop: c.Loop, From: c.From, Bad: c.Good}).Waiting(t.Context(), steps)
		if err != nil {
			t.Fatal(err)
		}
		run := randomRun(s, c)[:steps]
		x := slices.Clone(run[0][:3])
		for _, step := range run[1:] {
			x = append(x, step[1])
		}
		bad, good := q.confirm(t.Context(), x), swapped.confirm(t.Context(), x)
		if meets := c.Meets(run); (bad != nil) == slices.Contains(meets, true) || (good != nil) == slices.Contains(meets, false) {
			t.Fatalf("seed %d: the steps are good as in %v, but the chains have the witnesses %v and %v", seed, meets, bad, good)
		}
		near := func(a, b float64) bool { return max(a-b, b-a) <= 1e-9*max(1, a, -a) }
		if good != nil && !slices.EqualFunc(slices.Concat(swapped.Run(good)...), slices.Concat(run...), near) {
			t.Fatalf("seed %d: the chain runs %v, and the loop %v", seed, swapped.Run(good), run)
		}
	}
}
