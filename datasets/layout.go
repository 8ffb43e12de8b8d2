package datasets

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/query"
)

// A layout is how the authors printed a family of VNN-LIB files. It is kept to
// the byte, so that rebuilt files match their checksums.
type layout struct {
	start, open, indent, end string
	input, output            func(float64) string
}

var (
	indexLayout       = layout{"", "(assert (or\n", "  ", "))", sixteenPlaces, sixteenPlaces}
	cardinalityLayout = layout{"\n", "\n(assert (or \n", "", "))\n", pythonRounded, numpyRounded}
)

func sixteenPlaces(v float64) string { return strconv.FormatFloat(v, 'f', 16, 64) }

// pythonRounded and numpyRounded print v rounded to 16 places, each as its namesake does.
func pythonRounded(v float64) string {
	v, _ = strconv.ParseFloat(sixteenPlaces(v), 64)
	return pythonText(v)
}

func numpyRounded(v float64) string { return pythonText(math.RoundToEven(v*1e16) / 1e16) }

func pythonText(v float64) string {
	text := strconv.FormatFloat(v, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

func (l layout) write(out io.Writer, inputs int, regions []query.Region) error {
	w := bufio.NewWriter(out)
	fmt.Fprint(w, l.start)
	for i := range inputs {
		fmt.Fprintf(w, "(declare-const X_%d Real)\n", i)
	}
	fmt.Fprint(w, "(declare-const Y_0 Real)\n", l.open)
	bounds := make([]string, inputs) // most stay the same from one box to the next
	for n, r := range regions {
		for i := range inputs {
			if n == 0 || r.Lo[i] != regions[n-1].Lo[i] || r.Hi[i] != regions[n-1].Hi[i] {
				bounds[i] = fmt.Sprintf("(>= X_%d %s) (<= X_%d %s)", i, l.input(r.Lo[i]), i, l.input(r.Hi[i]))
			}
		}
		for _, c := range r.Cases {
			fmt.Fprintf(w, "%s(and %s %s)\n", l.indent, strings.Join(bounds, " "), l.comparison(c))
		}
	}
	fmt.Fprint(w, l.end)
	return w.Flush()
}

// comparison prints a case of atMost or atLeast.
func (l layout) comparison(c query.Case) string {
	if c[0].Terms[0].Coef > 0 {
		return "(<= Y_0 " + l.output(-c[0].Const) + ")"
	}
	return "(>= Y_0 " + l.output(c[0].Const) + ")"
}
