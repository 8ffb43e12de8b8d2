package delimited

import (
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/support/decimal"
)

var numeric = regexp.MustCompile(`^[-+\x{2212}]?[.,]?\d[\d.,\p{Zs}]*([eE][-+]?\d+)?$`)

const typesetMinus = "\u2212"

// mayBeThousands reports whether a cell is a number such as 2,500, whose mark may as well separate thousands.
func mayBeThousands(cell string) bool {
	mark := len(cell) - 4
	if mark < 1 || cell[mark] != '.' && cell[mark] != ',' {
		return false
	}
	digits := func(text string) bool {
		return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	}
	whole := strings.TrimLeft(strings.TrimPrefix(cell[:mark], typesetMinus), "+-")
	return whole != "" && len(whole) <= 3 && whole[0] != '0' && digits(whole) && digits(cell[mark+1:])
}

// Form sorts numbers by their marks. Of two numbers of one form, a [Spelling] learns the same, and reads both or neither.
type Form uint8

// The parts of a form.
const (
	hasPoint Form = 1 << iota
	hasComma
	hasThousands
)

// Loosely reads a cell before the table's spelling is known. If that reads the cell at all, it gives the same value.
func Loosely(cell string) (v float64, form Form, ok bool) {
	if cell == "" || cell[0] > '9' && cell[0] != typesetMinus[0] {
		return 0, 0, false
	}
	if mayBeThousands(cell) {
		form = hasThousands
	}
	if cell[0] == typesetMinus[0] {
		cell = strings.Replace(cell, typesetMinus, "-", 1)
	}
	var buffer [32]byte // spares the heap
	if strings.IndexByte(cell, '.') >= 0 {
		form |= hasPoint
	} else if at := strings.IndexByte(cell, ','); at >= 0 {
		spelt := append(buffer[:0], cell...)
		spelt[at] = '.'
		v, err := strconv.ParseFloat(string(spelt), 64)
		return v, form | hasComma, err == nil && decimal.Finite(v)
	}
	v, err := strconv.ParseFloat(cell, 64)
	return v, form, err == nil && decimal.Finite(v)
}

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
		if strings.ContainsAny(cell, ".,") && !mayBeThousands(cell) {
			comma, point = comma || strings.Count(cell, ",") == 1, point || strings.Contains(cell, ".")
		}
	}
	return Spelling{comma && !point, t.Separator == ';' && !point}
}

// Number reads a cell as a finite number.
func (s Spelling) Number(cell string) (float64, error) {
	spelt := strings.Replace(cell, typesetMinus, "-", 1)
	ambiguous := strings.Contains(cell, ".") && (s.decimalComma || s.ambiguousPoint) && mayBeThousands(cell)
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
