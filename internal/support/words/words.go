// Package words has the small pieces of English that messages and results share.
package words

import (
	"fmt"
	"math"
	"sort"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/slice"
)

const (
	// Screen is how many items of a list a text shows.
	Screen = 30
	// BriefDigits is how many digits a label inside a plot has.
	BriefDigits = 3
)

// Count gives a number with its noun, such as "1 key" or "2 keys".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// List joins at most so many items, and counts the rest.
func List(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// First joins the names of at most so many of n items, and ends in "…" if there are more.
func First(n, most int, name func(i int) string) string {
	text := strings.Join(slice.Map(slice.Span(0, min(n, most)), name), ", ")
	if n > most {
		text += ", …"
	}
	return text
}

// WithUnit puts the unit after a name, if there is one.
func WithUnit(name, unit string) string {
	if unit == "" {
		return name
	}
	return name + " (" + unit + ")"
}

// Number prints a value that bounds nothing to so many significant digits, and NaN as a dash.
func Number(v float64, digits int) string {
	if math.IsNaN(v) {
		return "–"
	}
	return decimal.Nearest(v, digits)
}

// Brief is Number for a label inside a plot.
func Brief(v float64) string { return Number(v, BriefDigits) }

// Duration gives a time in milliseconds or seconds.
func Duration(d time.Duration) string {
	if d < time.Second {
		return Number(d.Seconds()*1000, 2) + " ms"
	}
	return Brief(d.Seconds()) + " s"
}

// NoneUpTo says that a search found nothing, and is proved complete up to a limit that may be infinite.
func NoneUpTo(limit float64) string {
	if math.IsInf(limit, 1) {
		return "none at all"
	}
	return "none up to " + decimal.Down(limit, decimal.Digits)
}

// OneLine keeps a user's text from breaking a row or steering a terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, text)
}

// Clip cuts text to one line of at most n characters.
func Clip(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		text = string(runes[:n-1]) + "…"
	}
	return OneLine(text)
}

// Fitting returns the longest start of text that fits, and at least one character. If that is not all
// of it, it ends after the last of the ASCII characters in breaks that it has.
func Fitting(text, breaks string, fits func(string) bool) string {
	if fits(text) {
		return text
	}
	runes := []rune(text)
	n := sort.Search(len(runes), func(n int) bool { return !fits(string(runes[:n+1])) })
	start := string(runes[:min(max(n, 1), len(runes))])
	if at := strings.LastIndexAny(start, breaks); at > 0 {
		return start[:at+1]
	}
	return start
}

// InertCell returns text as a CSV cell that a spreadsheet will not run as a formula.
// Doing so twice changes nothing more.
func InertCell(text string) string {
	if v, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(v, 0) {
		return text
	}
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 || strings.IndexAny(text, "\t\r") == 0 {
		return "'" + text
	}
	return text
}
