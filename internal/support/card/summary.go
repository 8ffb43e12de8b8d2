// Package card lets package viz show the values of package models without
// importing it, which would link the downloader into every cell that plots.
package card

// Summary is a value as words and a table.
type Summary struct {
	Headline string
	Facts    [][2]string // each a label and its value
	Columns  []string
	Rows     [][]any
	Source   string // which model, and whose
}

// Of sums up v, if it is a value that package models knows. Importing models sets it.
var Of = func(any) (Summary, bool) { return Summary{}, false }
