package words

import (
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// Suggest names the three known names that are nearest to a wrong one.
func Suggest(wrong string, known []string) string {
	const longest = 100 // of a name, for the comparison
	fold := func(name string) string { return strings.ToLower(name[:min(len(name), longest)]) }
	distance := make(map[string]int, len(known))
	for _, name := range known {
		distance[name] = edits(fold(wrong), fold(name))
	}
	known = slices.Clone(known)
	slices.SortStableFunc(known, func(a, b string) int { return distance[a] - distance[b] })
	return "the nearest names are " + strings.Join(known[:min(3, len(known))], ", ")
}

// edits returns the Levenshtein distance.
func edits(a, b string) int {
	row := slice.Span(0, len(b)+1)
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
