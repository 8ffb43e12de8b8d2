package uint_test

import (
	"fmt"
	"go/format"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

// bestBox returns the greatest share of the rows that one box with no bad input holds.
func (l lattice) bestBox(bad func(x [3]float64) bool) (best float64) {
	var bads [][3]float64
	for x := range l.class {
		if bad(x) {
			bads = append(bads, x)
		}
	}
	var try func(sides []uint.Interval, bads [][3]float64)
	try = func(sides []uint.Interval, bads [][3]float64) {
		i := len(sides)
		if len(bads) == 0 {
			best = max(best, l.share(everyRow, func(row []float64) bool { return inBox(row, sides) }))
		}
		for lo := -4.0; lo <= 4 && i < 3 && len(bads) > 0; lo++ {
			for hi := lo; hi <= 4; hi++ {
				try(append(sides, uint.Interval{Min: lo, Max: hi}), slices.DeleteFunc(slices.Clone(bads), func(x [3]float64) bool { return x[i] < lo || x[i] > hi }))
			}
		}
	}
	try(nil, bads)
	return best
}

func inBox(x []float64, sides []uint.Interval) bool {
	for i, side := range sides {
		if !(side.Min <= x[i] && x[i] <= side.Max) {
			return false
		}
	}
	return true
}

func TestEnvelopesAreSafeAndNearlyTheBest(t *testing.T) {
	var found, possible float64
	for seed := range uint64(5) {
		l, other := newLattice(t, seed), newLattice(t, seed+100)
		class := l.class[[3]float64(l.rows[0])]
		for _, c := range []struct {
			uint.Property
			bad func(x [3]float64) bool
		}{
			{uint.Formula("x0 > -3", fmt.Sprint("argmax == ", class)), func(x [3]float64) bool { return x[0] > -3 && l.class[x] != class }},
			{uint.Agrees(other.m), func(x [3]float64) bool { return l.class[x] != other.class[x] }},
		} {
			r := must(uint.Envelope(l.m, l.d, c.Property, uint.MostRules(3)))(t)
			for x := range l.class {
				if r.Contains(x[:]) && c.bad(x) {
					t.Errorf("seed %d: %v breaks the property, but is in %v", seed, x, r)
				}
			}
			holds := l.share(everyRow, func(row []float64) bool { return !c.bad([3]float64(row)) })
			if covered := l.share(everyRow, func(row []float64) bool { return r.Contains(row[:3]) }); !narrowly(r.Covers, covered) || !narrowly(r.Holds, holds) || len(r.Rules) > 3 {
				t.Errorf("seed %d: %v of %v is covered, but %v", seed, covered, holds, r)
			}
			for _, rule := range r.Rules {
				if v := must(uint.Verify(l.m, uint.Formula(rule.Formula, "x0 > 9")))(t); !slices.Equal(v.Region, rule.Box) {
					t.Errorf("seed %d: %s is %v, and not %v", seed, rule.Formula, v.Region, rule.Box)
				}
			}
			if possible += l.bestBox(c.bad); len(r.Rules) > 0 {
				found += r.Rules[0].Covers.Lower
			}
		}
	}
	if t.Logf("the first rules cover %.3f of what the best do", found/possible); found < 0.95*possible {
		t.Fail()
	}
}

// edges returns inputs on, just inside and just outside every face, and some that are not legal.
func edges(r *uint.EnvelopeResult, rows [][]float64) (inputs [][]float64) {
	for _, rule := range r.Rules {
		row := rows[slices.IndexFunc(rows, func(x []float64) bool { return inBox(x, rule.Box) })]
		for i, side := range rule.Box {
			for _, v := range []float64{side.Min, side.Max, row[i] + 0.5, row[i] + 1, math.Inf(1), math.NaN()} {
				for _, near := range []float64{v, math.Nextafter(v, math.Inf(1)), math.Nextafter(v, math.Inf(-1))} {
					inputs = append(inputs, slices.Concat(row[:i], []float64{near}, row[i+1:]))
				}
			}
		}
	}
	return append(inputs, rows...)
}

func TestGuardsCompileAndAgreeWithTheRulesOnTheirEdges(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		testenv.Skip(t, "needs a C compiler, cc")
	}
	const hostile = "*/ \"; ??/\n#error x\r//go:build ignore\\"
	m := exportWithLog(t, "relu")
	description := m.Description()
	description.Name, description.Features[0].Name, description.Features[1].Whole = hostile, hostile, true
	for i := 4; i < 7; i++ {
		description.Features[i].OneHot = "op"
	}
	rows := m.Samples
	m, log := must(m.Describe(description))(t), must(uint.NewData(nil, rows))(t)
	r := must(uint.Envelope(m, log, uint.Formula("true", "argmax == 0")))(t)
	var given, want strings.Builder
	for _, x := range edges(r, rows) {
		legal := x[1] == math.Floor(x[1]) && slices.Equal(slices.Sorted(slices.Values(x[4:])), []float64{0, 0, 1})
		inside := legal && slices.ContainsFunc(r.Rules, func(rule uint.SafeBox) bool { return inBox(x, rule.Box) })
		if r.Contains(x) != inside || inside && must(m.EvalAll([][]float64{x}))(t)[0].Decision != "y0" {
			t.Errorf("%v is inside: %v, but %v", x, inside, r)
		}
		for _, v := range x {
			fmt.Fprintln(&given, math.Float64bits(v))
		}
		fmt.Fprintln(&want, inside)
	}
	if len(r.Rules) < 2 || r.Covers.Lower < 0.5*r.Holds.Lower {
		t.Errorf("got %v", r)
	}
	t.Chdir(t.TempDir())
	write(t, "main.go", `package main
import ("fmt"; "math")
func main() { for x := make([]float64, 7); ; fmt.Println(InFastIo(x) && !InFastIo(x[1:])) { for i := range x {
	var bits uint64; if _, err := fmt.Scan(&bits); err != nil { return }; x[i] = math.Float64frombits(bits) } } }`)
	const driver = `#include <stdio.h>
#include <string.h>
int main(void) { for (double x[7]; ; puts(in_fast_io(x) ? "true" : "false")) for (int i = 0; i < 7; i++) {
	unsigned long long bits; if (scanf("%llu", &bits) != 1) return 0; memcpy(&x[i], &bits, 8); } }
`
	for name, command := range map[string]string{
		"fast-io.go": "go build -o guard main.go fast-io.go",
		"fast-io.h":  "cc -std=c99 -Wall -Wextra -Wno-misleading-indentation -pedantic -Werror -O2 -include fast-io.h -include fast-io.h -o guard " + write(t, "driver.c", driver),
		"fast-io.c":  "cc -std=c11 -Werror -include fast-io.c -o guard driver.c",
	} {
		must(0, r.SaveGuard(name))(t)
		run := exec.Command("sh", "-c", command+" && ./guard")
		run.Stdin = strings.NewReader(given.String())
		if got, err := run.CombinedOutput(); err != nil || string(got) != want.String() {
			t.Errorf("%s: %v\n%.500s\n%s", name, err, got, must(os.ReadFile(name))(t))
		}
	}
	if source := must(os.ReadFile("fast-io.go"))(t); string(must(format.Source(source))(t)) != string(source) {
		t.Errorf("gofmt would change\n%s", source)
	}
	refuses(t, "must end in .go, .c or .h")(nil, r.SaveGuard(filepath.Join(t.TempDir(), "guard.rs")))
}

func TestAnEnvelopeMayBeEmptyOrEverything(t *testing.T) {
	d := must(dataOf(t, fourRows))(t)
	if r := must(uint.Envelope(judge(t), d, uint.Formula("true", "slow > 5")))(t); len(r.Rules) > 0 || r.Contains([]float64{0, 0}) || r.Covers.Upper != 0 {
		t.Errorf("got %v", r)
	}
	if r := must(uint.Envelope(judge(t), d, uint.Formula("true", "slow < 5")))(t); r.Rules[0].Formula != "true" || r.Contains([]float64{2, 0}) || r.Covers.Lower != 1 {
		t.Errorf("got %v", r)
	}
	if r := must(uint.Envelope(judge(t), d, uint.Formula("true", "slow > -0.8"), uint.Features("v")))(t); r.Rules[0].Formula != "v >= 0.25" {
		t.Errorf("got %v", r)
	}
	refuses(t, "several runs")(uint.Envelope(judge(t), d, uint.Robust{Epsilon: 0.1}))
}
