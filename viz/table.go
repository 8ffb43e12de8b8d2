package viz

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/uintlab/uintlab/internal/support/about"
	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
)

// Table is rows of values under named columns. A cell may hold anything that Go
// prints; numbers, uint.Bracket and uint.Interval keep all their digits in CSV.
type Table struct {
	Title   string
	Columns []string
	Rows    [][]any
	Note    string // below the table, such as where its figures come from

	from card.Table // the result's own, which says how its columns are printed and which rows tell nothing
}

// NewTable starts a table with no rows.
func NewTable(title string, columns ...string) *Table { return &Table{Title: title, Columns: columns} }

// Add appends a row and returns t, or a new table if t is nil. A nil or missing cell is blank.
func (t *Table) Add(cells ...any) *Table {
	if t == nil {
		t = &Table{}
	}
	t.Rows = append(t.Rows, slices.Clone(cells))
	return t
}

// String lays out as much of the table as fits a screen.
func (t *Table) String() string {
	if t == nil {
		return "<nil>"
	}
	return view{Card: card.Card{Table: t.inner()}}.text()
}

func (t *Table) inner() *card.Table {
	inner := t.from
	inner.Title, inner.Columns, inner.Rows, inner.Note = t.Title, t.Columns, t.Rows, t.Note
	// The quiet rows are known by their place, so they count only while the user has left them there.
	last := func(rows [][]any) [][]any { return rows[max(0, len(rows)-inner.Quiet):] }
	if !slices.EqualFunc(last(t.Rows), last(t.from.Rows), func(a, b []any) bool { return len(a) > 0 && &a[0] == &b[0] }) {
		inner.Quiet = 0
	}
	return &inner
}

func publicTable(t *card.Table) *Table {
	return &Table{Title: t.Title, Columns: t.Columns, Rows: slices.Clone(t.Rows), Note: t.Note, from: *t}
}

// RanOn returns what it takes to repeat a notebook: the versions of UINT Lab and
// Go, the processor, the seed, and the checksum of each model's network.
// A notebook that draws no random numbers of its own gives the seed 0.
func RanOn(seed int, models ...*uint.Model) *Table {
	t := NewTable("What this ran on", "part", "which")
	t.Add("UINT Lab", about.Version())
	t.Add("Go", fmt.Sprintf("%s on %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH))
	t.Add("processor", about.Processor()+", "+words.Count(runtime.GOMAXPROCS(0), "core"))
	t.Add("seed", fmt.Sprint(seed))
	for _, m := range models {
		if m != nil {
			t.Add(m.Name+", "+m.Origin.String(), "SHA-256 "+m.SHA256)
		}
	}
	return t
}
