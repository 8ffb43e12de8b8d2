package viz

import (
	"encoding/csv"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

func saved(t *testing.T, v any, extension string, options ...Option) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "new folder", "out"+extension)
	if err := Save(v, path, options...); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func TestCSVKeepsNumbersAndDisarmsText(t *testing.T) {
	table := NewTable("title", "=name", "value", "bracket").
		Add("=1+1", -1.0/3, uint.Bracket{Lower: 0.1, Upper: math.Inf(1)}).
		Add(" @SUM(A1)", -2, 7.5).
		Add("a,\"b\"\nc", 1500*time.Millisecond).
		Add("-2+3", math.NaN(), nil, "\textra").
		Add("-1.5")
	got, err := csv.NewReader(strings.NewReader(saved(t, table, ".csv"))).ReadAll()
	want := [][]string{
		{"'=name", "value", "bracket lower", "bracket upper", ""},
		{"'=1+1", "-0.3333333333333333", "0.1", "Inf", ""},
		{"' @SUM(A1)", "-2", "7.5", "7.5", ""},
		{"a,\"b\"\nc", "1.5", "", "", ""},
		{"'-2+3", "", "", "", "'\textra"},
		{"-1.5", "", "", "", ""},
	}
	if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("error %v, got\n%q\nwant\n%q", err, got, want)
	}
}

func TestACSVHasTheAnswerOnEveryRow(t *testing.T) {
	m, x := toy()
	verified := func(p uint.Property) *uint.Result { return uint.Must(uint.Verify(m, p, uint.RealArithmetic())) }
	for _, c := range []struct {
		result        any
		rows          int
		verdict, name string
		value         float64
	}{
		{verified(uint.Formula("load > 0.9", "rate < 1.75")), 3, "violated", "margin", -0.25},
		{verified(uint.Formula("load > 0.9", "rate < 2.5")), 3, "holds", "margin", 0.5},
		{verified(uint.ErrorBound([][]float64{x}, [][]float64{{0.5}}, 0.125)), 1, "holds", "margin", 0.125},
		{verified(uint.Formula("load > 0.9 && load < 0.1", "rate < 0")), 1, "vacuous", "", 0},
		{uint.Must(uint.Radius(m, x, uint.Features("load"), uint.RealArithmetic())), 3, "", "least ε", 0.125},
	} {
		path := filepath.Join(t.TempDir(), "answer.csv")
		rows := testenv.Rows(t, uint.Must(path, Save(c.result, path)))
		for _, row := range rows {
			lower, _ := strconv.ParseFloat(row[c.name+" lower"], 64)
			upper, _ := strconv.ParseFloat(row[c.name+" upper"], 64)
			if len(rows) != c.rows || row["verdict"] != c.verdict || lower > c.value || upper < c.value || upper-lower > 1e-6 {
				t.Errorf("one of %d rows is %v for %v", len(rows), row, c.result)
			}
		}
	}
}

func TestJSONIsTheWholeResult(t *testing.T) {
	m, x := toy()
	r, path := uint.Must(uint.Radius(m, x)), filepath.Join(t.TempDir(), "r.JSON")
	if loaded, err := uint.LoadResult(uint.Must(path, Save(r, path))); err != nil || loaded.String() != r.String() {
		t.Errorf("error %v, loaded %v", err, loaded)
	}
	if err := Save(NewTable("", "a"), path); err == nil || !strings.Contains(err.Error(), "only a result") {
		t.Errorf("error %v", err)
	}
}

func TestTextStaysText(t *testing.T) {
	table := NewTable("50% & $5", "a_b", "ε").Add("[x] | <b>\\input{y}\nz", 1)
	table.Note = "*#1*"
	wantParts(t, saved(t, table, ".md"), `**50% \& \$5**`, `| \[x\] \| \<b\>\\input{y} z |   1 |`, "| --- | --: |", `*\*\#1\**`)
	wantParts(t, saved(t, table, ".tex"), `\caption{50\% \& \$5}`, `{lr}`, `a\_b`, `$\varepsilon$`,
		`{[}x{]} \textbar{} \textless{}b\textgreater{}\textbackslash{}input\{y\} z`, `{*}\#1{*}`)
	wantParts(t, saved(t, table, ".html"), "&lt;b&gt;", "50% &amp; <span>$</span>5")
}

func TestLargeTableIsCutOnScreenOnly(t *testing.T) {
	table := NewTable("", "n")
	for i := range 5000 {
		table.Add(slices.Repeat([]any{i}, 20)...)
	}
	html, text, err := render(table)
	if err != nil || len(html) > 64<<10 {
		t.Errorf("error %v, %d bytes", err, len(html))
	}
	wantParts(t, text, "4960 more rows and 4 more columns")
	if lines := strings.Count(saved(t, table, ".csv"), "\n"); lines != 5001 {
		t.Errorf("%d lines saved", lines)
	}
}

func TestTableOfStructs(t *testing.T) {
	type times struct{ MeanSeconds float64 }
	table, err := TableOf([]struct {
		Name   string
		Peer   times
		Margin uint.Bracket
		Cases  []int
		hidden int
	}{{"a", times{2.5}, uint.Bracket{Lower: 1, Upper: 2}, nil, 0}})
	if want := "Name  Peer Mean Seconds  Margin\na                   2.5  [1, 2]"; err != nil || table.String() != want {
		t.Errorf("error %v, table:\n%s", err, table)
	}
}

func TestOnlyOurOwnSlicesShowAsTables(t *testing.T) {
	if _, text, err := render([]uint.Output{{Name: "rate", Unit: "kbps"}}); err != nil || text != "Name  Unit\nrate  kbps" {
		t.Errorf("error %v, text %q", err, text)
	}
	if _, _, err := render([]csv.ParseError{{}}); !errors.Is(err, errUnknown) {
		t.Errorf("error %v", err)
	}
}

func TestFailedSaveKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.svg")
	if err := os.WriteFile(path, []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
	for cause, v := range map[string]any{"nothing to plot": NewTable("", "a"), "int is not": 3, "nil is not": (*uint.Result)(nil), "inches wide": &Figure{}} {
		if err := Save(v, path); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) {
			t.Errorf("error %v, want %q", err, cause)
		}
	}
	if data, _ := os.ReadFile(path); string(data) != "old" {
		t.Errorf("the file now holds %q", data)
	}
	if err := Save(NewTable("", "a"), path+"/t.csv"); err == nil || strings.Count(err.Error(), "t.csv") != 1 {
		t.Errorf("error %v, want the file named once", err)
	}
	if err := Save(NewTable("", "a"), path+".xls"); err == nil || !strings.Contains(err.Error(), "must end in") {
		t.Errorf("error %v", err)
	}
}
