// Package decimal prints numbers so that what is read is still true: a lower
// bound rounds down, an upper bound up, and any other rounding of a proved number
// is marked with ≈. Text that reads back as the same float64 counts as exact.
package decimal

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	// Digits is the usual number of significant digits.
	Digits = 6

	allDigits = 17
	// narrow is twice the default precision of a bracket, which is relative above 1.
	narrow = 2e-7
	// wholeBelow is where an exponent takes over from a whole number in full.
	wholeBelow = 1e9
)

// Finite says whether v is neither infinite nor NaN.
func Finite(v float64) bool { return !math.IsNaN(v - v) }

// Exact prints v with the fewest digits that read back as v.
func Exact(v float64) string {
	switch size := math.Abs(v); {
	case math.IsInf(v, 1):
		return "∞"
	case math.IsInf(v, -1):
		return "-∞"
	case v == 0:
		return "0"
	case size >= 1e-4 && size < wholeBelow:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e").Replace(strconv.FormatFloat(v, 'e', -1, 64))
}

// Nearest prints v to n significant digits. It is for numbers that bound nothing.
func Nearest(v float64, n int) string { return Exact(nearest(v, n)) }

// Down prints a number of n significant digits that is at most v.
func Down(v float64, n int) string { return Exact(down(v, n)) }

// Up prints a number of n significant digits that is at least v.
func Up(v float64, n int) string { return Exact(up(v, n)) }

// Stated prints a number that is part of a claim: exactly if a person could have typed it, and otherwise with ≈.
func Stated(v float64) string {
	const typed = 10
	if nearest(v, typed) == v || math.IsNaN(v) {
		return Exact(v)
	}
	return "≈" + Nearest(v, Digits)
}

// Single prints one number of up to n digits for all from lower to upper, if they
// round alike or the bracket is narrow. Its last digit is then off by at most one.
func Single(lower, upper float64, n int) (text string, ok bool) {
	v, mark, ok := single(lower, upper, n)
	return mark + Exact(v), ok
}

func single(lower, upper float64, n int) (v float64, mark string, ok bool) {
	width, middle := upper-lower, lower/2+upper/2
	switch v = nearest(lower, n); {
	case v == lower && v == upper:
		return v, "", true
	case v == nearest(upper, n):
		return v, "≈", true
	case width > 0 && width <= narrow*max(1, math.Abs(middle)) && !math.IsInf(width, 0):
		unit := max(math.Pow(10, math.Ceil(math.Log10(width))), 1e-300)
		return nearest(math.Round(middle/unit)*unit, n), "≈", true
	}
	return v, "", false
}

// Outward prints a bracket: as a [Single] number, or as "[lower, upper]" with ends that enclose it.
func Outward(lower, upper float64) string {
	if text, ok := Single(lower, upper, Digits); ok {
		return text
	}
	return "[" + Down(lower, Digits) + ", " + Up(upper, Digits) + "]"
}

// Inward prints "[lo, hi]" with ends that lie inside it, for a region in which something is proved.
func Inward(lo, hi float64) string {
	n := Digits
	for n < allDigits && up(lo, n) >= down(hi, n) {
		n++
	}
	return "[" + Up(lo, n) + ", " + Down(hi, n) + "]"
}

// Percent prints a bracket on a share. Only all of something reads as 100%, and only none as 0%.
func Percent(lower, upper float64) string {
	n := 4
	for upper < 1 && nearest(upper, n) >= 1 || n < Digits && nearest(lower, n) >= 1 {
		n++
	}
	if v, mark, ok := single(lower, upper, n); ok && (mark == "" || lower > 0 && 0 < v && v < 1) {
		return mark + hundredfold(v)
	}
	if lower == 0 {
		upper = max(upper, math.Pow10(-Digits)) // what is left of rounding is not worth an exponent
	}
	return hundredfold(down(lower, n)) + " to " + hundredfold(up(upper, n))
}

// hundredfold moves the decimal point, since a product would round.
func hundredfold(share float64) string {
	if digits, exponent, ok := split(share); ok {
		share = join(digits, exponent+2)
	}
	return Exact(share) + "%"
}

// kept adds to n the digits that it takes to print a moderate whole number in full.
func kept(v float64, n int) int {
	for size := math.Abs(v); size < wholeBelow && size >= math.Pow10(n); {
		n++
	}
	return n
}

func nearest(v float64, n int) float64 {
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(v, 'e', kept(v, n)-1, 64), 64)
	if err != nil { // past the greatest float64
		return v
	}
	return rounded
}

func up(v float64, n int) float64 { return -down(-v, n) }

func down(v float64, n int) float64 {
	digits, exponent, ok := split(v)
	cut := len(strings.TrimPrefix(strconv.FormatInt(digits, 10), "-")) - kept(v, n)
	if !ok || cut <= 0 {
		return v
	}
	// The shortest digits never end in zero, so something is cut off.
	if digits /= int64(math.Pow10(cut)); v < 0 {
		digits--
	}
	return join(digits, exponent+cut)
}

// split returns the shortest digits of a finite v, and the power of ten that they count.
func split(v float64) (digits int64, exponent int, ok bool) {
	mantissa, power, ok := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, _ = strconv.ParseInt(whole+fraction, 10, 64)
	exponent, _ = strconv.Atoi(power)
	return digits, exponent - len(fraction), ok
}

// join is infinite past the greatest float64.
func join(digits int64, exponent int) float64 {
	v, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", digits, exponent), 64)
	return v
}
