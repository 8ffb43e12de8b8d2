package uint

import (
	"fmt"
	"strings"

	"github.com/uintlab/uintlab/internal/support/decimal"
)

// screen is how many items of a list a summary shows.
const screen = 30

// number is for a value that bounds nothing, such as an output.
func number(v float64) string { return decimal.Nearest(v, decimal.Digits) }

// stated is for a number in the words of a property.
func stated(v float64) string { return decimal.Stated(v) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func list(items []string) string {
	if len(items) > screen {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:screen], ", "), len(items)-screen)
	}
	return strings.Join(items, ", ")
}

func joined(items []string) string { return strings.Join(items, ", ") }

func percent(share float64) string { return Bracket{share, share}.percent() }

func (b Bracket) percent() string { return decimal.Percent(b.Lower, b.Upper) }
