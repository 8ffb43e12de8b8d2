package uint

import (
	"strings"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/words"
)

const screen = words.Screen

// number is for a value that bounds nothing, such as an output.
func number(v float64) string { return decimal.Nearest(v, decimal.Digits) }

// stated is for a number in the words of a property.
func stated(v float64) string { return decimal.Stated(v) }

func count(n int, noun string) string { return words.Count(n, noun) }

func list(items []string) string { return words.List(items, screen) }

func joined(items []string) string { return strings.Join(items, ", ") }

func percent(share float64) string { return decimal.Percent(share, share) }

func percents(b Bracket) string { return decimal.Percent(b.Lower, b.Upper) }
