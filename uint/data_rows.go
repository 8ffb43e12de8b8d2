package uint

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/samples"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// DataInfo is what a result keeps of the data that it is about.
type DataInfo struct {
	Name     string // the file, and how its rows were chosen
	Rows     int
	Weighted bool     // shares are of the rows' weights
	LeftOut  []string // which columns and lines of the file were passed over, and why
}

// String says which rows they are.
func (d DataInfo) String() string {
	if d.Weighted {
		return count(d.Rows, "weighted row") + " of " + d.Name
	}
	return count(d.Rows, "row") + " of " + d.Name
}

// traffic is data as the inputs of a call's model.
type traffic struct {
	*Data
	inputs  [][]float64
	weights []float64
	leftOut []string
	// ranged says that the data's file gave some feature its range.
	ranged bool
}

// trafficOf reads the rows for the call's model. That takes any names and ranges that it lacks from the data's whole
// file, so that epsilon means the same on every part of it.
func trafficOf(c *call, d *Data) (*traffic, error) {
	m := c.model
	s, inputs, err := d.inputs(m)
	if err != nil {
		return nil, err
	} else if len(inputs) == 0 {
		return nil, fmt.Errorf("there are no rows in %s", d.name)
	}
	t := &traffic{Data: d, inputs: inputs, leftOut: s.Notes(), ranged: slices.ContainsFunc(m.Features, func(f Feature) bool { return notFinite(f.Max - f.Min) })}
	table := samples.Table{Names: s.Names(), Rows: extremeRows(slices.Values(m.Samples))}
	if t.ranged {
		table.Rows = extremeRows(s.Readable)
	}
	if err = m.file.CheckUnits(func(i int) []float64 { return column(inputs, i) }); err == nil {
		m, err = m.withSamples(table, true)
	}
	if err != nil {
		return nil, d.fault(err)
	} else if err := c.use(m, c.exact); err != nil {
		return nil, err
	}
	for k, x := range inputs {
		if err := c.checkWhole(x); err != nil {
			return nil, t.faultAt(k, err)
		}
	}
	t.weights, err = d.weights()
	return t, err
}

func (t *traffic) info() DataInfo {
	return DataInfo{t.name, len(t.rows), t.frame.Weight >= 0, t.leftOut}
}

// faultAt says that err is about row k.
func (d *Data) faultAt(k int, err error) error {
	return d.fault(fmt.Errorf("%s: %w", d.frame.Place(int(d.rows[k])), err))
}

func (d *Data) weights() ([]float64, error) {
	if d.frame.Weight < 0 {
		return slices.Repeat([]float64{1}, len(d.rows)), nil
	}
	weights, err := d.numbers(d.frame.Weight)
	total := 0.0
	for k, w := range weights {
		if total += w; w < 0 || notFinite(2*total) {
			return nil, d.fault(d.frame.At(int(d.rows[k]), d.frame.Weight, fmt.Errorf("a weight cannot be %v", w)))
		}
	}
	if err == nil && total == 0 {
		return nil, fmt.Errorf("every row of %s has the weight 0", d.name)
	}
	return weights, err
}

// checkLimits refuses a row of which no property speaks.
func (t *traffic) checkLimits(c *call) error {
	limits := c.domain.Limits(nil)
	for k, x := range t.inputs {
		if err := c.breaksLimits(x, limits); err != nil {
			return t.faultAt(k, fmt.Errorf("%w: mend the row or the description, or ask with Unlimited", err))
		}
	}
	return nil
}

func (c *call) breaksLimits(x []float64, limits query.Box) error {
	for i, v := range x {
		if f, legal := &c.model.Features[i], c.domain.ValuesOf(i); v < limits.Lo[i] || v > limits.Hi[i] {
			return fmt.Errorf("%s is %v, outside its limits %s", f.Name, v, Interval{limits.Lo[i], limits.Hi[i]})
		} else if _, found := slices.BinarySearch(legal, v); legal != nil && !found || fractional(v) && c.domain.Whole(i) {
			return fmt.Errorf("%s is %v, which is none of its legal values", f.Name, f.cell(v))
		}
	}
	for _, set := range c.domain.OneHot {
		if on := slice.Count(set.Indices, func(i int) bool { return x[i] == slices.Max(c.domain.Values[i]) }); on != 1 {
			return fmt.Errorf("%d members of the one-hot set %s are on", on, set.Name)
		}
	}
	return nil
}

// rightAnswers returns, for each row, the decision that its label asks for.
func (t *traffic) rightAnswers(r *rule) ([]*decision, error) {
	label := t.frame.Label
	if label < 0 {
		return nil, fmt.Errorf("%s has no labels: name their column with the option Label, or ask for CertifiedRobustness", t.file)
	} else if r.undecided != nil {
		return nil, r.undecided
	}
	if r.banded {
		if len(r.watched) > 1 {
			return nil, fmt.Errorf("%s has %d outputs, so one label cannot say what is right: ask for the Share on which a formula holds", r.model.Name, len(r.watched))
		}
		values, err := t.numbers(label)
		return slice.Map(values, func(v float64) *decision {
			d, _ := r.decides(v) // which fails only as above
			return d
		}), err
	}
	answers, known := make([]*decision, len(t.rows)), map[string]*decision{}
	for k, row := range t.rows {
		text := t.frame.Text(int(row), label)
		if known[text] == nil {
			class, err := r.labelled(text, t.frame.Value(int(row), label), t.frame.Missing(int(row), label))
			if err != nil {
				return nil, t.fault(t.frame.At(int(row), label, err))
			}
			known[text] = &decision{class: class, same: r.wins(class)}
		}
		answers[k] = known[text]
	}
	return answers, nil
}

// labelled returns the class of a cell, whose value is NaN unless it is a number. That stands for a position only
// where the classes have no labels or numbers of their own.
func (r *rule) labelled(text string, value float64, missing bool) (int, error) {
	numbers := slice.Map(r.classes, func(name string) float64 {
		if v, err := strconv.ParseFloat(name, 64); err == nil {
			return v
		}
		return math.NaN()
	})
	byPosition := r.label == nil && !slices.ContainsFunc(numbers, func(v float64) bool { return !math.IsNaN(v) })
	if byPosition {
		numbers = slice.Map(slice.Span(0, len(numbers)), func(class int) float64 { return float64(class) })
	}
	for _, matches := range []func(class int) bool{
		func(class int) bool { return r.classes[class] == text },
		func(class int) bool { return numbers[class] == value },
		func(class int) bool { return strings.EqualFold(strings.TrimSpace(r.classes[class]), text) },
	} {
		if found := slices.DeleteFunc(slice.Span(0, len(numbers)), func(class int) bool { return !matches(class) }); len(found) == 1 {
			return found[0], nil
		}
	}
	if missing {
		return 0, samples.ErrEmptyCell
	}
	message := fmt.Sprintf("%.40q is no class of %s, whose classes are %s", text, r.model.Name, list(r.classes))
	if byPosition {
		message += fmt.Sprintf(", or 0 to %d by position", len(numbers)-1)
	}
	return 0, errors.New(message)
}
