package vnnlib

import (
	"math"
	"strconv"
)

// exactPowers are the powers of ten that float64 holds exactly.
var exactPowers = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// leadingNumber reads the decimal number that text starts with as the nearest
// float64, which is infinite if it is too large. The length is 0 if there is none.
func leadingNumber(text []byte) (value float64, length int) {
	start, sign := 0, 1.0
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		start = 1
		if text[0] == '-' {
			sign = -1
		}
	}
	mantissa, end := leadingDigits(text, start, 0)
	digits, decimals := end-start, 0
	if end < len(text) && text[end] == '.' {
		point := end + 1
		mantissa, end = leadingDigits(text, point, mantissa)
		decimals = end - point
		digits += decimals
	}
	if digits == 0 {
		return 0, 0
	}
	hasExponent := end < len(text) && text[end]|0x20 == 'e'
	if !hasExponent && digits < len(exactPowers) && mantissa <= 1<<53 {
		// Both numbers are exact, so the one rounding gives the nearest float64.
		return sign * float64(int64(mantissa)) / exactPowers[decimals], end
	}
	return longNumber(text, end, hasExponent)
}

// longNumber finishes leadingNumber, given where the mantissa ends.
func longNumber(text []byte, end int, hasExponent bool) (value float64, length int) {
	if hasExponent {
		end++
		if end < len(text) && (text[end] == '-' || text[end] == '+') {
			end++
		}
		_, end = leadingDigits(text, end, 0)
	}
	value, err := strconv.ParseFloat(string(text[:end]), 64)
	if err != nil && !math.IsInf(value, 0) {
		return 0, 0
	}
	return value, end
}

// leadingDigits appends the digits of text from start on to value, which wraps
// around after 19 of them.
func leadingDigits(text []byte, start int, value uint64) (uint64, int) {
	for ; start < len(text) && text[start]-'0' <= 9; start++ {
		value = value*10 + uint64(text[start]-'0')
	}
	return value, start
}
