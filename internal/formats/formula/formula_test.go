package formula

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/testkit/logictest"
)

var errUnknown = errors.New("no such feature; did you mean rate?")

var scope = Scope{Inputs: 2, Outputs: 3, Resolve: func(name string) ([]int, error) {
	known := map[string][]int{
		"a": {0}, "é": {1}, "both": {0, 1}, "swapped": {1, 0}, "rate": {2}, "300 kbps": {3}, "none": {},
	}
	if variables, ok := known[name]; ok {
		return variables, nil
	}
	return nil, errUnknown
}}

func expand(t *testing.T, text string) *query.Query {
	t.Helper()
	f, err := Parse(text, scope)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	q, err := logic.Expand(t.Context(), f, scope.Inputs, scope.Outputs)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return q
}

type point = []float64

var meanings = map[string]func(p point) bool{
	"true":                       func(point) bool { return true },
	"false || 1 > 2":             func(point) bool { return false },
	"a<-1 || é<-a":               func(p point) bool { return p[0] < -1 || p[1] < -p[0] },
	"a > 0 &&\n rate <= 1\n":     func(p point) bool { return p[0] > 0 && p[2] <= 1 },
	"!(a >= 1 || y[2] != x[1])":  func(p point) bool { return p[0] < 1 && p[4] == p[1] },
	"2*(a - rate)/4 + 1 == -é*1": func(p point) bool { return (p[0]-p[2])/2+1 == -p[1] },
	"(2*a + é)/3 < 1 || rate/5 + y[1]/10 == 1/2": func(p point) bool { return 2*p[0]+p[1] < 3 || 2*p[2]+p[3] == 5 },
	"abs(a + é + rate)/-3 <= -1":                 func(p point) bool { return math.Abs(p[0]+p[1]+p[2]) >= 3 },
	"both > 0":                                   func(p point) bool { return p[0] > 0 && p[1] > 0 },
	"!(both > 0)":                                func(p point) bool { return p[0] <= 0 || p[1] <= 0 },
	"both != rate":                               func(p point) bool { return p[0] != p[2] && p[1] != p[2] },
	"both - 2*swapped <= 1":                      func(p point) bool { return p[0]-2*p[1] <= 1 && p[1]-2*p[0] <= 1 },
	"swapped[0] < 1_0e-1":                        func(p point) bool { return p[1] < 1 },
	"-1 < a <= y":                                func(p point) bool { return -1 < p[0] && p[0] <= slices.Min(p[2:]) },
	"abs(a - rate) <= abs(-1)":                   func(p point) bool { return math.Abs(p[0]-p[2]) <= 1 },
	"abs(a) - 2*abs(é) > rate":                   func(p point) bool { return math.Abs(p[0])-2*math.Abs(p[1]) > p[2] },
	"abs(abs(a) - 1) / -1 == rate":               func(p point) bool { return -math.Abs(math.Abs(p[0])-1) == p[2] },
	"abs(x) != 1":                                func(p point) bool { return math.Abs(p[0]) != 1 && math.Abs(p[1]) != 1 },
	"argmax == 2":                                func(p point) bool { return p[4] > max(p[2], p[3]) },
	"argmax < 1":                                 func(p point) bool { return p[2] == slices.Max(p[2:]) },
	"!(argmax >= 1)":                             func(p point) bool { return p[2] == slices.Max(p[2:]) },
	"argmax >= 1":                                func(p point) bool { return p[2] < slices.Max(p[2:]) },
	"rate != argmax":                             func(p point) bool { return p[2] < slices.Max(p[2:]) },
	`argmax == "300 kbps"`:                       func(p point) bool { return p[3] > p[2] && p[3] >= p[4] },
}

func TestFormulasMeanWhatTheySay(t *testing.T) {
	grid := logictest.Grid(5, -2, -1, 0, 1, 2)
	for text, want := range meanings {
		q := expand(t, text)
		for _, p := range grid {
			if logictest.Meets(q, p...) != want(p) {
				t.Errorf("%q at %v: want %v", text, p, want(p))
				break
			}
		}
	}
}

func TestAbsBelowABoundIsOneBox(t *testing.T) {
	q := expand(t, "abs(both - 1) <= 0.5")
	if r := q.Regions[0]; len(q.Regions) != 1 || !slices.Equal(r.Lo, point{0.5, 0.5}) || !slices.Equal(r.Hi, point{1.5, 1.5}) {
		t.Errorf("got %+v", q.Regions)
	}
}

var mistakes = map[string]string{
	" ":                                     "column 1: the formula is empty",
	"a >":                                   "column 4: expected operand, found the end",
	"(a > 1":                                "column 7: expected ')'",
	"a = 1":                                 "column 3: write == instead of =",
	"a => 1":                                "column 3: write >= to compare",
	"a<-1 and a<-2":                         "column 6: write && instead of and",
	"é<-1 && é<-rat":                        "column 12: no such feature",
	"a > 1 // || a < 0":                     "column 7: a formula cannot hold a comment",
	"a + 1":                                 "column 1: expected a condition",
	"!a > 1":                                "column 1: ! applies to a condition in brackets",
	"a == 1 == rate":                        "column 3: expected a number here",
	"a * rate > 0":                          "column 3: a product of variables is not linear",
	"1 / a > 0":                             "column 3: a division by a variable",
	"a / (1-1) > 0":                         "column 3: this divides by zero",
	"a ^ 2 > 0":                             "column 3: the operator ^ is not supported",
	"a > 1e999":                             "column 5: the number is too large",
	"a*1e200*1e200 > 0":                     "column 8: the result is too large",
	"a > 'c'":                               "column 5: expected a decimal number",
	"x[2] > 0":                              `column 3: an index of "x" is a whole number from 0 to 1`,
	"x[-1] > 0":                             "column 3: an index",
	"x > y":                                 "column 3: groups of 2 and 3 members",
	"none > 0":                              "has no members",
	"sin(a) > 0":                            "column 1: the only function is abs",
	"abs() > 0":                             "column 4: abs takes one argument",
	"argmax == 3":                           "column 11: this is none of the classes, which are 0, 1, 2",
	"argmax == a":                           "column 11: this is none of the classes",
	"argmax(y) == 1":                        "column 7: write argmax without brackets",
	"argmax + 1 == 1":                       "column 1: argmax stands alone",
	"a.b > 0":                               "column 1: expected a name or a number",
	strings.Repeat("abs(a)+", 40) + "0 < 1": "writing out abs",
	strings.Repeat("abs(", 40) + "a" + strings.Repeat(")", 40) + "<1": "writing out abs",
	strings.Repeat("(", maxLength+1):                                  "at most 65536 bytes",
}

func TestMistakesGetColumnAndCause(t *testing.T) {
	for text, want := range mistakes {
		if f, err := Parse(text, scope); err == nil || f != nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %q", text, err, want)
		}
	}
	if _, err := Parse("rat > 0", scope); !errors.Is(err, errUnknown) {
		t.Errorf("the resolver's error is lost in %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for text := range meanings {
		f.Add(text)
	}
	for text := range mistakes {
		if len(text) < 100 {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		condition, err := Parse(text, scope)
		if err != nil {
			if mistake, ok := errors.AsType[*Error](err); !ok || mistake.Column < 1 || mistake.Column > utf8.RuneCountInString(text)+1 {
				t.Fatalf("the error %v has no place in the text", err)
			}
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := logic.Expand(ctx, condition, scope.Inputs, scope.Outputs); err != nil && ctx.Err() == nil && !errors.Is(err, logic.ErrTooLarge) {
			t.Fatalf("an accepted formula does not expand: %v", err)
		}
	})
}
