package viz

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/uintlab/uintlab/uint"
)

// digits prints v to n significant digits, and a moderate whole number in full.
func digits(v float64, n int) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return "–"
	case math.IsInf(v, 0):
		return strings.Replace(strings.TrimPrefix(fmt.Sprint(v), "+"), "Inf", "∞", 1)
	case v == 0:
		return "0"
	case size >= math.Pow10(n-1) && size < 1e9:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e").Replace(strconv.FormatFloat(v, 'g', n, 64))
}

func number(v float64) string { return digits(v, 6) }

// brief is for labels inside a plot.
func brief(v float64) string { return digits(v, 3) }

// apart prints two numbers with enough digits to tell them apart.
func apart(a, b float64) (string, string) {
	n := 3
	for a != b && n < 17 && digits(a, n-1) == digits(b, n-1) {
		n++
	}
	return digits(a, n), digits(b, n)
}

func percent(share uint.Bracket) string {
	lower, upper := digits(100*share.Lower, 4), digits(100*share.Upper, 4)
	if lower == upper || share.Upper-share.Lower < 1e-6 {
		return upper + "%"
	}
	return lower + "% to " + upper + "%"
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
