package datasets

import (
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/uint"
)

// A published Aurora state is ten steps, oldest first, of the latency gradient,
// then of the latency ratio, then of the send ratio.
const (
	auroraSteps    = 10
	auroraInputs   = 3 * auroraSteps
	newestGradient = auroraSteps - 1
	newestLatency  = 2*auroraSteps - 1
	chainLength    = 5
)

// A link gives, for each of the three features, where it starts, how much it
// varies among states, and how wide a box is.
type link struct{ from, spread, width [3]float64 }

var (
	goodLink      = link{[3]float64{0, 1, 1}, [3]float64{0.005, 0.005, 0}, [3]float64{0.005, 0.005, 0}}
	badLink       = link{[3]float64{0.5, 5, 2}, [3]float64{0.5, 5, 1}, [3]float64{0.1, 1, 1}}
	lossyLink     = link{[3]float64{0, 1, 2}, [3]float64{0.01, 0.01, 1}, [3]float64{0, 0, 1}}
	recoveredLink = link{from: [3]float64{0, 1, 1}, spread: [3]float64{0.001, 0.001, 0}}
)

// after returns the state that follows x by one step on the link.
func (l link) after(x []float64, chance *twister) []float64 {
	next := append(slices.Clone(x[1:]), 0)
	for f := range 3 {
		v := l.from[f]
		if l.spread[f] > 0 {
			v = chance.uniform(v, l.spread[f])
		}
		next[f*auroraSteps+auroraSteps-1] = v
	}
	return next
}

func (l link) state(chance *twister) []float64 {
	x := make([]float64, auroraInputs)
	for range auroraSteps {
		x = l.after(x, chance)
	}
	return x
}

func goodThenWorse(chance *twister) []float64 {
	x := goodLink.state(chance)
	x = append(x, x...)
	x[auroraInputs+newestGradient] += 0.1
	x[auroraInputs+newestLatency] += 0.1
	return x
}

func badThenRecovering(chance *twister) []float64 {
	x := badLink.state(chance)
	for range chainLength - 1 {
		x = append(x, recoveredLink.after(x[len(x)-auroraInputs:], chance)...)
	}
	return append(x, 1)
}

type auroraSpec struct {
	name, statement, form string
	words                 int // random words in one row of the pool
	row                   func(*twister) []float64
	width                 [3]float64
	bad                   query.Case
	wrap                  func(*uint.Model) (*uint.Model, error)
}

func auroraTemplates() []template {
	specs := []auroraSpec{
		{"101", "on a good link the sender speeds up", "simple", 40, goodLink.state, goodLink.width, atMost(auroraInputs, 0), nil},
		{"102", "on a bad link the sender slows down", "simple", 60, badLink.state, badLink.width, atLeast(auroraInputs, 0), nil},
		{"2", "under loss at low latency the sender slows down", "simple", 60, lossyLink.state, lossyLink.width, atLeast(auroraInputs, 0), nil},
		{"3", "the sender is faster on the better of two links", "parallel", 40, goodThenWorse, goodLink.width, atMost(2*auroraInputs, 0), uint.Dual},
		{"4", "five steps into a bad link's recovery the rate has risen", "concat", 76, badThenRecovering, goodLink.width,
			atMost(chainLength*auroraInputs+1, 1), chain},
	}
	var list []template
	earlier := 0 // one stream fills the five pools in turn, with 10,000 rows each
	for i, s := range specs {
		before := earlier
		list = append(list, template{
			Template: Template{"aurora-" + s.name, s.statement},
			networks: threeSizes("aurora", s.form),
			skip:     5*len(specs) + i,
			pool:     func(j *job) (pool, error) { return s.pool(j, before) },
			wrap:     s.wrap,
		})
		earlier += 10000 * s.words
	}
	return list
}

func threeSizes(system, form string) map[string]string {
	return map[string]string{"small": system + "_small_" + form, "mid": system + "_mid_" + form, "large": system + "_big_" + form}
}

func (s auroraSpec) pool(j *job, earlierWords int) (pool, error) {
	place := slice.Span(0, auroraInputs)
	if j.Model != nil {
		if err := j.fits(auroraInputs, 1); err != nil {
			return pool{}, err
		}
		place = auroraPlaces(j.Model)
	}
	chance := newTwister(j.Seed)
	chance.skip(earlierWords)
	rows := make([][]float64, 3000)
	for i := range rows {
		rows[i] = s.row(chance)
	}
	return pool{len(rows), func(i int) entry {
		b := entryAt(slices.Clone(rows[i]), s.bad)
		for k, x := range rows[i][:len(rows[i])/auroraInputs*auroraInputs] {
			inState := k % auroraInputs
			at := k - inState + place[inState]
			b.at[at], b.Lo[at], b.Hi[at] = x, x, x+s.width[inState/auroraSteps]
		}
		return b
	}}, nil
}

// auroraPlaces says where m keeps each input of the published layout. A model
// without Aurora's three groups is taken to have that layout.
func auroraPlaces(m *uint.Model) []int {
	place := slices.Concat(history(m, "latency_gradient", "latency_inflation"), history(m, "latency_ratio"), history(m, "send_ratio"))
	if len(place) != auroraInputs {
		return slice.Span(0, auroraInputs)
	}
	return place
}

// history returns the features of m that are in one of the groups, oldest first.
func history(m *uint.Model, groups ...string) []int {
	found := slices.DeleteFunc(slice.Span(0, len(m.Features)), func(i int) bool { return !slices.Contains(groups, m.Features[i].Group) })
	slices.SortStableFunc(found, func(a, b int) int { return m.Features[a].Step - m.Features[b].Step })
	return found
}

// chain multiplies five steps' factors on the rate. As in the published chain,
// each step feeds the next one's newest latency ratio: the first with its
// change, and the others with their whole factor.
func chain(m *uint.Model) (*uint.Model, error) {
	b := graph.NewBuilder(chainLength*auroraInputs + 1)
	fed := make([]int32, auroraInputs)
	fed[auroraPlaces(m)[newestLatency]] = 1
	var product, carry graph.ID
	for step := range chainLength {
		state := b.Slice(b.Input(), step*auroraInputs, (step+1)*auroraInputs)
		if step > 0 {
			state = b.Binary(graph.Add, state, b.Gather(fed, b.Const(0), carry))
		}
		change := b.Binary(graph.Mul, b.Inline(uint.GraphOf(m), state), b.Const(float64(float32(0.025))))
		if step == 0 {
			carry, product = change, b.Binary(graph.Add, change, b.Const(1))
			continue
		}
		carry = b.Binary(graph.Add, change, b.Slice(b.Input(), chainLength*auroraInputs, chainLength*auroraInputs+1))
		product = b.Binary(graph.Mul, product, carry)
	}
	return derive(m, "chain", b, product, chainDescription(m.Description()))
}

func chainDescription(d uint.Description) uint.Description {
	var prefixes []string
	for step := range chainLength {
		prefixes = append(prefixes, fmt.Sprintf("step%d_", step+1))
	}
	return uint.Description{
		Features: append(copies(d.Features, prefixes...), uint.Feature{Name: "one"}),
		Outputs:  []uint.Output{{Name: "rate_factor"}},
	}
}

func auroraDescription() uint.Description {
	return uint.Description{
		Features: slices.Concat(series("latency_gradient", "", auroraSteps), series("latency_ratio", "", auroraSteps), series("send_ratio", "", auroraSteps)),
		Outputs:  []uint.Output{{Name: "rate"}},
	}
}
