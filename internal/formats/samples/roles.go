package samples

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Roles names the columns of a table, or the arrays of a .npz file. Any may be left out.
// Beside a .npy file, the label and the weight may be the paths of others.
type Roles struct {
	Inputs        []string
	Label, Weight string
}

// ReadFrame returns all the cells of a file.
func ReadFrame(path string, roles Roles) (*Frame, error) { return open(path, nil, roles) }

// NewFrame copies rows of numbers. It may have no headings.
func NewFrame(headings []string, rows [][]float64, roles Roles) (*Frame, error) {
	if len(rows) == 0 || len(rows[0]) == 0 {
		return nil, errNoRows
	}
	b, err := newBuilder(max(len(rows[0]), len(headings)))
	if err != nil {
		return nil, err
	} else if len(headings) > 0 && len(headings) != len(rows[0]) {
		return nil, fmt.Errorf("there are %s, but row 0 has %s", words.Count(len(headings), "name"), words.Count(len(rows[0]), "value"))
	}
	b.Headings, b.headedBy = append(b.Headings, headings...), "the list of names"
	for row, x := range rows {
		cells, err := b.row(row)
		if err != nil {
			return nil, err
		} else if len(x) != b.Width {
			return nil, fmt.Errorf("row %d has %s, but row 0 has %d", row, words.Count(len(x), "value"), b.Width)
		}
		for column, v := range x {
			cells[column] = b.number(v, row, column)
		}
	}
	return b.finish(), b.assign(roles)
}

func (r Roles) columns() Columns {
	return slice.Map(append([]string{r.Label, r.Weight}, r.Inputs...), func(name string) Column { return Column{Name: name} })
}

// assign finds the columns that have a role.
func (f *Frame) assign(r Roles) (err error) {
	find := func(name string, otherwise int) int {
		if name == "" || err != nil {
			return otherwise
		}
		otherwise, err = f.Column(name)
		return otherwise
	}
	f.Label, f.Weight = find(r.Label, f.Label), find(r.Weight, f.Weight)
	for _, name := range r.Inputs {
		f.Inputs, f.inputsAre = append(f.Inputs, find(name, -1)), "the inputs are "+words.Count(len(r.Inputs), "column")
	}
	switch {
	case err != nil:
		return err
	case slices.Contains(f.Inputs, -1):
		return errors.New("the name of an input's column is empty")
	case f.Label >= 0 && f.Label == f.Weight:
		return fmt.Errorf("column %s cannot be both the label and the weight", f.Title(f.Label))
	case slices.Contains(f.Inputs, f.Label):
		return fmt.Errorf("column %s cannot be both the label and an input", f.Title(f.Label))
	}
	return nil
}
