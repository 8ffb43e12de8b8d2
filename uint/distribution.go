package uint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/plan/volume"
)

const (
	optNormal         optionKind = "Normal"
	optHistogram      optionKind = "Histogram"
	optJointHistogram optionKind = "JointHistogram"
)

// Normal makes [Probability] draw each named feature on its own from a normal
// distribution, cut off at its limits and at the bounds that the property states.
// A discrete feature takes the value that is nearest to the draw.
func Normal(features string, mean, deviation float64) Option {
	return Option{kind: optNormal, names: []string{features}, numbers: [2]float64{mean, deviation}}
}

// Histogram makes [Probability] draw each named feature on its own, evenly from
// edges[i] to edges[i+1] with a chance in proportion to weights[i].
func Histogram(features string, edges, weights []float64) Option {
	return Option{kind: optHistogram, names: []string{features}, values: [][]float64{slices.Clone(edges), slices.Clone(weights)}}
}

// JointHistogram makes [Probability] draw all features together, as they occur in
// the inputs: it cuts each side of the property's box into equal bins, picks the
// bin of one of the inputs that lie in the box, and draws evenly from that.
func JointHistogram(inputs [][]float64, bins int) Option {
	return Option{kind: optJointHistogram, numbers: [2]float64{float64(bins)}, values: cloneRows(inputs)}
}

// farthest is how many deviations of a normal distribution stand in for an open end.
// Past a bound that is stated within half of that, the rest is under tailShare of what is measured.
const farthest, tailShare = 14, 1e-30

// widenRangesToDistributions lets the distributions stand in for the ends of ranges that are not declared, since data must not cut them.
func widenRangesToDistributions(c *call) error {
	box := c.domain.Ranges.Clone()
	reach := func(i int, within Interval) {
		if notFinite(c.model.Features[i].limits().Min) {
			box.Lo[i] = min(within.Min, box.Hi[i])
		}
		if notFinite(c.model.Features[i].limits().Max) {
			box.Hi[i] = max(within.Max, box.Lo[i])
		}
	}
	for _, o := range c.settings {
		switch o.kind { //nolint:exhaustive // No other option states a distribution.
		case optNormal, optHistogram:
			features, err := c.model.Select(o.names...)
			if _, _, flaw := o.marginal(); err != nil || flaw != nil {
				continue // distribution says what is wrong
			}
			for _, i := range features {
				reach(i, o.support())
			}
		case optJointHistogram:
			if err := c.checkInputs("JointHistogram's input", o.values); err != nil || len(o.values) == 0 {
				return err
			}
			for i := range box.Lo {
				seen := column(o.values, i)
				if !notFinite(box.Hi[i] - box.Lo[i]) {
					seen = append(seen, box.Lo[i], box.Hi[i])
				}
				reach(i, Interval{slices.Min(seen), slices.Max(seen)})
			}
		}
	}
	c.domain.Drawn = &box
	return nil
}

// support returns where a valid Normal or Histogram has its weight.
func (o Option) support() Interval {
	if o.kind == optNormal {
		return Interval{o.numbers[0] - farthest*o.numbers[1], o.numbers[0] + farthest*o.numbers[1]}
	}
	return Interval{o.values[0][0], slices.Max(o.values[0])}
}

// cutsTail reports whether the space leaves out the far tail of a normal distribution, as neither the property nor a limit did.
func cutsTail(c *call, space *volume.Space) (cut bool, err error) {
	for _, o := range c.settings {
		if o.kind != optNormal {
			continue
		}
		features, _ := c.model.Select(o.names...) // distribution has checked the names
		for _, i := range features {
			ends, near := o.support(), farthest/2*o.numbers[1]
			below, above := space.Lo[i] <= ends.Min+1 && c.domain.Drawn.Lo[i] == ends.Min, space.Hi[i] >= ends.Max-1 && c.domain.Drawn.Hi[i] == ends.Max
			if cut = cut || below || above; below && space.Hi[i] < o.numbers[0]-near || above && space.Lo[i] > o.numbers[0]+near {
				return cut, fmt.Errorf("the property puts %s far out in the tail of its distribution: bound it on both sides", c.model.Features[i].Name)
			}
		}
	}
	return cut, nil
}

// distribution returns the distribution that the options ask for, and says it in words.
func distribution(c *call, space *volume.Space) (volume.Law, string, error) {
	if o, ok := c.option(optJointHistogram); ok {
		return jointDistribution(c, space, o)
	}
	marginals, words := map[int]volume.Marginal{}, []string(nil)
	for _, o := range c.settings {
		if o.kind != optNormal && o.kind != optHistogram {
			continue
		}
		features, err := c.model.Select(o.names...)
		if err != nil {
			return nil, "", err
		}
		marginal, said, err := o.marginal()
		if err != nil {
			return nil, "", fmt.Errorf("the option %s for %s %w", o.kind, o.names[0], err)
		}
		for _, i := range features {
			marginals[i] = marginal
		}
		words = append(words, o.names[0]+" "+said)
	}
	if words == nil {
		words = []string{"uniform"}
	} else if slices.ContainsFunc(space.Free, func(i int) bool { return marginals[i] == nil }) {
		words = append(words, "the rest uniform")
	}
	return space.Product(marginals), joined(words), nil
}

func (o Option) marginal() (volume.Marginal, string, error) {
	if o.kind == optNormal {
		mean, deviation := o.numbers[0], o.numbers[1]
		if deviation <= 0 {
			return nil, "", fmt.Errorf("needs a positive deviation, not %v", deviation)
		}
		return volume.Normal{Mean: mean, Deviation: deviation}, fmt.Sprintf("normal (%s ± %s)", stated(mean), stated(deviation)), nil
	}
	edges, weights := o.values[0], o.values[1]
	if len(weights) == 0 || len(edges) != len(weights)+1 {
		return nil, "", fmt.Errorf("needs one more edge than weights, and has %s and %s", count(len(edges), "edge"), count(len(weights), "weight"))
	}
	total := 0.0
	for i, weight := range weights {
		if width := edges[i+1] - edges[i]; notFinite(width) || width <= 0 {
			return nil, "", fmt.Errorf("needs finite edges that rise, and has %v before %v", edges[i], edges[i+1])
		}
		if total += weight; weight < 0 || notFinite(total) {
			return nil, "", fmt.Errorf("needs finite weights that are not negative, and has %v", weight)
		}
	}
	if total == 0 {
		return nil, "", errors.New("needs a weight that is not zero")
	}
	return volume.Histogram{Edges: edges, Weights: weights}, "from a histogram of " + count(len(weights), "bin"), nil
}

const joint = "a joint histogram"

func jointDistribution(c *call, space *volume.Space, o Option) (volume.Law, string, error) {
	bins := o.numbers[0]
	switch {
	case c.has(optNormal) || c.has(optHistogram):
		return nil, "", errors.New("the option JointHistogram covers every feature, and cannot be given with Normal or Histogram")
	case bins < 1 || bins > mostUnits:
		return nil, "", fmt.Errorf("the option JointHistogram needs from 1 to %d bins, not %v", mostUnits, bins)
	case len(o.values) == 0:
		return nil, "", errors.New("the option JointHistogram was given no inputs")
	}
	words := fmt.Sprintf("%s of %s, with %s a side", joint, count(len(o.values), "input"), count(int(bins), "bin"))
	return space.Joint(o.values, int(bins)), words, nil
}
