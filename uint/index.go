package uint

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/entries"
)

// ErrorBound is the property that at each key the output is within the bound of
// its position. Keys and positions are numbers, or the inputs and outputs of any
// model. It is a table like [Entries], with an entry for each key and output, whose
// ends are the position less and plus the bound, rounded to float64.
//
// With a monotone index it bounds every lookup, since a query between two keys is
// then answered between their answers: see [All].
func ErrorBound[T float64 | []float64](keys, positions []T, bound float64) Property {
	p := entryTable{statement: fmt.Sprintf("the error is at most %s on each of %s", stated(bound), count(len(keys), "key"))}
	x, y := rowsOf(keys), rowsOf(positions)
	if err := cmp.Or(checkPairs(x, y), checkBound(bound)); err != nil {
		p.flaw = err.Error()
		return p
	}
	p.entries = make([]entries.Entry, 0, len(x))
	for i, key := range x {
		for j, position := range y[i] {
			p.entries = append(p.entries, entries.Entry{Lo: key, Hi: key, Output: j, Min: position - bound, Max: position + bound})
		}
	}
	return p
}

// IndexEntries returns NN4SysBench's table for an index of sorted keys: from the key
// before each key to the one after, the output is within the bound of its position.
func IndexEntries[T float64 | []float64](keys, positions []T, bound float64) ([]Entry, error) {
	x, y := rowsOf(keys), rowsOf(positions)
	if err := cmp.Or(checkIndex(x, y), checkBound(bound)); err != nil {
		return nil, err
	}
	entries := make([]Entry, len(x))
	for i := range entries {
		entries[i] = Entry{Lo: x[max(i-1, 0)], Hi: x[min(i+1, len(x)-1)], Range: Interval{y[i][0] - bound, y[i][0] + bound}}
	}
	return entries, nil
}

// rowsOf copies values, making a row of each number.
func rowsOf[T float64 | []float64](values []T) [][]float64 {
	if numbers, ok := any(values).([]float64); ok {
		return slices.AppendSeq(make([][]float64, 0, len(numbers)), slices.Chunk(slices.Clone(numbers), 1))
	}
	return cloneRows(any(values).([][]float64))
}

func checkBound(bound float64) error {
	if notFinite(bound) || bound < 0 {
		return fmt.Errorf("the bound on the error is %v, and must be finite and not negative", bound)
	}
	return nil
}

func checkPairs(keys, positions [][]float64) error {
	if len(keys) != len(positions) {
		return fmt.Errorf("there are %s and %s", count(len(keys), "key"), count(len(positions), "position"))
	}
	for i, y := range positions {
		if len(y) == 0 || slices.ContainsFunc(y, notFinite) || slices.ContainsFunc(keys[i], notFinite) {
			return fmt.Errorf("key %d is %v at position %v, and both must be finite numbers", i, keys[i], y)
		}
	}
	return nil
}

func checkIndex(keys, positions [][]float64) error {
	if err := checkPairs(keys, positions); err != nil {
		return err
	}
	for i, key := range keys {
		switch {
		case len(key) != 1 || len(positions[i]) != 1:
			return fmt.Errorf("an index maps one number to one number, but key %d has %d and its position %d", i, len(key), len(positions[i]))
		case i > 0 && key[0] < keys[i-1][0]:
			return fmt.Errorf("the keys must be sorted, but key %d is %v, after %v", i, key[0], keys[i-1][0])
		}
	}
	return nil
}

// Worst is the greatest error over some lookups.
type Worst struct {
	Error   Bracket // in units of the output
	Witness *Point  // a lookup whose error is at least Error.Lower
	Key     int     // the position in the list of the key that it is, or that it follows
}

// WorstErrorResult is the answer of [WorstError].
type WorstErrorResult struct {
	Run
	OnKeys Worst
	// Anywhere also covers each query between two keys. Its error is how far the
	// output is from lying between their positions.
	Anywhere Worst
	Errors   []Bracket // on each key
	Reason   Reason
}

// WorstError finds the true worst error of an index, on its sorted keys and between them.
func WorstError[T float64 | []float64](m *Model, keys, positions []T, options ...Option) (*WorstErrorResult, error) {
	return perform("WorstError", m, options, nil, func(c *call) (*WorstErrorResult, error) {
		x, y := rowsOf(keys), rowsOf(positions)
		switch err := checkIndex(x, y); {
		case len(m.Features) != 1 || len(m.Outputs) != 1:
			return nil, fmt.Errorf("an index has one feature and one output, but %s has %d and %d", m.Name, len(m.Features), len(m.Outputs))
		case err != nil:
			return nil, err
		case len(x) == 0:
			return nil, errors.New("WorstError was given no keys")
		}
		if err := c.checkInputs("key", x); err != nil {
			return nil, err
		}
		return worstError(c, x, y)
	})
}

func worstError(c *call, x, y [][]float64) (*WorstErrorResult, error) {
	// Entry 2i is key i, and entry 2i+1 the stretch from there to the next.
	lookups := entryTable{entries: make([]entries.Entry, 0, 2*len(x))}
	for i := 0; i < len(x) && (i%4096 != 0 || c.ctx.Err() == nil); i++ {
		next := min(i+1, len(x)-1)
		lookups.entries = append(lookups.entries,
			entries.Entry{Lo: x[i], Hi: x[i], Min: y[i][0], Max: y[i][0]},
			entries.Entry{Lo: x[i], Hi: x[next], Min: min(y[i][0], y[next][0]), Max: max(y[i][0], y[next][0])})
	}
	if c.ctx.Err() != nil {
		return unknownErrors(c, len(x)), nil
	}
	t, err := lookups.table(c)
	if err != nil {
		return nil, err
	} else if c.ctx.Err() != nil {
		return unknownErrors(c, len(x)), nil
	}
	excesses, err := boundExcesses(c, t)
	if err != nil {
		return nil, err
	}
	r := &WorstErrorResult{Errors: make([]Bracket, len(x))}
	onKeys := slices.Clone(excesses)
	for i := range x {
		r.Errors[i] = Bracket{Lower: max(0, excesses[2*i].Lower), Upper: excesses[2*i].Upper}
		onKeys[2*i].At, onKeys[2*i+1] = x[i], entries.Excess{Bracket: engine.Bracket{Lower: math.Inf(-1), Upper: math.Inf(-1)}}
	}
	for k, worst := range []*Worst{&r.OnKeys, &r.Anywhere} {
		found, entry, reason, err := t.Worst(c.ctx, c.engine(), [][]entries.Excess{onKeys, excesses}[k], c.gap())
		if err != nil {
			return nil, err
		}
		*worst, r.Reason = Worst{found.Bracket, c.point(found.At), entry / 2}, cmp.Or(r.Reason, reason)
	}
	r.Reason, r.Run = c.reason(r.Reason), c.run()
	return r, nil
}

// unknownErrors is the result of a call that ended before it had bounded anything.
func unknownErrors(c *call, keys int) *WorstErrorResult {
	open := Bracket{Upper: math.Inf(1)}
	return &WorstErrorResult{c.run(), Worst{Error: open}, Worst{Error: open}, slices.Repeat([]Bracket{open}, keys), c.reason(engine.Stopped)}
}
