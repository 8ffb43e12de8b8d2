package cardinality

import (
	"math"
	"sync"

	"github.com/uintlab/uintlab/models/internal/system"
)

// The database has the shape of the film database that NN4SysBench queries:
// titles, and five tables that refer to them. Its rows are generated.
const (
	titleCount = 4000
	title      = 5 // the last table
	kindColumn = 7
	yearColumn = 8
)

var tableNames = [...]string{"cast_info", "movie_companies", "movie_info", "movie_info_idx", "movie_keyword", "title"}

// A column holds whole numbers from 0 up to, but without, its size.
type column struct {
	name        string
	table, size int
}

var columns = [...]column{
	{"person_id", 0, 1000}, {"role_id", 0, 11}, {"company_id", 1, 500}, {"company_type_id", 1, 4},
	{"info_type_id", 2, 20}, {"info_idx_type_id", 3, 5}, {"keyword_id", 4, 800},
	{"kind_id", title, 7}, {"production_year", title, 120},
}

type database struct {
	titles [len(tableNames)][]int // for each row of each table, the title that it belongs to
	values [len(columns)][]int
}

// data makes kind, year, the number of referring rows and their values all depend on each other.
var data = sync.OnceValue(func() *database {
	rng, db := system.World.Rand(2), &database{}
	put := func(c int, share float64) {
		db.values[c] = append(db.values[c], int(min(max(share, 0), 0.9999)*float64(columns[c].size)))
	}
	for id := range titleCount {
		year := math.Pow(rng.Float64(), 0.35)
		kind := year*year*rng.Float64() + 0.1*rng.NormFloat64()
		fame := math.Exp(2.5*(year-0.75) - 2*kind + 0.5*rng.NormFloat64())
		db.titles[title] = append(db.titles[title], id)
		put(kindColumn, kind)
		put(yearColumn, year)
		for table, fanOut := range []float64{12, 3, 8, 2, 5} {
			for range int(fanOut*fame + rng.Float64()) {
				db.titles[table] = append(db.titles[table], id)
				share := []float64{year * year, 1 - kind}[table%2] * math.Pow(rng.Float64(), 0.6)
				for c := range columns {
					if columns[c].table == table {
						put(c, share+0.08*rng.NormFloat64())
					}
				}
			}
		}
	}
	return db
})

// count runs q.
func (db *database) count(q query) (rows float64) {
	var perTitle [3][titleCount]int32
	for i, table := range q.tables {
		db.scan(table, q.predicates, &perTitle[i])
	}
	for id := range titleCount {
		joined := 1.0
		for i := range q.tables {
			joined *= float64(perTitle[i][id])
		}
		rows += joined
	}
	return rows
}

// scan counts each title's rows in a table that meet the predicates on that table.
func (db *database) scan(table int, predicates []predicate, perTitle *[titleCount]int32) {
	// A table has at most two columns, which are neighbours. Without a predicate, a test passes every row.
	tested, low, width := [2][]int{db.titles[table], db.titles[table]}, [2]int{}, [2]uint{titleCount, titleCount}
	for _, p := range predicates {
		if columns[p.column].table == table {
			k := p.column % 2
			from, to := p.accepted()
			tested[k], low[k], width[k] = db.values[p.column], from, uint(to-from)
		}
	}
	for row, id := range db.titles[table] {
		perTitle[id] += bit(uint(tested[0][row]-low[0]) < width[0]) & bit(uint(tested[1][row]-low[1]) < width[1])
	}
}

func bit(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

// independent estimates q as a textbook optimiser does: from an exact histogram
// of each column, taking the columns as independent and the joins as uniform.
func (db *database) independent(q query) float64 {
	rows := float64(titleCount)
	for _, table := range q.tables {
		rows *= float64(len(db.titles[table])) / titleCount
	}
	for _, p := range q.predicates {
		table := columns[p.column].table
		rows *= db.count(query{[]int{table}, []predicate{p}}) / float64(len(db.titles[table]))
	}
	return max(rows, 1)
}
