package datasets

import (
	"context"
	_ "embed" // for the pools
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/uint"
)

// An encoded SQL query has 11 rows of 14: three tables, six predicates and two joins.
const (
	rowWidth       = 14
	firstPredicate = 3
	firstJoin      = 9
	queryInputs    = 11 * rowWidth
	inUseAt        = 6 // in a table's or join's row
	lessAt         = 9 // in a predicate's row, as are the next three
	greaterAt      = 11
	constantAt     = 12
	predicateUseAt = 13
	logOfMostRows  = 19.94772801931604
)

var (
	tables  = []string{"cast_info", "movie_companies", "movie_info", "movie_info_idx", "movie_keyword", "title"}
	joins   = []string{"", "t.id=ci.movie_id", "t.id=mc.movie_id", "t.id=mi.movie_id", "t.id=mi_idx.movie_id", "t.id=mk.movie_id"}
	columns = []column{
		{"ci.person_id", 1, 4061926}, {"ci.role_id", 1, 11}, {"mc.company_id", 1, 234997},
		{"mc.company_type_id", 1, 2}, {"mi.info_type_id", 1, 110}, {"mi_idx.info_type_id", 99, 113},
		{"mk.keyword_id", 1, 134170}, {"t.kind_id", 1, 7}, {"t.production_year", 1880, 2019},
	}
)

const queryFolder = nn4sys + "Benchmarks/src/mscn/mscn_resources/"

// Line r of these has a query, its twin with other constants, and their two counts.
var queryFiles = []string{queryFolder + "query.txt", queryFolder + "dopple_query.txt", queryFolder + "label_range.txt"}

type column struct {
	name     string
	min, max float64
}

func cardinalityTemplates() []template {
	return []template{
		{
			Template: Template{"cardinality", "between two queries, the estimate stays between their true counts"},
			networks: map[string]string{"small": "mscn_128d", "large": "mscn_2048d", "stand-in": "mscn_stand_in"},
			entries:  true,
			unit:     true,
			pool:     cardinalityPool,
		},
		{
			Template: Template{"cardinality-dual", "fading a query's inequalities moves the estimate one way only"},
			networks: map[string]string{"small": "mscn_128d_dual", "large": "mscn_2048d_dual", "stand-in": "mscn_stand_in_dual"},
			entries:  true,
			unit:     true,
			pool:     cardinalityDualPool,
			wrap:     uint.Dual,
		},
	}
}

func cardinalityPool(j *job) (pool, error) {
	if j.Model == nil && j.Size == "large" {
		return publishedCardinalityPool(j.Context, "2048d")
	} else if j.Model == nil {
		return publishedCardinalityPool(j.Context, "128d")
	}
	if err := j.fitsLabelled(queryInputs); err != nil {
		return pool{}, err
	}
	var pairs []int // of inputs that differ in constants alone, with different counts between them
	for i := 0; i+1 < len(j.Inputs); i += 2 {
		if j.Targets[i][0] != j.Targets[i+1][0] && sameButConstants(j.Inputs[i], j.Inputs[i+1]) {
			pairs = append(pairs, i)
		}
	}
	return pool{len(pairs), func(k int) entry {
		i := pairs[k]
		return between(j.Inputs[i], j.Inputs[i+1], j.Targets[i][0], j.Targets[i+1][0])
	}}, nil
}

func sameButConstants(a, b []float64) bool {
	return !slices.ContainsFunc(slice.Span(0, len(a)), func(i int) bool { return a[i] != b[i] && i%rowWidth != constantAt })
}

func between(a, b []float64, countA, countB float64) entry {
	spanned := entryAt(slices.Clone(a), atMost(queryInputs, min(countA, countB)), atLeast(queryInputs, max(countA, countB)))
	for i := range a {
		spanned.Lo[i], spanned.Hi[i], spanned.at[i] = min(a[i], b[i]), max(a[i], b[i]), (a[i]+b[i])/2
	}
	return spanned
}

func publishedCardinalityPool(ctx context.Context, network string) (pool, error) {
	var lines [3][]string
	for i, name := range queryFiles {
		data, err := readPublished(ctx, name)
		if err != nil {
			return pool{}, err
		}
		lines[i] = strings.Split(string(data), "\n")
	}
	rows := poolRows(network)
	return pool{len(rows), func(i int) entry {
		low, high, _ := strings.Cut(strings.TrimSpace(lines[2][rows[i]]), ",")
		return between(encode(lines[0][rows[i]]), encode(lines[1][rows[i]]), scaledCount(low), scaledCount(high))
	}}, nil
}

//go:embed pools.txt
var poolTable string

func poolRows(network string) []int {
	_, rest, _ := strings.Cut(poolTable, "\n"+network)
	line, _, _ := strings.Cut(rest, "\n")
	var rows []int
	at := 0
	for i, field := range strings.Fields(line) {
		run, _ := strconv.Atoi(field)
		if i%2 == 1 {
			rows = append(rows, slice.Span(at, run)...)
		}
		at += run
	}
	return rows
}

// cardinalityDualPool has the queries whose inequalities all point one way.
func cardinalityDualPool(j *job) (pool, error) {
	queries := slices.Clone(j.Inputs)
	if j.Model == nil {
		data, err := readPublished(j.Context, queryFiles[0])
		if err != nil {
			return pool{}, err
		}
		for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(data)))) {
			queries = append(queries, encode(line))
		}
	} else if err := j.fits(queryInputs, 1); err != nil {
		return pool{}, err
	}
	queries = slices.DeleteFunc(queries, func(x []float64) bool {
		return (len(flags(x, lessAt)) == 0) == (len(flags(x, greaterAt)) == 0)
	})
	return pool{len(queries), func(i int) entry { return faded(queries[i]) }}, nil
}

// faded lets the operator flags of x's second copy range from off to nearly on.
func faded(x []float64) entry {
	set, bad := flags(x, lessAt), atLeast(2*queryInputs, 1e-5)
	if len(set) == 0 {
		set, bad = flags(x, greaterAt), atMost(2*queryInputs, -1e-5)
	}
	b := entryAt(slices.Concat(x, x), bad)
	for _, at := range set {
		at += queryInputs
		b.Lo[at], b.Hi[at], b.at[at] = 0, 0.9999, 0.9999
	}
	return b
}

// flags returns the places in x where a predicate has the operator.
func flags(x []float64, operator int) []int {
	var set []int
	for row := firstPredicate; row < firstJoin; row++ {
		if x[row*rowWidth+operator] == 1 {
			set = append(set, row*rowWidth+operator)
		}
	}
	return set
}

// encode reads tables#joins#predicates#count from a file whose checksum vouches for its form.
func encode(line string) []float64 {
	x, parts := make([]float64, queryInputs), strings.Split(line, "#")
	rows := slices.Collect(slices.Chunk(x, rowWidth))
	for i, table := range strings.Split(parts[0], ",") {
		rows[i][slices.Index(tables, strings.Fields(table)[0])], rows[i][inUseAt] = 1, 1
	}
	for i, join := range strings.Split(parts[1], ",") {
		rows[firstJoin+i][slices.Index(joins, join)], rows[firstJoin+i][inUseAt] = 1, 1
	}
	for i, predicate := range slices.Collect(slices.Chunk(strings.Split(parts[2], ","), 3)) {
		row, c := rows[firstPredicate+i], slices.IndexFunc(columns, func(c column) bool { return c.name == predicate[0] })
		constant, _ := strconv.ParseFloat(predicate[2], 64)
		row[c], row[lessAt+strings.Index("<=>", predicate[1])], row[predicateUseAt] = 1, 1, 1
		row[constantAt] = float64(float32((constant - columns[c].min) / (columns[c].max - columns[c].min)))
	}
	return x
}

// scaledCount puts a row count on the output's scale. math.Log may be wrong in
// the last place, and differently so on each processor; the checksums of the
// rebuilt files need the logarithm that is correctly rounded.
func scaledCount(text string) float64 {
	count, _ := strconv.ParseFloat(text, 64)
	fraction, exponent := math.Frexp(count)
	sum := new(big.Float).Mul(logOfTwo(), big.NewFloat(float64(exponent)))
	log, _ := sum.Add(sum, preciseLog(fraction)).Float64()
	return log / logOfMostRows
}

var logOfTwo = sync.OnceValue(func() *big.Float { return preciseLog(2) })

// preciseLog sums the series of 2 atanh((v-1)/(v+1)), for v from 1/2 to 2 with few digits.
func preciseLog(v float64) *big.Float {
	power := new(big.Float).SetPrec(128).Quo(big.NewFloat(v-1), big.NewFloat(v+1))
	square, sum, term := new(big.Float).Mul(power, power), new(big.Float), new(big.Float)
	for k := 0.5; k < 32; k++ {
		sum.Add(sum, term.Quo(power, big.NewFloat(k)))
		power.Mul(power, square)
	}
	return sum
}

func cardinalityDescription() uint.Description {
	predicate := []string{lessAt: "less", "equal", "greater", "constant", "used"}
	for i, c := range columns {
		predicate[i] = strings.ReplaceAll(c.name, ".", "_")
	}
	d := uint.Description{Outputs: []uint.Output{{Name: "log_rows", Unit: "ln(rows) / 19.95"}}}
	add := func(kind string, rows int, names ...string) {
		for row := range rows {
			group := fmt.Sprint(kind, row+1)
			for c := range rowWidth {
				name := fmt.Sprint("padding", c)
				if c < len(names) {
					name = names[c]
				}
				d.Features = append(d.Features, uint.Feature{Name: group + "_" + name, Group: group, Max: 1})
			}
		}
	}
	add("table", firstPredicate, slices.Concat(tables, []string{"used"})...)
	add("predicate", firstJoin-firstPredicate, predicate...)
	add("join", 2, "none", "ci", "mc", "mi", "mi_idx", "mk", "used")
	return d
}
