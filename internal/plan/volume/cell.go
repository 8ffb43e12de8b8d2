package volume

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// These bound the memory of a property with very many boxes or cases.
const (
	mostCells = 1 << 19
	mostAtoms = 1 << 12
)

// A cell is a box that no face of the property's boxes passes through, so that
// the same cases apply all over it.
type cell struct {
	query.Box
	atoms []query.Atom
	// premise and bad are met where all the atoms of one of their lists are.
	premise, bad [][]int
}

// cells cuts the premise's boxes into cells that overlap only in their faces.
func (s *Space) cells(ctx context.Context) ([]*cell, error) {
	var (
		cells []*cell
		cut   func(b query.Box, premise, bad []*query.Region) error
	)
	cut = func(b query.Box, premise, bad []*query.Region) error {
		if premise, bad = s.reaching(b, premise), s.reaching(b, bad); len(premise) == 0 || ctx.Err() != nil {
			return ctx.Err()
		}
		if v, at, ok := s.face(b, slices.Concat(premise, bad)); ok {
			halves := halve(b, v, at)
			if err := cut(halves[0], premise, bad); err != nil {
				return err
			}
			return cut(halves[1], premise, bad)
		}
		c := newCell(b, premise, bad)
		if cells = append(cells, c); len(cells) > mostCells || len(c.atoms) > mostAtoms {
			return fmt.Errorf("the property is too intricate to measure: it has over %d pieces, or %d comparisons in one", mostCells, mostAtoms)
		}
		return nil
	}
	if err := cut(s.hull(), inhabited(s.premise), inhabited(s.bad)); err != nil {
		return nil, err
	}
	if len(cells) == 0 {
		return nil, errors.New("the property's boxes have no volume to share: they fix inputs at different values")
	}
	return cells, nil
}

// reaching returns the regions that share some volume with b.
func (s *Space) reaching(b query.Box, regions []*query.Region) []*query.Region {
	return slices.DeleteFunc(slices.Clone(regions), func(r *query.Region) bool {
		for v, i := range s.Free {
			if !(max(r.Lo[i], b.Lo[v]) < min(r.Hi[i], b.Hi[v])) {
				return true
			}
		}
		return false
	})
}

// face finds a face of some region inside b. It starts well into the
// list, so that a sorted table is not peeled one box at a time.
func (s *Space) face(b query.Box, regions []*query.Region) (v int, at float64, ok bool) {
	for k := range regions {
		r := regions[(k+len(regions)/4)%len(regions)]
		for v, i := range s.Free {
			for _, at := range [...]float64{r.Lo[i], r.Hi[i]} {
				if b.Lo[v] < at && at < b.Hi[v] {
					return v, at, true
				}
			}
		}
	}
	return 0, 0, false
}

func newCell(b query.Box, premise, bad []*query.Region) *cell {
	c, numbers := &cell{Box: b}, map[string]int{}
	lists := func(regions []*query.Region) (lists [][]int) {
		for _, r := range regions {
			for _, atoms := range r.Cases {
				list := make([]int, len(atoms))
				for k, atom := range atoms {
					key := fmt.Sprint(atom)
					if _, seen := numbers[key]; !seen {
						numbers[key], c.atoms = len(c.atoms), append(c.atoms, atom)
					}
					list[k] = numbers[key]
				}
				lists = append(lists, list)
			}
		}
		return lists
	}
	c.premise, c.bad = lists(premise), lists(bad)
	return c
}

// rows lists what a net is asked. Where row 2a is positive atom a is false, and where row 2a+1 is, it is true.
func (c *cell) rows() []query.Linear {
	var rows []query.Linear
	for _, atom := range c.atoms {
		rows = append(rows, atom.Linear, logic.Scale(atom.Linear, -1))
	}
	return rows
}

// Odds are the shares of a box on which a condition is proved true, and proved false.
type odds struct{ yes, no float64 }

// fewAtoms is how many atoms are still compared in pairs.
const fewAtoms = 8

// meets combines the atoms' odds by the bounds of Boole and Fréchet, which hold
// however the atoms overlap. The two sides of a band cannot overlap, and add up.
func (c *cell) meets(lists [][]int, atoms []odds) odds {
	some, missed := 0.0, 0.0
	for k, list := range lists {
		o := c.meetsAll(list, atoms)
		some, missed = max(some, o.yes), missed+(1-o.no)
		for _, other := range lists[max(0, k-fewAtoms):k] {
			if len(list) == 1 && len(other) == 1 && c.gap(list[0], other[0]) > 0 {
				some = max(some, o.yes+atoms[other[0]].yes)
			}
		}
	}
	return odds{some, max(0, 1-missed)}
}

func (c *cell) meetsAll(list []int, atoms []odds) odds {
	missed, broken := 0.0, 0.0
	for k, a := range list {
		missed, broken = missed+(1-atoms[a].yes), max(broken, atoms[a].no)
		for _, other := range list[max(0, k-fewAtoms):k] {
			if c.gap(a, other) < 0 {
				broken = max(broken, atoms[a].no+atoms[other].no)
			}
		}
	}
	return odds{max(0, 1-missed), broken}
}

// gap returns the sum of two atoms if that is a constant, and otherwise zero. If it is
// positive they are never both true, and if it is negative they are never both false.
func (c *cell) gap(a, b int) float64 {
	opposite := func(s, t query.Term) bool { return s.Var == t.Var && s.Coef == -t.Coef }
	if !slices.EqualFunc(c.atoms[a].Terms, c.atoms[b].Terms, opposite) || c.atoms[a].Slack != c.atoms[b].Slack {
		return 0
	}
	return c.atoms[a].Const + c.atoms[b].Const
}

// Shares are those of a box that are proved to be of each kind.
type shares struct{ safe, unsafe, outside float64 }

func (s shares) open() float64 { return 1 - s.safe - s.unsafe - s.outside }

func (c *cell) shares(atoms []odds) shares {
	premise, bad := c.meets(c.premise, atoms), c.meets(c.bad, atoms)
	return shares{max(0, bad.no-(1-premise.yes)), bad.yes, premise.no}
}
