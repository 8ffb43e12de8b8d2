package vnnlib

import (
	"context"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/logictest"
)

var placed = regexp.MustCompile(`^spec:[1-9]\d*:[1-9]\d*: [^\n]+$`)

// FuzzParse checks that a text gets a placed error, or else means the same once
// written out, and when it is kept off the fast path.
func FuzzParse(f *testing.F) {
	for _, c := range meanings {
		f.Add(c.text)
	}
	for _, c := range mistakes {
		if len(c[0]) < 500 {
			f.Add(c[0])
		}
	}
	grid := [][]float64{{0, 0, 0, 0}, {1, 1, 1, 1}, {-1, -1, -1, -1}, {1, 0, -1, 1}, {0, 1, 1, -1}, {-1, 2, 0, 0.5}, {0.5, -1, 2, 0}}
	f.Fuzz(func(t *testing.T, text string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		q, err := parseFrom(ctx, "spec", strings.NewReader(text), 2, 2)
		if err != nil {
			if ctx.Err() == nil && !placed.MatchString(err.Error()) {
				t.Fatalf("the error %q has no place", err)
			}
			return
		}
		if len(q.Regions) > 100 || len(q.Regions[0].Cases) > 100 || strings.Contains(text, "|") || len(text) > maxWord {
			return
		}
		written, slow := rewritten(t, q), parse(t, strings.ReplaceAll(text, "= ", "=  "))
		if !slices.EqualFunc(q.Regions, slow.Regions, func(a, b query.Region) bool { return slices.Equal(a.Lo, b.Lo) && slices.Equal(a.Hi, b.Hi) }) {
			t.Fatalf("the boxes are %v, but %v off the fast path", q.Regions, slow.Regions)
		}
		for _, p := range grid {
			if want := logictest.Meets(q, p...); logictest.Meets(written, p...) != want || logictest.Meets(slow, p...) != want {
				t.Fatalf("the readings differ at %v", p)
			}
		}
	})
}

func checkNumber(t *testing.T, text string) (length int) {
	got, length := leadingNumber([]byte(text))
	if want, _ := strconv.ParseFloat(text[:length], 64); math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q: got %v, want %v", text[:length], got, want)
	}
	return length
}

func TestNumbersAreTheNearestFloat64(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200_000 {
		v := random.NormFloat64() * math.Pow10(random.IntN(24)-8)
		text := strconv.FormatFloat(v, "ffe"[random.IntN(3)], random.IntN(22), 64)
		if checkNumber(t, text+")") != len(text) {
			t.Fatalf("%q is not read to its end", text)
		}
	}
}

var decimalNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// FuzzNumber checks that just the decimal numbers are read to their end, and as package strconv reads them.
func FuzzNumber(f *testing.F) {
	for _, text := range []string{"-0", ".5", "9007199254740993", "18446744073709551617", "0.1234567890123456789", "4.9e-324", "1e999", "1E+", "0x10", "1_0", "-"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if whole := checkNumber(t, text) == len(text) && text != ""; whole != decimalNumber.MatchString(text) {
			t.Errorf("%q is taken for a number: %v", text, whole)
		}
	})
}
