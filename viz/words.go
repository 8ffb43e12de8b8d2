package viz

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/uint"
)

// digits prints v to n significant digits, and a moderate whole number in full.
func digits(v float64, n int) string {
	if math.IsNaN(v) {
		return "–"
	}
	return decimal.Nearest(v, n)
}

func number(v float64) string { return digits(v, decimal.Digits) }

// briefDigits is how many digits a label inside a plot has.
const briefDigits = 3

func brief(v float64) string { return digits(v, briefDigits) }

// digitsApart returns how many digits tell two numbers well apart.
func digitsApart(a, b float64) int {
	n := briefDigits
	for a != b && n < 17 && digits(a, n-1) == digits(b, n-1) {
		n++
	}
	return n
}

// apart prints the two ends of a scale.
func apart(a, b float64) (string, string) {
	n := digitsApart(a, b)
	return digits(a, n), digits(b, n)
}

func atLeast(v float64) string { return decimal.Down(v, decimal.Digits) }

func percent(share uint.Bracket) string { return decimal.Percent(share.Lower, share.Upper) }

// bracketText leaves out an end of which nothing is known.
func bracketText(b uint.Bracket) string {
	switch {
	case !finite(b.Lower) && !finite(b.Upper):
		return ""
	case !finite(b.Upper):
		return "at least " + atLeast(b.Lower)
	case !finite(b.Lower):
		return "at most " + decimal.Up(b.Upper, decimal.Digits)
	}
	return b.String()
}

func duration(d time.Duration) string {
	if d < time.Second {
		return digits(d.Seconds()*1000, 2) + " ms"
	}
	return brief(d.Seconds()) + " s"
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func withUnit(name, unit string) string {
	if unit == "" {
		return name
	}
	return name + " (" + unit + ")"
}

func featureLabel(f uint.Feature) string { return withUnit(f.Name, f.Unit) }

// oneLine keeps a user's text from breaking a row or steering a terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, text)
}

// clip cuts text to one line of at most n characters.
func clip(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		text = string(runes[:n-1]) + "…"
	}
	return oneLine(text)
}

func finite(v float64) bool { return !math.IsNaN(v - v) }

// listed joins as many names as a card has room for.
func listed(names []string) string {
	if len(names) > cardRows {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:cardRows], ", "), len(names)-cardRows)
	}
	return strings.Join(names, ", ")
}
