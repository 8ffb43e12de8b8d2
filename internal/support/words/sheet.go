package words

import (
	"math"
	"strconv"
	"strings"
)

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
