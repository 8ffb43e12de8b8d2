package cardinality

import (
	"slices"
	"testing"

	"github.com/uintlab/uintlab/models/internal/system"
)

// hashJoin counts q's rows from the meaning of its operators alone.
func hashJoin(db *database, q query) (rows float64) {
	var joined map[int]float64
	for _, table := range q.tables {
		next := map[int]float64{}
		for row, id := range db.titles[table] {
			if slices.ContainsFunc(q.predicates, func(p predicate) bool {
				if columns[p.column].table != table {
					return false
				}
				v := db.values[p.column][row]
				return ![]bool{v < p.constant, v == p.constant, v > p.constant}[p.operator]
			}) {
				continue
			}
			if next[id] += joined[id]; joined == nil {
				next[id]++
			}
		}
		joined = next
	}
	for _, n := range joined {
		rows += n
	}
	return rows
}

func TestCountsAreTrue(t *testing.T) {
	rng := system.Testing.Rand(1)
	for range 200 {
		if q, rows := data().draw(rng); rows != hashJoin(data(), q) {
			t.Fatalf("%+v counts %v rows, and has %v", q, rows, hashJoin(data(), q))
		}
	}
}

func TestQueriesHaveThePublishedLayout(t *testing.T) {
	want := make([]float64, 154)
	for _, cell := range [][2]int{{0, 5}, {0, 6}, {1, 1}, {1, 6}, {3, 8}, {3, 11}, {3, 12}, {3, 13}, {9, 2}, {9, 6}} {
		want[14*cell[0]+cell[1]] = 1
	}
	if got := (query{[]int{title, 1}, []predicate{{yearColumn, greater, 119}}}).encode(); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestPairsWidenOneConstant(t *testing.T) {
	e := pairs(100)
	for i := 0; i < len(e.X); i += 2 {
		for k := range inputs {
			if (e.X[i][k] != e.X[i+1][k]) != (k == predicateSet.at(0, constantCell)) || e.Y[i][0] > e.Y[i+1][0] {
				t.Fatalf("pair %d is wrong at input %d, or its count falls", i/2, k)
			}
		}
	}
}
