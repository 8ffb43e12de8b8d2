package uint

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// ReplayResult is the answer of [Replay].
type ReplayResult struct {
	Run
	// SameFile says that the model's file has the checksum of the one that the result is about, which is Original.
	SameFile bool
	Original string
	// Reproduced says that the model gives the stored outputs at every input.
	Reproduced bool
	Points     []Replayed
}

// Replayed is one input of a result, as it was stored and as a model runs it now.
type Replayed struct {
	Field       string // where the result has it, such as Witness or Ranking[2].Witness
	Stored, Now Point
	Same        bool // the outputs differ by no more than rounding can explain
}

// Replay runs m on each input that a result shows, such as its counterexample, in the result's arithmetic. It compares
// the outputs with the stored ones, and the checksum of m's file with that of the result's. The model may be another version.
//
// It proves nothing afresh: where the outputs have changed, [Verify] says whether the property now holds.
func Replay(m *Model, r AnyResult, options ...Option) (*ReplayResult, error) {
	return perform("Replay", m, append([]Option{TimeLimit(0)}, options...), nil, func(c *call) (*ReplayResult, error) {
		if isNil(r) {
			return nil, errNilResult
		}
		stored := r.ran()
		if err := c.useAsIn(stored); err != nil {
			return nil, err
		}
		replayed := &ReplayResult{SameFile: m.SHA256 != "" && m.SHA256 == stored.Model.SHA256, Original: stored.Model.SHA256, Points: pointsIn(r)}
		if len(replayed.Points) == 0 {
			return nil, errors.New("the result has no counterexample, and no other input to replay")
		}
		for k := range replayed.Points {
			p := &replayed.Points[k]
			if err := cmp.Or(c.ctx.Err(), c.model.checkRow(p.Stored.Input)); err != nil {
				return nil, fmt.Errorf("replaying the result's %s: %w", p.Field, err)
			}
			p.Now = *c.point(p.Stored.Input)
			p.Same = c.mayGive(p.Stored, p.Now)
		}
		replayed.Run, replayed.Reproduced = c.run(), replayed.same() == len(replayed.Points)
		return replayed, nil
	})
}

// useAsIn gives the call the arithmetic and the units of an earlier one, whose model must take the same inputs.
func (c *call) useAsIn(stored Run) error {
	m := c.model
	if len(stored.Model.Features) != len(m.Features) {
		return fmt.Errorf("the result is about %s, with %s, but %s has %d", stored.Model.Name, count(len(stored.Model.Features), "feature"), m.Name, len(m.Features))
	} else if err := inOneOrder(m, &Model{Info: stored.Model}, (*Model).featureNames, "feature", "inputs"); err != nil {
		return err
	}
	sameRange := func(a, b Feature) bool { return a.Min == b.Min && a.Max == b.Max }
	if normalised, err := m.inNormalisedUnits(); err == nil && !slices.EqualFunc(m.Features, stored.Model.Features, sameRange) &&
		slices.EqualFunc(normalised.Features, stored.Model.Features, sameRange) {
		m = normalised // the result is that of a specification file
	}
	return c.use(m, c.exact || stored.RealArithmetic)
}

// mayGive reports whether the stored outputs are those of some run of the call's model.
func (c *call) mayGive(stored, now Point) bool {
	const slack = 1e-12 // the input of a step in a trace is itself rounded to float64
	if len(stored.Output) != len(now.Output) {
		return false
	} else if slices.Equal(stored.Output, now.Output) {
		return true
	}
	runs := replay.Over(c.graph, now.Input, now.Input)
	for j, y := range stored.Output {
		lo, hi := runs.Range(logic.Var(len(now.Input) + j))
		if room := slack * max(1, math.Abs(y)); y != now.Output[j] && (notFinite(y) || !(lo-room <= y && y <= hi+room)) {
			return false
		}
	}
	return true
}

// pointsIn lists the points of a result. Of two at one input it keeps the first, as the second is a copy, or another model's.
func pointsIn(r AnyResult) (points []Replayed) {
	seen := map[string]bool{}
	var visit func(v reflect.Value, place string)
	visit = func(v reflect.Value, place string) {
		switch v.Kind() {
		case reflect.Pointer:
			visit(v.Elem(), place)
		case reflect.Slice:
			if of := v.Type().Elem().Kind(); of == reflect.Struct || of == reflect.Pointer || of == reflect.Slice {
				for i := range v.Len() {
					visit(v.Index(i), fmt.Sprintf("%s[%d]", place, i))
				}
			}
		case reflect.Struct:
			if p, ok := reflect.TypeAssert[Point](v); ok && p.Input != nil && !seen[fmt.Sprint(p.Input)] {
				seen[fmt.Sprint(p.Input)] = true
				points = append(points, Replayed{Field: strings.TrimPrefix(place, "."), Stored: p})
			}
			for f, value := range v.Fields() {
				if f.IsExported() && f.Anonymous {
					visit(value, place)
				} else if f.IsExported() {
					visit(value, place+"."+f.Name)
				}
			}
		}
	}
	visit(reflect.ValueOf(r), "")
	return points
}

func (r *ReplayResult) same() int {
	return slice.Count(r.Points, func(p Replayed) bool { return p.Same })
}

// String says whether the file and the outputs are the same, and lists the decisions.
func (r *ReplayResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *ReplayResult) Summary() card.Card {
	headline, file := "Reproduced", "the one that the result is about, by its SHA-256"
	if !r.Reproduced {
		headline = "Not reproduced"
	}
	if r.Model.SHA256 == "" || r.Original == "" {
		file = "cannot be compared, for want of a checksum"
	} else if !r.SameFile {
		headline += ", on another file"
		file = fmt.Sprintf("its SHA-256 starts with %.12s, and the result is about %.12s", r.Model.SHA256, r.Original)
	}
	c := r.newCard(r, Settled, fmt.Sprintf("%s: %s gives the stored outputs at %d of %s", headline, r.Model.Name, r.same(), count(len(r.Points), "input")))
	c.Add("file", file)
	c.Table, c.Layout = card.NewTable("input", "stored decision", "decision now", "outputs", "greatest difference"), card.TableOnly
	for _, p := range r.Points {
		row := []any{p.Field, p.Stored.Decision, p.Now.Decision, map[bool]string{true: "the same", false: "different"}[p.Same]}
		if len(p.Stored.Output) == len(p.Now.Output) {
			difference := 0.0
			for j, y := range p.Stored.Output {
				difference = max(difference, math.Abs(y-p.Now.Output[j]))
			}
			row = append(row, difference)
		}
		c.Table.Add(row...)
	}
	return c
}
