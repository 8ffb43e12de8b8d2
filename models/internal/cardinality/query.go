package cardinality

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/uint"
)

// The input is that of NN4SysBench's mscn: 11 rows of 14 cells. A set's row is a
// run of cells and then a flag that says whether the row is in use.
const (
	rowWidth      = 14
	inputs        = 11 * rowWidth
	operatorCell  = len(columns)
	constantCell  = operatorCell + 3
	logRowsAtMost = 19.94772801931604 // the logarithm of the count that an output of 1 stands for
)

// A set is a block of rows.
type set struct {
	name                  string
	firstRow, rows, cells int
}

var (
	tableSet     = set{"table", 0, 3, len(tableNames)}
	predicateSet = set{"predicate", 3, 6, constantCell + 1}
	joinSet      = set{"join", 9, 2, len(tableNames)}
)

func (s set) at(row, cell int) int { return (s.firstRow+row)*rowWidth + cell }

// mark puts a row in use, with the given cells set.
func (s set) mark(x []float64, row int, cells ...int) {
	for _, cell := range append(cells, s.cells) {
		x[s.at(row, cell)] = 1
	}
}

// The operators, in the order of their cells.
const (
	less = iota
	equal
	greater
)

type predicate struct{ column, operator, constant int }

// accepted returns the values that meet p: from one up to, but without, the other.
func (p predicate) accepted() (from, to int) {
	switch p.operator {
	case less:
		return 0, p.constant
	case equal:
		return p.constant, p.constant + 1
	}
	return p.constant + 1, columns[p.column].size
}

// A query counts the rows of one table, or of title joined with one or two others.
// It has at most one predicate on a column.
type query struct {
	tables     []int
	predicates []predicate
}

// draw returns a query that finds some rows, and their number.
func (db *database) draw(rng *rand.Rand) (query, float64) {
	for {
		q := query{tables: []int{rng.IntN(len(tableNames))}}
		if joins := rng.IntN(3); joins > 0 {
			q.tables = append([]int{title}, rng.Perm(title)[:joins]...)
		}
		for c, col := range columns {
			if !slices.Contains(q.tables, col.table) || rng.IntN(5) < 2 {
				continue
			}
			p := predicate{c, rng.IntN(3), db.values[c][rng.IntN(len(db.values[c]))]}
			if p.operator == equal && col.size > 200 {
				p.operator = 2 * rng.IntN(2) // one identifier in a thousand can only be memorised
			}
			q.predicates = append(q.predicates, p)
		}
		if rows := db.count(q); rows > 0 {
			return q, rows
		}
	}
}

func (q query) encode() []float64 {
	x := make([]float64, inputs)
	for row, table := range q.tables {
		tableSet.mark(x, row, table)
	}
	for row, table := range q.tables[1:] {
		joinSet.mark(x, row, 1+table)
	}
	if len(q.tables) == 1 {
		joinSet.mark(x, 0, 0)
	}
	predicateSet.mark(x, 0) // in use even if there is no predicate, so that the mean is defined
	for row, p := range q.predicates {
		predicateSet.mark(x, row, p.column, operatorCell+p.operator)
		x[predicateSet.at(row, constantCell)] = float64(p.constant) / float64(columns[p.column].size-1)
	}
	return x
}

func encodeRows(rows float64) float64 { return math.Log(rows) / logRowsAtMost }

func features() []uint.Feature {
	all := make([]uint.Feature, inputs)
	for k := range all {
		all[k] = uint.Feature{Name: fmt.Sprint("padding_", k), Group: "padding", Values: []float64{0}}
	}
	predicateCells := slice.Map(columns[:], func(c column) string { return c.name })
	for s, cells := range map[set][]string{
		tableSet:     tableNames[:],
		predicateSet: append(predicateCells, "less", "equal", "greater", "constant"),
		joinSet:      append([]string{"none"}, tableNames[:title]...),
	} {
		for row := range s.rows {
			for cell, name := range slices.Concat(cells, []string{"used"}) {
				f := uint.Feature{Name: fmt.Sprintf("%s%d_%s", s.name, row+1, name), Group: s.name + "s", Max: 1, Values: []float64{0, 1}}
				if name == "constant" {
					f.Group, f.Values = "constants", nil
				}
				all[s.at(row, cell)] = f
			}
		}
	}
	return all
}
