package uint

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// screen is how many items of a list a summary shows.
const screen = 30

func number(v float64) string {
	switch {
	case math.IsInf(v, 1):
		return "∞"
	case math.IsInf(v, -1):
		return "-∞"
	case v == 0:
		return "0"
	}
	return strconv.FormatFloat(v, 'g', 6, 64)
}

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

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 2, 64) + "%" }
