package translate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
)

// A bench runs cells as the server does, without GoNB.
type bench struct {
	*testing.T
	*Notebook
	count int
}

func newBench(t *testing.T) *bench {
	module := t.TempDir()
	library, err := filepath.Abs("../../..")
	if err := errors.Join(err, WriteModule(module, library)); err != nil {
		t.Fatal(err)
	}
	return &bench{T: t, Notebook: New(module, t.TempDir())}
}

// run returns what a cell prints, shows and is told, or else why it failed.
func (b *bench) run(code string) string {
	b.count++
	defer b.Sweep()
	program, mistakes := b.Prepare(context.Background(), Split(code), b.count)
	if mistakes != nil {
		m := mistakes[0]
		return fmt.Sprintf("%d:%d:%d: %s", m.Place.Cell, m.Place.Line, m.Place.Column, m.Message)
	}
	built := filepath.Join(b.TempDir(), "cell")
	cmd := exec.Command(built)
	if err := b.Build(program, built); errors.Is(err, errors.ErrUnsupported) {
		cmd = exec.Command("go", "run", "-buildvcs=false", ".")
		cmd.Dir, cmd.Err = b.Packages.dir, os.WriteFile(filepath.Join(b.Packages.dir, FileName), []byte(program.Source+Main), 0o644)
	} else if err != nil {
		b.Fatalf("%s\n%v\n%s", code, err, program.Source)
	}
	output, err := cmd.CombinedOutput()
	var outcome cellrun.Outcome
	text, _ := os.ReadFile(filepath.Join(b.values, cellrun.OutcomeFile))
	if err := errors.Join(err, json.Unmarshal(text, &outcome)); err != nil {
		b.Fatalf("%s\n%v\n%s\n%s", code, err, output, program.Source)
	}
	if outcome.Failure != nil {
		return fmt.Sprint(outcome.Failure.Message, outcome.Failure.Places)
	}
	return string(output) + outcome.Result["text/plain"] + strings.Join(b.Commit(program, outcome), "\n")
}

// expect takes pairs of a cell and its result.
func (b *bench) expect(pairs ...string) {
	b.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := b.run(pairs[i]); got != pairs[i+1] {
			b.Errorf("%s\ngave %q\nwant %q", pairs[i], got, pairs[i+1])
		}
	}
}

func TestStatementsOfEveryForm(t *testing.T) {
	newBench(t).expect(`var (
	a, b = 1, 2 // two
	c float32 = 3
	_ fmt.Stringer = time.Second
	d = double()
)
func double() int { return 2 * b }
for i := 0; i < 2; i++ { unused := i }
if v, ok := map[int]int{}[0]; false {} else if w := 1; true {}
switch s := any(a); t := s.(type) { case int: }
select { case v := <-make(chan int): default: }
outer: for k, v := range "ab" { break outer }
func() { a++ }()
a + 100
a := strconv.Itoa(a); a, e := a+"!", []uint{1}
const ( zero = iota; one )
func (n number) Add(m number) number { return n + m }
type number int
rand := rand.New(rand.NewSource(1))
fmt.Sprint(a, b, c, d, e, one, number(1).Add(2), rand.Intn(100))`, "2!2 3 4 [1] 1 3 81",
		"const zero = 10\nfmt.Sprint(zero, one, a, rand.Intn(100))", "10 12!87")
}

func TestRedefinitionSpoilsOnlyWhatDependsOnIt(t *testing.T) {
	newBench(t).expect(
		"k := 3\nfunc twice() int { return 2 * k }\nold := &k", "",
		"before := twice()\nk := 5\nfmt.Sprint(before, twice())", "6 10",
		"k := \"text\"\nk", "text",
		"twice()", "4:1:1: undefined: twice (its declaration no longer compiles: invalid operation: 2 * k (mismatched types untyped int and string))",
		"k := 4\ntwice()", "8",
		"func k() int { return 1 }\nk()", "1")
}

func TestKeptValuesKeepTheirMethodsAndFunctions(t *testing.T) {
	newBench(t).expect(`type box[T any] struct{ v T }
func (b box[T]) String() string { return fmt.Sprint("box ", b.v) }
func wrap[T any](v T) any { return box[T]{v} }
things := []any{wrap(1), box[string]{"s"}, struct{ A int }{2}, big.NewInt(3), strings.NewReader("four")}
var fib func(int) int
fib = func(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
order := binary.LittleEndian
order.Uint16([]byte{1, 1})`, "257order cannot be kept for later cells: its type, binary.littleEndian, is private",
		"fmt.Sprint(things[:4], things[4].(interface{ Len() int }).Len(), fib(10))", "[box 1 box s {2} 3] 4 55",
		"order", "3:1:1: undefined: order (its type is private to a package, so it cannot be kept)")
}

func TestACellCarriesOnlyWhatItUses(t *testing.T) {
	b := newBench(t)
	b.expect("unused := []byte(hex.EncodeToString(nil))\nn := 1", "", "var source any = bytes.NewReader(nil)", "", "source.(io.Reader);", "")
	for code, want := range map[string][3]bool{"n": {}, "unused": {true}, "source": {2: true}} {
		program, _ := b.Prepare(context.Background(), Split(code), 9)
		has := func(text string) bool { return strings.Contains(program.Source, text) }
		if got := [3]bool{has("&unused"), has("encoding/hex"), has(".NewReader")}; got != want {
			t.Errorf("%s: %v, want %v, in\n%s", code, got, want, program.Source)
		}
	}
}

func TestAFullDiskOrADamagedFileLosesNoOtherValue(t *testing.T) {
	b := newBench(t)
	b.expect("n := 1", "")
	const fill = "syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1e4, Max: 1e4})\n"
	if got := b.run(fill + "n++\nlarge := make([]byte, 1e5)"); !strings.Contains(got, "values cannot be kept") || !strings.Contains(got, "file too large") {
		t.Errorf("on a full disk: %s", got)
	}
	b.expect("other := 2\nn", "1")
	if err := os.Truncate(b.items[b.find("other")].group.File, 20); err != nil {
		t.Fatal(err)
	}
	if got := b.run("other"); !strings.Contains(got, "damaged") {
		t.Errorf("from a damaged file: %s", got)
	}
	b.expect("other := 3\nn + other", "4")
}

func TestMistakesAreAtTheirPlace(t *testing.T) {
	b := newBench(t)
	b.expect(
		"x := 1\nfunc f() {\n\tmath.Sqrt(x)\n}", "1:3:12: cannot use x (variable of type int) as float64 value in argument to math.Sqrt",
		"%env A b\nx := strings.Nothing", "2:2:14: undefined: strings.Nothing",
		`n := strconv.Atoi("1") + len(strconv.Unquote(")")); math.Sqrt(strconv.Atoi(")"))`, `3:1:63: cannot use strconv.Atoi(")") (value of type int) as float64 value in argument to math.Sqrt`,
		"x := (1 +\n)", "4:2:1: expected operand, found ')'",
		"f := func() int {\n\treturn []int{}[len(os.Args)]\n}\nf()", "runtime error: index out of range [1] with length 0[{5 2 0} {5 4 0}]")
	if len(b.items) > 0 {
		t.Errorf("failed cells left %v", b.items)
	}
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"", "%", "!\\\n", "func (", "%% a\nuint.", "x := `\n%y", "} func f() {", "import (", "//gonb:%env a b", "type"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c := Split(text)
		if len(c.imports) != len(text) || len(c.declarations) != len(text) || len(c.statements) != len(text) {
			t.Errorf("offsets moved in %+v", c)
		}
		endings(text)
		nameNear(text, len(text)/2)
		if s, err := c.parse(token.NewFileSet(), 1, ""); err == nil && s.body.Name.Name != bodyName {
			t.Errorf("the statements became %s", s.body.Name)
		}
	})
}
