package delimited

import (
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/support/decimal"
)

var (
	numeric = regexp.MustCompile(`^[-+\x{2212}]?[.,]?\d[\d.,\p{Zs}]*([eE][-+]?\d+)?$`)
	// thousands matches a number whose mark may as well separate thousands.
	thousands = regexp.MustCompile(`^[-+\x{2212}]?[1-9]\d{0,2}[,.]\d{3}$`)
)

// LooksNumeric reports whether a cell is a number in some spelling, though perhaps not one that can be read for sure.
func LooksNumeric(cell string) bool { return numeric.MatchString(cell) }

// Spelling is how a table writes its numbers.
type Spelling struct {
	decimalComma bool
	// ambiguousPoint is set if a point may mark thousands, as it does where semicolons separate the cells.
	ambiguousPoint bool
}

// SpellingOf infers what points and commas mean, from those of the given cells that allow only one reading.
func (t Table) SpellingOf(cells iter.Seq[string]) Spelling {
	var comma, point bool
	for cell := range cells {
		if strings.ContainsAny(cell, ".,") && !thousands.MatchString(cell) {
			comma, point = comma || strings.Count(cell, ",") == 1, point || strings.Contains(cell, ".")
		}
	}
	return Spelling{comma && !point, t.Separator == ';' && !point}
}

// Number reads a cell as a finite number.
func (s Spelling) Number(cell string) (float64, error) {
	const typesetMinus = "\u2212"
	spelt := strings.Replace(cell, typesetMinus, "-", 1)
	ambiguous := strings.Contains(cell, ".") && (s.decimalComma || s.ambiguousPoint) && thousands.MatchString(cell)
	if s.decimalComma {
		spelt = strings.Replace(spelt, ",", ".", 1)
	}
	v, err := strconv.ParseFloat(spelt, 64)
	switch {
	case ambiguous || err != nil && LooksNumeric(cell):
		return 0, fmt.Errorf("%.40q cannot be read for sure: write all numbers like 1234.5, with no mark between thousands", cell)
	case err != nil || !decimal.Finite(v):
		return 0, fmt.Errorf("%.40q is not a finite number", cell)
	}
	return v, nil
}
