package z3

import (
	"math/big"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/random"
)

func TestScriptsGetTheSameAnswerFromZ3Alone(t *testing.T) {
	z3 := needZ3(t)
	var scripts, names, want []string
	for _, c := range questions {
		g := c.model.graph(t, c.inputs)
		for text, outcome := range c.asks {
			for _, engine := range encodings {
				script, err := Script(t.Context(), g, random.BadWhen(g, text), engine.Plain)
				if err != nil {
					t.Fatalf("%s, %s: %v", c.name, text, err)
				}
				verdict := "unsat"
				if outcome == violated || outcome == tie {
					verdict = "sat"
				}
				scripts, names, want = append(scripts, script), append(names, c.name+", "+text), append(want, verdict)
			}
		}
	}
	cmd := exec.CommandContext(t.Context(), z3, "-in")
	cmd.Stdin = strings.NewReader(strings.Join(scripts, "(reset)\n"))
	out, err := cmd.CombinedOutput()
	got := strings.Fields(string(out))
	if err != nil || len(got) != len(want) {
		t.Fatalf("z3 printed %s, with error %v", out, err)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%s: got %s for\n%s", names[i], got[i], scripts[i])
		}
	}
}

func TestOnlyUnstableRelusAreLeftUnlessPlain(t *testing.T) {
	g := relu.graph(t, 4)
	q := random.BadWhen(g, "x[0] >= 0 && x[1] <= -1 && x[2] == 3 && abs(x[3]) <= 1 && y > 0")
	for plain, want := range map[bool]string{true: "Case splits: 4.", false: "Case splits: 1."} {
		if script, err := Script(t.Context(), g, q, plain); err != nil || !strings.Contains(script, want) {
			t.Errorf("plain %v: got %s, %v", plain, script, err)
		}
	}
}

func TestWeightedSumsAreExactAndEnclosed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scales := []float64{0, 5e-324, 1e-30, 1, 1, 1, 1e30}
	draw := func() float64 { return random.NormFloat64() * scales[random.IntN(len(scales))] }
	for range 500 {
		at := draw()
		x := &symbol{id: 1, name: "x", bounds: interval{at, at}}
		var values []value
		var weights []float64
		var want form
		for range 5 {
			f := x.form().times(rational(draw())).plus(constant(big.NewRat(random.Int64N(99), 1+random.Int64N(9))))
			values, weights = append(values, value{form: f}), append(weights, draw())
			want = want.plus(f.times(rational(weights[len(weights)-1])))
		}
		got := newRow(values).weighed(weights, 1)
		if got.String() != want.String() {
			t.Fatalf("got %v, want %v", got, want)
		}
		exact, rest := got.split()
		if len(rest) > 0 {
			exact = new(big.Rat).Add(exact, new(big.Rat).Mul(rest[0].coef, rational(at)))
		}
		if in := got.enclosure(); rational(in.lo).Cmp(exact) > 0 || rational(in.hi).Cmp(exact) < 0 {
			t.Fatalf("%v misses %v", in, exact)
		}
	}
}
