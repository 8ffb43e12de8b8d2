//go:build jupyter

package kernel

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// A sheet is a table of a notebook, or of the reference.
type sheet []map[string]string

func reference(t *testing.T, file string) sheet {
	t.Helper()
	return testenv.Rows(t, testenv.Reference(file))
}

// where keeps the rows that match each column and value. A value may list alternatives between bars.
func (s sheet) where(pairs ...string) sheet {
	return slices.DeleteFunc(slices.Clone(s), func(row map[string]string) bool {
		for pair := range slices.Chunk(pairs, 2) {
			if row[pair[0]] != pair[1] && !slices.Contains(strings.Split(pair[1], "|"), row[pair[0]]) {
				return true
			}
		}
		return false
	})
}

// one returns the first row that matches.
func (s sheet) one(t *testing.T, pairs ...string) map[string]string {
	t.Helper()
	rows := s.where(pairs...)
	if len(rows) == 0 {
		t.Fatalf("no row has %q", pairs)
	}
	return rows[0]
}

func (s sheet) count(pairs ...string) string { return strconv.Itoa(len(s.where(pairs...))) }

// sheet returns a table that must have so many rows.
func (p page) sheet(t *testing.T, title string, rows int) sheet {
	t.Helper()
	s := p.table(t, title)
	if len(s) != rows {
		t.Fatalf("%q has %d rows, want %d", title, len(s), rows)
	}
	return s
}

// ends reads a number, or a bracket of two.
func ends(t *testing.T, text string) (lower, upper float64) {
	t.Helper()
	var values []float64
	for word := range strings.SplitSeq(strings.Trim(text, "[]"), ", ") {
		v, err := strconv.ParseFloat(strings.Replace(word, "∞", "Inf", 1), 64)
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, v)
	}
	return values[0], values[len(values)-1]
}

// agrees allows for the six digits that are shown, and for the solver's precision.
func agrees(t *testing.T, row map[string]string, column, want string) {
	t.Helper()
	lower, upper := ends(t, row[column])
	exact, _ := ends(t, want)
	if slack := 2e-7 + 1e-5*math.Abs(exact); !(exact-slack <= lower && upper <= exact+slack) {
		t.Errorf("%s should be %s in %v", column, want, row)
	}
}

// reads checks the text of a row, given as pairs of a column and its value.
func reads(t *testing.T, row map[string]string, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if row[pair[0]] != pair[1] {
			t.Errorf("%s should be %q in %v", pair[0], pair[1], row)
		}
	}
}

// finds checks that a row says "reproduced", or else gives a known reason.
func finds(t *testing.T, row map[string]string, reproduced bool) {
	t.Helper()
	text := row["finding"]
	explained := strings.HasPrefix(text, "differs, because ") && !strings.Contains(text, "not explained")
	if reproduced && text != "reproduced" || !reproduced && !explained {
		t.Errorf("reproduced should be %v in %v", reproduced, row)
	}
}
