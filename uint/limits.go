package uint

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/domain"
)

// domain returns the inputs that m may be given, with its file's network. If discrete is not set,
// the declared legal values, whole numbers and one-hot sets do not apply.
func (m *Model) domain(unlimited, discrete bool) domain.Domain {
	n, g := len(m.Features), m.file.Network.Graph
	d := domain.Domain{
		Model: m.Name, Names: m.featureNames(), Unlimited: unlimited,
		Ranges: query.Unbounded(n), Declared: query.Unbounded(n), Types: query.Unbounded(n),
	}
	var whole []int32
	for i, t := range m.types {
		f := &m.Features[i]
		d.Ranges.Lo[i], d.Ranges.Hi[i], d.Declared.Lo[i], d.Declared.Hi[i] = f.Min, f.Max, f.limits().Min, f.limits().Max
		if t.Integer {
			d.Types.Lo[i], d.Types.Hi[i] = t.Least, t.Greatest
		}
		if _, marked := slices.BinarySearch(g.Integers(), int32(i)); marked || t.Integer || f.Whole && discrete {
			whole = append(whole, int32(i))
		}
		values := m.file.Network.Choices[i].Values
		if values != nil {
			d.Types.Lo[i], d.Types.Hi[i] = values[0], values[len(values)-1]
		}
		if len(f.Values) > 0 && discrete {
			values = f.Values
		} else if values != nil {
			d.Ranges.Lo[i], d.Ranges.Hi[i] = d.Types.Lo[i], d.Types.Hi[i]
		}
		if f.Categories != nil && values != nil {
			d.Nominal = append(d.Nominal, i)
		}
		if values != nil {
			if d.Values == nil {
				d.Values = make([][]float64, n)
			}
			// Values is a public field, so it may no longer be in the order that engines rely on.
			d.Values[i] = slices.Compact(slices.Sorted(slices.Values(values)))
		}
	}
	if discrete {
		d.OneHot = m.oneHotSets()
	}
	d.Graph = g.WithIntegers(whole)
	return d
}

// room returns the box that perturbed features stay in.
func (c *call) room(x []float64) query.Box {
	if c.has(optClip) {
		return c.domain.Limits(x).Meet(c.domain.Ranges.Including(x))
	}
	return c.domain.Limits(x)
}

func (info Info) oneHotSets() (sets []domain.Set) {
	position := map[string]int{}
	for i, f := range info.Features {
		if f.OneHot == "" || len(f.Values) != 2 {
			continue
		} else if _, seen := position[f.OneHot]; !seen {
			position[f.OneHot], sets = len(sets), append(sets, domain.Set{Name: f.OneHot})
		}
		sets[position[f.OneHot]].Indices = append(sets[position[f.OneHot]].Indices, i)
	}
	return sets
}

// checkMoves also refuses a member of a one-hot set that is named without any other, since it cannot move alone.
func (c *call) checkMoves(names ...string) error {
	return cmp.Or(c.model.checkMoves(names...), c.checkOneHot(names))
}

func (c *call) checkOneHot(names []string) error {
	features, err := c.model.Select(names...)
	if err != nil {
		return err
	}
	for _, set := range c.domain.OneHot {
		if named := slices.DeleteFunc(slices.Clone(set.Indices), func(i int) bool { return !slices.Contains(features, i) }); len(named) == 1 {
			return fmt.Errorf("%s: %s cannot move alone, as it is in a one-hot set: name the set, %s", c.model.Name, c.model.Features[named[0]].Name, set.Name)
		}
	}
	return nil
}

func fractional(v float64) bool { return v != math.Floor(v) }

// checkWhole refuses an input that a runtime could not be given, or that breaks a declaration of whole numbers.
func (c *call) checkWhole(x []float64) error {
	for i, t := range c.model.types {
		f := &c.model.Features[i]
		if err := c.model.checkChoice(i, x[i]); err != nil {
			return err
		} else if t.Integer && (fractional(x[i]) || x[i] < t.Least || x[i] > t.Greatest) {
			return fmt.Errorf("the input has %v for %s, which is an integer in the network's file, of type %s", x[i], f.Name, t.Type)
		} else if fractional(x[i]) && c.domain.Whole(i) {
			return fmt.Errorf("the input has %v for %s, which takes only whole numbers", x[i], f.Name)
		}
	}
	return nil
}

// checkChoice refuses a value of feature i on which a runtime fails.
func (m *Model) checkChoice(i int, v float64) error {
	if f, inFile := &m.Features[i], m.file.Network.Choices[i]; !inFile.Allow(v) {
		return fmt.Errorf("the input has %v for %s, but the network's file takes only %s", f.cell(v), f.Name, f.listed(inFile.Values))
	}
	return nil
}

// near returns the box in which the given features move by up to epsilon of their ranges.
func (c *call) near(x []float64, epsilon float64, features []int) (query.Box, domain.Sources, error) {
	return c.domain.Near(x, epsilon, features, c.room(x))
}
