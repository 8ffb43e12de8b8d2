package vnnlib

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/logictest"
)

// Each of these makes line 1 of a specification for two inputs and two outputs.
const (
	declared = "(declare-const X_0 Real)(declare-const X_1 Real)(declare-const Y_0 Real)(declare-const Y_1 Real)\n"
	network  = "(vnnlib-version <2.0>)(declare-network n (declare-input A float32 [1, 2] initialized) (declare-output U real []) (declare-output V Real [1]))\n"
)

// parseFrom is Read for a text that is in no file.
func parseFrom(ctx context.Context, name string, r io.Reader, inputs, outputs int) (*query.Query, error) {
	spec, err := newParser(ctx, name, r, inputs, outputs).parse()
	return spec.Query, err
}

func parse(t testing.TB, text string) *query.Query {
	t.Helper()
	q, err := parseFrom(t.Context(), "spec", strings.NewReader(text), 2, 2)
	if err != nil {
		t.Fatalf("%.200s: %v", text, err)
	}
	return q
}

var meanings = []struct {
	text  string
	holds func(x0, x1, y0, y1 float64) bool
}{
	{declared + "(assert (<= X_0 1))(assert (>= X_0 -1e0))\t(assert (>= Y_0 Y_1)) ; (assert false)",
		func(x0, _, y0, y1 float64) bool { return math.Abs(x0) <= 1 && y0 >= y1 }},
	{"\uFEFF\r\n; é\r\n" + declared + declared + "(assert\r\n(or (and (<= Y_0 -.5e+1)) (and (>= Y_1 +1.))))\r\n",
		func(_, _, _, y1 float64) bool { return y1 >= 1 }},
	{declared + "(assert (or (and (>= X_0 1) (<= X_1 0)) (and (<= X_0 -1))))(assert (or (<= Y_0 0) (<= Y_1 0)))(assert (>= Y_0 -1))",
		func(x0, x1, y0, y1 float64) bool {
			return (x0 >= 1 && x1 <= 0 || x0 <= -1) && min(y0, y1) <= 0 && y0 >= -1
		}},
	{declared + "(assert (not (and (>= X_0 0) (<= X_0 1) (<= Y_0 0) (or (< X_1 0) (not (> Y_1 1))))))",
		func(x0, x1, y0, y1 float64) bool { return x0 < 0 || x0 > 1 || y0 > 0 || x1 >= 0 && y1 > 1 }},
	{declared + "(assert (=> (= X_0 X_1 1) (distinct Y_0 0) (< 0 Y_1 2)))",
		func(x0, x1, y0, y1 float64) bool { return x0 != 1 || x1 != 1 || y0 == 0 || y1 == 1 }},
	{declared + "(assert (<= (+ (* 2 X_0 0.5) (- Y_0) (/ Y_1 2 2) 1) (- X_1 Y_1 (- 1))))",
		func(x0, x1, y0, y1 float64) bool { return x0-y0+y1/4 <= x1-y1 }},
	{declared + "(assert (>= (/ (+ Y_0 Y_0 Y_0 X_1) 3) 1))(assert (<= (- (/ (* 5 X_0) 10) (/ Y_1 -6 0.5)) (/ 1 2)))",
		func(x0, x1, y0, y1 float64) bool { return 3*y0+x1 >= 3 && 3*x0+2*y1 <= 3 }},
	{declared + "\r; old Mac\r(assert (and (<=  X_0 1) (<= (- 1) X_1) (>= 0 Y_0)))\f\x1a",
		func(x0, x1, y0, _ float64) bool { return x0 <= 1 && x1 >= -1 && y0 <= 0 }},
	{declared + "(assert (and))(assert (or false (<= 1 0) (> (* 3 X_0) 1)))",
		func(x0, _, _, _ float64) bool { return x0 >= 1 }},
	{declared + "(assert (let ((X_0 X_1) (X_1 X_0)) (and (<= X_0 0) (>= X_1 1))))(assert (<= X_0 1))",
		func(x0, x1, _, _ float64) bool { return x1 <= 0 && x0 == 1 }},
	{`(set-logic QF_LRA)(set-info :source |two
		) lines|)(set-info :note "a "") quote")(declare-fun X_0 () Real)(declare-fun |X_1| () Real)` + declared + `
		(define-fun third () Real (/ 1 3))(define-const low Bool (< Y_0 third))
		(assert (! (let ((p (or low (> X_0 0)))) (or (and p (> Y_1 0)) (and (not p) (< Y_1 0)))) :named bad))
		(check-sat)(get-value (X_0 (+ X_1 1)))(exit) anything`,
		func(x0, _, y0, y1 float64) bool { return y1 != 0 && (y0 <= 0 || x0 > 0) == (y1 > 0) }},
	{network + "(assert (and (>= A[0,1] 0.0) (<= A[ 0, 0 ] V[0]) (!= U 1.0) (<= U 1)))(assert (== A[0,0] 1))",
		func(x0, x1, y0, y1 float64) bool { return x1 >= 0 && x0 == 1 && y1 >= 1 && y0 < 1 }},
	{"// a (comment | \"\n\nx0 >= -1\r\nx0 <= 1\n// another\nx1 = 2e0\n+y0 -2.5y1 -x0 <= 0",
		func(x0, x1, y0, y1 float64) bool { return math.Abs(x0) <= 1 && x1 == 2 && y0-2.5*y1-x0 <= 0 }},
}

func TestSpecificationsMeanWhatTheySayAndSurviveWriting(t *testing.T) {
	grid := logictest.Grid(4, -2, -1, 0, 1, 2)
	for _, c := range meanings {
		q := parse(t, c.text)
		again := rewritten(t, q)
		for _, p := range grid {
			if want := c.holds(p[0], p[1], p[2], p[3]); logictest.Meets(q, p...) != want || logictest.Meets(again, p...) != want {
				t.Errorf("%s\nat %v: want %v", c.text, p, want)
				break
			}
		}
	}
}

func rewritten(t testing.TB, q *query.Query) *query.Query {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, q); err != nil {
		t.Fatal(err)
	}
	return parse(t, text.String())
}

func TestBoundsGoIntoBoxesAndNeighboursMerge(t *testing.T) {
	q := parse(t, declared+`(assert (or
		(and (>= X_0 0) (<= X_0 1) (<= Y_0 0)) (and (<= X_0 1) (>= X_0 0) (>= Y_0 5e-324))
		(and (>= X_0 2) (<= X_0 1) (< X_1 3))))`)
	inf := math.Inf(1)
	bound := func(v int, coef, c float64, strict bool) query.Case {
		return query.Case{{Linear: query.Linear{Terms: []query.Term{{Var: v, Coef: coef}}, Const: c}, Strict: strict}}
	}
	want := []query.Region{
		{Lo: []float64{0, -inf}, Hi: []float64{1, inf}, Cases: []query.Case{bound(2, 1, 0, false), bound(2, -1, 5e-324, false)}},
		{Lo: []float64{2, -inf}, Hi: []float64{1, 3}, Cases: []query.Case{bound(1, 1, -3, true)}},
	}
	for _, got := range []*query.Query{q, rewritten(t, q)} {
		if !reflect.DeepEqual(got.Regions, want) {
			t.Errorf("got %+v", got.Regions)
		}
	}
}

var mistakes = [][2]string{
	{declared, "spec:2:1: the specification asserts nothing"},
	{"hello", `spec:1:1: expected a command such as (assert ...), found "hello"`},
	{"\xff\xfe(\x00", "spec:1:1: the text is in UTF-16"},
	{"(declare-const X_2 Real)", "spec:1:16: X_2 does not fit the model, which has 2 inputs"},
	{"(declare-const X_0 Real)(assert (<= X_0 1))", "spec:1:44: X_1 is never declared, but the model has 2 inputs and 2 outputs"},
	{"(declare-const X_0 Int)", `spec:1:20: expected the sort Real, found "Int"`},
	{"(declare-const speed Real)", `spec:1:16: cannot declare "speed"`},
	{"(declare-fun X_0 (Real) Real)", "spec:1:19: functions with parameters"},
	{"(assert (<= X_0 1))", `spec:1:13: "X_0" is neither a number nor a declared name`},
	{declared + "(assert (<= Y_2 1))", "spec:2:13: Y_2 does not fit the model, which has 2 outputs"},
	{declared + "(assert (<= X_18446744073709551616 1))", "spec:2:13:"},
	{declared + "(assert (<= X_0 1e999))", `spec:2:17: the number "1e999" is too large`},
	{declared + "\r\r\n(assert (<= X_0 0,5))", `spec:4:17: "0,5" is not a number: write a decimal point`},
	{`x0 <= ""`, "spec:1:7: expected a number"},
	{declared + "(assert (<= X_0 nan))", `spec:2:17: "nan" is neither`},
	{declared + "(assert (<= X_0 1e))", `spec:2:17: "1e" is neither`},
	{declared + "(assert (<= X_0 1.2.3))", `spec:2:17: "1.2.3" is neither`},
	{declared + "(assert (or\n  (and (<= X_0 1)", "spec:3:3: this ( is never closed"},
	{declared + "(assert (<= X_0 1)))", `spec:2:20: expected a command such as (assert ...), found ")"`},
	{declared + "(assert (<= X_0 1) (<= X_1 1))", "spec:2:20: expected ) to close the ( at 2:1"},
	{declared + "(assert (<= X_0))", "spec:2:9: this needs at least 2 arguments, but has 1"},
	{declared + "(assert (=>))", "spec:2:9: => needs at least 2 arguments"},
	{declared + "(assert X_0)", "spec:2:9: expected a condition"},
	{declared + "(assert (<= true 1))", "spec:2:13: expected a number"},
	{declared + "(assert (<= (* X_0 Y_0) 1))", "spec:2:13: a product of variables is not linear"},
	{declared + "(assert (<= (/ 1 X_0) 1))", "spec:2:13: a division by a variable"},
	{declared + "(assert (<= (/ X_0 0) 1))", "spec:2:13: this divides by zero"},
	{declared + "(assert (<= (* 1e200 1e200) X_0))", "spec:2:13: the result is too large"},
	{declared + "(assert (<= (+ X_0 1e308) -1e308))", "spec:2:9: the difference of the two sides is too large"},
	{declared + "(assert (xor true true))", `spec:2:10: the operator "xor" is not supported`},
	{declared + "(assert (and (let ((a true)) a) a))", `spec:2:33: "a" is neither`},
	{declared + "(push 1)", `spec:2:2: the command "push" is not supported`},
	{declared + "(check-sat)(assert true)", "spec:2:12: an assertion follows check-sat"},
	{declared + "(define-fun X_0 () Real 1)", `spec:2:13: the name "X_0" is taken`},
	{declared + `(echo "open`, `spec:2:7: this " is never closed`},
	{declared + "(assert (<= X_0 0." + strings.Repeat("1", maxWord) + "))", "spec:2:17: a name or number is longer"},
	{declared + "(assert " + strings.Repeat("(not ", 20_000), "brackets nest more than 10000 deep"},
	{declared + "(assert (or (<= Y_0 -1) (and" + strings.Repeat("(or (<= Y_0 0) (<= Y_1 0))", 60) + ")))", "spec:2:1: in the assertions up to here, the condition is too large"},
	{"(vnnlib-version <3.0>)", `spec:1:17: version "<3.0>"`},
	{"(declare-network n (declare-input A real [3]) (declare-output B real [2]))", `spec:1:1: the network "n" has 3 inputs and 2 outputs, but the model has 2 and 2`},
	{"(declare-network n (declare-input A text [2]))", "spec:1:37: expected"},
	{"(declare-network n (declare-input A real [0]))", "spec:1:42: expected a shape"},
	{network + "(assert (<= A[0,2] 1))", `spec:2:13: "A[0,2]" is not an element of a tensor of shape [1,2]`},
	{network + "(assert (<= A[1] 1))", "spec:2:13:"},
	{network + "(assert (<= X_0 1))", `spec:2:13: "X_0" is neither`},
	{network + "(declare-network n (declare-input B real [2]) (declare-output W real [2]))", `spec:2:1: the network "n" is declared twice`},
	{network + secondCopy, "spec:2:1: a specification of several networks cannot be used here"},
	{"x0 >= 0\ny2 <= 1", "spec:2:1: y2 does not fit the model, which has 2 outputs"},
	{"x0 >=\n1", "spec:1:6: the line ends without a number"},
	{"x0 < 1", "spec:1:4: expected a term"},
	{"x0 <= 1 x1 <= 1", "spec:1:9: expected the end of the line"},
	{"h_1_2 <= 0", "spec:1:1: constraints on hidden neurons"},
}

func TestMistakesGetPlaceAndCause(t *testing.T) {
	for _, c := range mistakes {
		q, err := parseFrom(t.Context(), "spec", strings.NewReader(c[0]), 2, 2)
		if q != nil || err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.200q: got %v, want %s", strings.TrimPrefix(c[0], declared), err, c[1])
		}
	}
}

// longText is many buffers long, with lines of varying length.
func longText(branches int) string {
	var text strings.Builder
	text.WriteString(declared + "(assert (or\n")
	for i := range branches {
		fmt.Fprintf(&text, "(and (>= X_0 %d) (<= X_0 %d.5) (<= Y_1 %v))\n", i, i, float64(i)/7)
	}
	return text.String() + "))\n"
}

func file(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spec.vnnlib")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLongTextsReadTheSameFromAnySource(t *testing.T) {
	const branches = 30_000
	text := longText(branches)
	q := parse(t, text)
	for i, r := range q.Regions {
		if len(q.Regions) != branches || r.Lo[0] != float64(i) || r.Hi[0] != float64(i)+0.5 || r.Cases[0][0].Const != -float64(i)/7 {
			t.Fatalf("region %d of %d is %+v", i, len(q.Regions), r)
		}
	}
	if slow, err := parseFrom(t.Context(), "spec", iotest.OneByteReader(strings.NewReader(text)), 2, 2); err != nil || !reflect.DeepEqual(slow, q) {
		t.Errorf("byte by byte the result differs, with error %v", err)
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	if unpacked, err := Read(t.Context(), file(t, packed.Bytes()), 2, 2); err != nil || !reflect.DeepEqual(unpacked, q) {
		t.Errorf("from gzip the result differs, with error %v", err)
	}
	for content, want := range map[string]string{
		packed.String()[:packed.Len()-3]: "damaged or cut short",
		text + "  oops":                  fmt.Sprintf("spec.vnnlib:%d:3: expected a command", branches+4),
	} {
		if _, err := Read(t.Context(), file(t, []byte(content)), 2, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// endless is a comment that cancels a context and never ends.
type endless struct{ cancel func() }

func (e endless) Read(p []byte) (int, error) {
	e.cancel()
	return copy(p, bytes.Repeat([]byte(";"), len(p))), nil
}

func TestTheEndOfTheContextStopsReading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := parseFrom(ctx, "spec", io.MultiReader(strings.NewReader(declared), endless{cancel}), 2, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	stalled, w := io.Pipe()
	defer func() { _ = w.Close() }()
	if _, err := readAhead(ctx, stalled).Read(make([]byte, 1)); !errors.Is(err, context.Canceled) {
		t.Errorf("a stalled source gives %v", err)
	}
}

const secondCopy = "(declare-network m (equal-to n) (declare-input B real [2]) (declare-output W real [2]))"

func TestCopiesLieEndToEnd(t *testing.T) {
	text := network + secondCopy + "(assert (and (>= A[0,1] 1) (>= B[0] 2) (>= V[0] 3) (>= W[1] 4)))"
	spec, err := ReadSpec(t.Context(), file(t, []byte(text)), 2, 2, nil)
	if err != nil || !slices.Equal(spec.Runs, []int{0, 0}) || !spec.FloatTypes || spec.Query.Inputs != 4 || spec.Query.Outputs != 4 {
		t.Fatalf("got %+v, %v", spec, err)
	}
	if !logictest.Meets(spec.Query, 0, 1, 2, 0, 0, 3, 0, 4) || logictest.Meets(spec.Query, 9, 9, 9, 9, 9, 9, 9, 3) {
		t.Errorf("got %+v", spec.Query)
	}
}

func TestWriting(t *testing.T) {
	var text strings.Builder
	if err := (Spec{}).WriteCounterexample(&text, []float64{0.125, 1e-7}, []float64{-3}); err != nil || text.String() != "((X_0 0.125)\n (X_1 0.0000001)\n (Y_0 -3.0))\n" {
		t.Errorf("got %q, %v", text.String(), err)
	}
	q := parse(t, declared+"(assert true)")
	q.Legal = [][]float64{nil, {0.1, 2}}
	if again := rewritten(t, q); !logictest.Meets(again, 5, 0.1, 0, 0) || logictest.Meets(again, 5, 1, 0, 0) {
		t.Errorf("legal values became %+v", again)
	}
	q.Regions[0].Lo[0] = math.NaN()
	if err := Write(io.Discard, q); err == nil {
		t.Error("NaN was written")
	}
}
